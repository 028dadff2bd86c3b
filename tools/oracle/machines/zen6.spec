# Model-written: Zen 5's leaves, with the features of IBS that Linux knows besides.
cpu AuthenticAMD 1a 50 1 1 2
cap aperfmperf ibs topoext perfctr_core perfctr_nb perfctr_llc rapl irperf perfmon_v2 amd_lbr_v2 amd_lbr_pmc_freeze
cpuid 80000000 0 80000028 68747541 444d4163 69746e65
cpuid 8000001b 0 9fbff 0 0 0
cpuid 80000022 0 7 304106 fff 0
msr c001103a 100
msr c0010299 a1000
msr c001029a 1
msr c001029b 1
