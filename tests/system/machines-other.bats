# The Arm, RISC-V, POWER, IBM Z and Wire-Speed machines. Codes and errnos are Linux 6.1's.
load helpers
load counting

@test "neoverse-n1 has a core, SPE, DSU and CMN PMU, and none of type 4" {
	pmufs export neoverse-n1 sys
	assert_equal "$(pmus_in sys)" 'arm_cmn_0 arm_dsu_0 arm_dsu_1 arm_spe_0 armv8_pmuv3_0'
	run -1 grep -x 4 sys/bus/event_source/devices/*/type
	run -0 cat sys/devices/{armv8_pmuv3_0/{cpus,events/cpu_cycles},arm_spe_0/cpumask} \
		sys/devices/arm_dsu_1/{cpumask,associated_cpus}
	assert_output $'0-3\nevent=0x0011\n0-3\n2\n2-3'
}

@test "a mesh event encodes its node type, event and filter" {
	run -0 pmufs encode neoverse-n1 arm_cmn/hnf_qos_pocq_occupancy_write/
	assert_output --partial ' config=0x100f0005 '
}

@test "rk3399 and apple-m1 have two core PMUs and no cpu" {
	pmufs export rk3399 rk
	assert_equal "$(pmus_in rk)" 'armv8_cortex_a53 armv8_cortex_a72'
	assert_equal "$(cat rk/devices/armv8_*/cpus)" $'0-3\n4-5'
	pmufs export apple-m1 m1
	assert_equal "$(pmus_in m1)" 'apple_firestorm_pmu apple_icestorm_pmu'
	assert_equal "$(cat m1/devices/apple_*/cpus)" $'4-7\n0-3'
}

@test "power9 has IMC PMUs for each chip and each core" {
	pmufs export power9 sys
	assert_equal "$(pmus_in sys)" \
		'core_imc cpu nest_mcs01_imc nest_mcs23_imc nest_powerbus0_imc thread_imc trace_imc'
	assert_equal "$(cat sys/devices/nest_mcs01_imc/cpumask)" 0,32
	assert_equal "$(cat sys/devices/core_imc/cpumask)" "$(seq -s , 0 4 60)"
	assert_equal "$(cat sys/devices/system/node/online)" 0,8
	printf POWER9 | cmp - sys/devices/cpu/caps/pmu_name
}

@test "power9-lpar has the hypervisor's PMUs in place of IMC" {
	pmufs export power9-lpar sys
	assert_equal "$(pmus_in sys)" 'cpu hv_24x7 hv_gpci'
	assert_equal "$(cat sys/devices/hv_24x7/events/CPM_CCYC)" 'domain=?,offset=0x20,core=?,lpar=0x0'
}

@test "z15 has cpum_sf as type 4, beside cpum_cf" {
	pmufs export z15 sys
	assert_equal "$(pmus_in sys)" 'cpum_cf cpum_cf_diag cpum_sf'
	assert_equal "$(cat sys/devices/cpum_sf/type)" 4
	assert_equal "$(cat sys/devices/cpum_cf/events/PROBLEM_STATE_INSTRUCTIONS)" event=0x0021
}

@test "lscpu recognises each architecture's processor" {
	local pair
	for pair in neoverse-n1=Neoverse-N1 rk3399=Cortex-A72 apple-m1=Firestorm power9=POWER9 z15=IBM/S390; do
		pmufs export --root "${pair%=*}" "${pair%=*}"
		run -0 lscpu --sysroot "${pair%=*}"
		assert_output --partial "${pair#*=}"
	done
}

@test "wire-speed-2010 has ids, event folders and shared events" {
	pmufs export wire-speed-2010 sys
	cd sys/devices/system/node
	assert [ ! -e node0/mem_ctlr0/type ]
	assert_equal "$(sort -u node?/mem_ctlr?/event_source_id | wc -l)" 8
	assert_equal "$(($(cat node0/mem_ctlr0/events/partial_cacheline_write_retried/config)))" 2
	assert [ -L node3/mem_ctlr1/events ]
	assert [ node3/mem_ctlr1/events -ef node0/mem_ctlr0/events ]
}

@test "wire-speed-2010 encodes as wire-speed does" {
	run -0 pmufs encode wire-speed-2010 mem_ctlr/partial_cacheline_write_retried/
	assert_equal "${#lines[@]}" 8
	assert_output "$(pmufs encode wire-speed mem_ctlr/partial_cacheline_write_retried/)"
}
