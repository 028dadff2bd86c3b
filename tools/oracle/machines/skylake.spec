# Model-written, from memory of the real part. It is here for its uncore.
cpu GenuineIntel 6 5e 3 1 2
cap arch_perfmon pdcm dtes64 bts pebs hle rtm
cpuid a 0 7300404 0 0 603
msr 345 33c5
# The memory controller.
pci 40 0 191f
cfg 48 fed10001
