# Model-written, from memory of the real part.
cpu GenuineIntel 6 be 1 1 1
cap arch_perfmon pdcm dtes64 bts pebs arch_lbr
cpuid a 0 7300605 0 7 8603
msr 345 74ff
cpuid 1c 0 c000000b 7 7 0
