# Model-written, from memory of the real part.
cpu GenuineIntel 6 3c 1 1 1
cap arch_perfmon pdcm dtes64 bts pebs hle rtm
cpuid a 0 7300403 0 0 603
msr 345 32c4
