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

@test "an Arm core has only the generic events that it advertises" {
	perf_stat neoverse-n1 -- -e cycles,r08,LLC-loads,branches true
	assert_counted cycles
	assert_counted r08
	assert_line --regexp '^[0-9]+;;LLC-loads;'
	assert_line --regexp '^<not supported>;;branches;'
	assert_refused ENOENT
}

@test "a mesh refuses a node type that it lacks" {
	perf_stat neoverse-n1 -- -a -e arm_cmn_0/type=0x11,eventid=1/ true
	assert_refused EINVAL 'no node of this type'
}

@test "a DSU counts for its own cluster only, and can't sample" {
	run -0 pmufs run neoverse-n1 -- probe 'try pmu=arm_dsu_0 config=0x11 pid=-1 cpu='{1,2} \
		'try pmu=arm_dsu_0 config=0x11 pid=-1 cpu=0 sample_period=1000'
	assert_results ok EINVAL EOPNOTSUPP
}

@test "SPE takes one event at a time, and no frequency" {
	run -0 pmufs run neoverse-n1 -- probe 'try pmu=arm_spe_0 freq sample_freq=1000' \
		'open '{a,b}' pmu=arm_spe_0 sample_period=4096'
	assert_results EINVAL ok EBUSY
}

@test "SPE refuses an event filter that is newer than the core" {
	perf_stat neoverse-n1 -- -e arm_spe_0/event_filter=0x800/ true
	assert_refused EOPNOTSUPP Armv8.3
}

@test "rk3399 and apple-m1 have two core PMUs and no cpu" {
	pmufs export rk3399 rk
	assert_equal "$(pmus_in rk)" 'armv8_cortex_a53 armv8_cortex_a72'
	assert_equal "$(cat rk/devices/armv8_*/cpus)" $'0-3\n4-5'
	pmufs export apple-m1 m1
	assert_equal "$(pmus_in m1)" 'apple_firestorm_pmu apple_icestorm_pmu'
	assert_equal "$(cat m1/devices/apple_*/cpus)" $'4-7\n0-3'
}

@test "a task on a big core counts nothing on the little cores' PMU" {
	run -0 pmufs run rk3399 -- probe 'affinity 4' \
		'open '{'little pmu=armv8_cortex_a53','big pmu=armv8_cortex_a72'}' config=0x11 read_format=3' \
		'spin 5' 'share little' 'share big'
	assert_line 'share little: never'
	assert_line 'share big: always'
}

@test "apple-m1 refuses to count guests" {
	perf_stat apple-m1 -- -C 4 -e cycles:H,cycles:G true
	assert_counted cycles:H
	assert_refused EOPNOTSUPP exclude_guest
}

@test "apple-m1 has two counters that can count instructions" {
	perf_stat apple-m1 -- -e '{instructions,instructions}:H' true
	assert_counted instructions
	perf_stat apple-m1 -- -e '{instructions,instructions,instructions}:H' true
	assert_refused EINVAL
}

@test "riscv-sbi counts generic and firmware events with no events directory" {
	pmufs export riscv-sbi sys
	assert_equal "$(pmus_in sys)" cpu
	assert [ ! -e sys/devices/cpu/events ]
	perf_stat riscv-sbi -- -e cycles,L1-dcache-loads,cpu/firmware,event=21,name=last/ \
		-e cpu/firmware,event=22/ true
	assert_counted cycles
	assert_counted L1-dcache-loads
	assert_line --regexp '^[0-9]+;;last;'
	assert_refused EINVAL 'firmware events'
}

