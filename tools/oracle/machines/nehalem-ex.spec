# Model-written, from memory of the real part. It is here for its uncore.
cpu GenuineIntel 6 2e 6 1 2
cap arch_perfmon pdcm dtes64 bts pebs
cpuid a 0 7300403 44 0 603
msr 345 11c3
