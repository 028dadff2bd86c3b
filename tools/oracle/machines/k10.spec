# Model-written, from memory of the real part.
cpu AuthenticAMD 10 4 0 1 1
cap ibs
cpuid 80000000 0 8000001e 0 0 0
cpuid 8000001b 0 1f 0 0 0
msr c001103a 100