@test "riscv-sbi opens a group that is too large, and never runs it" {
	run -0 pmufs run riscv-sbi -- probe 'open a type=4 config=0x100 read_format=3 disabled' \
		'open e'{1..16}' type=4 config=0x100 group=a' 'ioctl a enable' 'spin 5' 'share a'
	assert_line 'open e16: ok'
	assert_line 'share a: never'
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

@test "thread_imc counts a task" {
	perf_stat power9 -- -e thread_imc/CPM_INST/ true
	assert_counted thread_imc/CPM_INST/
}

@test "POWER answers EOPNOTSUPP for a generic event that it lacks" {
	perf_stat power9 -- -e cycles,ref-cycles true
	assert_counted cycles
	assert_refused EOPNOTSUPP
}

@test "POWER9 refuses stray bits, reserved modes and misuse of PMC5" {
	run -0 pmufs run power9 -- probe \
		'try type=4 config='{0x500fa,0x500f4,0x7001e,0x21e,0xc0401e0,0x34340401e0}
	assert_results ok EINVAL EINVAL EINVAL EINVAL ok
}

@test "POWER refuses a group with two events for one counter" {
	perf_stat power9 -- -e '{r100f8,r200fd}' true
	assert_counted r100f8
	perf_stat power9 -- -e '{r100f8,r100fc}' true
	assert_refused EINVAL
}

@test "power9-lpar has the hypervisor's PMUs in place of IMC" {
	pmufs export power9-lpar sys
	assert_equal "$(pmus_in sys)" 'cpu hv_24x7 hv_gpci'
	assert_equal "$(cat sys/devices/hv_24x7/events/CPM_CCYC)" 'domain=?,offset=0x20,core=?,lpar=0x0'
}

@test "hv_24x7 counts once its parameters are given, in a domain that exists" {
	perf_stat power9-lpar -- -a -e hv_24x7/CPM_CCYC/ true
	assert_failure
	perf_stat power9-lpar -- -a -e hv_24x7/CPM_CCYC,domain=2,core=1/ \
		-e hv_24x7/CPM_CCYC,domain=7,core=1/ true
	assert_counted hv_24x7/CPM_CCYC,domain=2,core=1/
	assert_refused EINVAL domain
}

@test "z15 has cpum_sf as type 4, beside cpum_cf" {
	pmufs export z15 sys
	assert_equal "$(pmus_in sys)" 'cpum_cf cpum_cf_diag cpum_sf'
	assert_equal "$(cat sys/devices/cpum_sf/type)" 4
	assert_equal "$(cat sys/devices/cpum_cf/events/PROBLEM_STATE_INSTRUCTIONS)" event=0x0021
}

@test "z15 counts cycles on cpum_cf and samples them on cpum_sf" {
	pmufs run z15 --trace counted -- perf stat -o /dev/null -e cycles true
	run -0 grep -ohE 'cpum_[cs]f' counted
	assert_line cpum_cf
	refute_line cpum_sf
	pmufs run z15 --trace sampled -- perf record -q -o perf.data -e cycles true
	run -0 grep -ohE 'cpum_[cs]f' sampled
	assert_line cpum_sf
}

@test "z15 can leave out the kernel for cycles, but not for other counters" {
	perf_stat z15 -- -e cycles:u,cpum_cf/L1D_DIR_WRITES/u true
	assert_counted cycles:u
	assert_refused EOPNOTSUPP 'privilege level'
}

@test "lscpu recognises each architecture's processor" {
	local pair
	for pair in neoverse-n1=Neoverse-N1 rk3399=Cortex-A72 apple-m1=Firestorm power9=POWER9 z15=IBM/S390; do
		pmufs export --root "${pair%=*}" "${pair%=*}"
		run -0 lscpu --sysroot "${pair%=*}"
		assert_output --partial "${pair#*=}"
	done
}

@test "wire-speed counts on two memory controllers in each of four nodes" {
	pmufs export wire-speed sys
	assert_equal "$(readlink sys/bus/event_source/devices/mem_ctlr_7)" \
		../../../devices/system/node/node3/mem_ctlr1
	perf_stat wire-speed -- -a --no-merge -e mem_ctlr/partial_cacheline_read_retried/ sleep 0.05
	assert_equal "$(grep -c '^[1-9][0-9]*;;mem_ctlr_[0-7]/' <<<"$output")" 8
}

@test "wire-speed-2010 has ids, event directories and shared events" {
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
