# Model-written, from memory of the real part.
cpu GenuineIntel 6 96 1 1 1
cap arch_perfmon pdcm dtes64 bts pebs
cpuid a 0 7300405 0 7 8603
msr 345 74c7
