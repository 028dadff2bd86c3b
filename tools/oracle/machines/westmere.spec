# Model-written, from memory of the real part.
cpu GenuineIntel 6 2c 1 1 1
cap arch_perfmon pdcm dtes64 bts pebs
cpuid a 0 7300403 4 0 603
msr 345 11c3
