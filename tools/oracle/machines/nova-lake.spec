# Model-written: guessed from Panther Lake's leaves.
cpu GenuineIntel 12 1 3 1 2
cap arch_perfmon bts pebs dtes64 pdcm dtherm aperfmperf intel_pt hybrid_cpu arch_lbr arch_perfmon_ext
on 3
cpuid a 0 d300806 280 7 8603
cpuid 14 0 1 15f 7 0
cpuid 14 1 2490002 3f003f 0 0
cpuid 15 0 2 ac 249f000 0
cpuid 1a 0 40000004 0 0 0
cpuid 1c 0 4000000b 7 f0007 0
cpuid 23 0 3f 7 0 0
cpuid 23 2 fc 3 fc 3
cpuid 23 1 ff f 0 0
cpuid 23 3 1dff 0 0 0
cpuid 23 4 0 60060378 0 0
cpuid 23 5 ff 3 f 1
on c
cpuid a 0 d300806 280 7 8603
cpuid 14 0 1 15f 80000007 0
cpuid 14 1 2490002 3f003f 0 0
cpuid 15 0 2 ac 249f000 0
cpuid 1a 0 20000004 0 0 0
cpuid 1c 0 c000000b 7 f0007 0
cpuid 23 0 3f 7 8 0
cpuid 23 1 ff 77 0 0
cpuid 23 2 fc 3 fc 3
cpuid 23 3 1f7f 0 0 0
cpuid 23 4 0 60060338 0 0
cpuid 23 5 ff 3 77 1
on ff
msr 345 affff
on c
msr 345 27fff
on ff
msr ce 2100
msr 606 a0e03
msr 611 1
msr 619 1
msr 639 1
msr 641 1
msr 396 5
