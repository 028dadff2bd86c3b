# From InstLatx64's GenuineIntel00C0652_ArrowLakeH_04_CPUID.txt
# Linux 7.3.8 oopses in dyn_constraint() when a cpu_atom event sets config2, so that is not asked.
cpu GenuineIntel 6 c5 2 1 3
cap arch_perfmon bts pebs dtes64 pdcm dtherm aperfmperf intel_pt hybrid_cpu arch_lbr arch_perfmon_ext
avoid config2=1
on 3
cpuid a 0 7300805 0 7 8603
cpuid 14 0 1 5f 7 0
cpuid 14 1 2490002 3f003f 0 0
cpuid 15 0 2 c0 249f000 0
cpuid 1a 0 40000003 0 0 0
cpuid 1c 0 4000000b 7 7 0
cpuid 23 0 b 3 0 0
cpuid 23 1 3ff f 0 0
cpuid 23 3 1dff 0 0 0
on c
cpuid a 0 7300805 0 7 8603
cpuid 14 0 1 5f 80000007 0
cpuid 14 1 2490002 3f003f 0 0
cpuid 15 0 2 c0 249f000 0
cpuid 1a 0 20000003 0 0 0
cpuid 1c 0 c000000b 7 7 0
cpuid 23 0 f 3 8 0
cpuid 23 1 ff 77 0 0
cpuid 23 2 fc 3 fc 3
cpuid 23 3 1f7f 0 0 0
on 30
cpuid a 0 7300805 0 7 8603
cpuid 14 0 1 5f 80000007 0
cpuid 14 1 2490002 3f003f 0 0
cpuid 15 0 2 c0 249f000 0
cpuid 1a 0 20000002 0 0 0
cpuid 1c 0 c000000b 7 7 0
cpuid 23 0 b 0 6 0
cpuid 23 1 ff 7 0 0
cpuid 23 3 7f 0 0 0
on ff
msr ce 804043df0812500
msr 606 a0e03
msr 611 1
msr 639 1
msr 641 1
# Model-written from here: the dump has none of this.
# PERF_CAPABILITIES: a guess: Meteor Lake's, with top-down metrics on the P-cores.
msr 345 2f4ff
on 3c
msr 345 274ff
on ff
# Uncore: the C-box count, and a host bridge with its BARs enabled.
msr 396 9
pci 40 0 4660
cfg 48 fedc0001
cfg 68 fed00001
