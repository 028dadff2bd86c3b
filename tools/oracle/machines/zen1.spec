# Model-written, from memory of the real part.
cpu AuthenticAMD 17 1 0 1 1
cap ibs perfctr_core
cpuid 80000000 0 8000001e 0 0 0
cpuid 8000001b 0 3ff 0 0 0
msr c001103a 100
