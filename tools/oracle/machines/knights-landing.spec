# Model-written, from memory of the real part.
cpu GenuineIntel 6 57 1 1 1
cap arch_perfmon pdcm dtes64 bts pebs
cpuid a 0 7280203 0 0 503
msr 345 22c1
