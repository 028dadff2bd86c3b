# Model-written, from memory of the real part. It is here for its uncore.
cpu GenuineIntel 6 3e 4 1 2
cap arch_perfmon pdcm dtes64 bts pebs
cpuid a 0 7300403 0 0 603
msr 345 31c4
# The Ubox, and one each of HA, IMC, IRP, QPI, R2PCIe and R3QPI.
pci 40 0 e1e
cfg 54 fac688
pci 40 8 e30
pci 40 10 eb4
pci 40 18 e39
pci 40 20 e32
pci 40 28 e34
pci 40 30 e36
