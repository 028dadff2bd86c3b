# Model-written: Broadwell-EP with the model and the PCI ids of Haswell-EP. It is here for its uncore.
cpu GenuineIntel 6 3f 2 1 2
cap arch_perfmon pdcm dtes64 bts pebs aperfmperf dtherm hle rtm
cpuid a 0 7300403 0 0 603
msr 345 32c4
msr 606 a0e03
msr 611 1
msr 619 1
msr ce 1600
pci 40 0 2f1e
cfg 40 0
cfg 54 fac688
pci 40 1 2fc0
pci 40 8 2f30
pci 40 10 2fb0
pci 40 18 2fb1
pci 40 20 2fb4
pci 40 28 2fb5
pci 40 30 2fd0
pci 40 38 2f39
pci 40 40 2f32
pci 40 48 2f33
pci 40 50 2f34
pci 40 58 2f36
pci 40 60 2f37
pci 40 68 2f86
pci 40 70 2f96
