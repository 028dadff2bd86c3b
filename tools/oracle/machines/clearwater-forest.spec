# Model-written, with guesses: no public dump was found.
cpu GenuineIntel 6 dd 1 1 1
cap arch_perfmon pdcm dtes64 bts pebs arch_lbr arch_perfmon_ext
cpuid a 0 d300806 280 7 8603
msr 345 27fff
cpuid 1c 0 4000000b 7 f0007 0
cpuid 23 0 3f 3 8 0
cpuid 23 1 ff 77 0 0
cpuid 23 2 fc 3 fc 3
cpuid 23 4 0 60060338 0 0
cpuid 23 5 ff 3 77 1
