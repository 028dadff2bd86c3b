# Model-written, with guesses: no public dump was found.
cpu GenuineIntel 13 1 1 1 1
cap arch_perfmon pdcm dtes64 bts pebs arch_lbr arch_perfmon_ext hle rtm
cpuid a 0 d300806 280 f 8604
msr 345 affff
cpuid 1c 0 4000000b 7 f0007 0
cpuid 23 0 3f 7 0 0
cpuid 23 1 ff f 0 0
cpuid 23 2 fc 3 fc 3
cpuid 23 4 0 60060378 0 0
cpuid 23 5 ff 3 f 1
