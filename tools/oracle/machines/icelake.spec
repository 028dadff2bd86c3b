# Model-written, from memory of the real part.
cpu GenuineIntel 6 8c 1 1 1
cap arch_perfmon pdcm dtes64 bts pebs
cpuid a 0 8300805 0 f 8604
msr 345 f4c5
