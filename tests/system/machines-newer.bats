# What sets the machines of Linux 7.3 outside x86 apart. The expected values are from its drivers.
load helpers

# answers MACHINE [OPTION]... -- COMMAND...: leaves the results of probe's commands in $output.
answers() {
	local options=()
	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	run -0 --separate-stderr pmufs run "${options[@]}" -- probe "${@:2}"
	output=$(sed -E 's/.*: (ok|E[A-Z]+).*/\1/' <<<"$output" | xargs)
}

@test "rk3588: generic events carry an extended type, which Linux 6.1 refuses" {
	run -0 pmufs encode rk3588 cycles
	assert_line --regexp '^armv8_cortex_a55 type=0 config=0x[1-9a-f]00000000 '
	answers rk3588 -- 'try type=0 extended=armv8_cortex_a76 cpu=4' 'try type=0 extended=armv8_cortex_a76 cpu=0'
	assert_output 'ok ENOENT'
	answers rk3588 --kernel 6.1 -- 'try type=0 extended=armv8_cortex_a76 cpu=4'
	assert_output ENOENT
}

@test "raspberry-pi-5: generic branches count br_retired, but not on Linux 6.1" {
	run -0 pmufs decode raspberry-pi-5 0 4
	assert_output 'armv8_cortex_a76/event=0x21/ branch-instructions'
	answers raspberry-pi-5 --kernel 6.1 -- 'try type=0 config=4'
	assert_output ENOENT
}

@test "a long event takes two counters on graviton3, and one on graviton4" {
	local long='pmu=armv8_pmuv3_0 config=8 config1=1'
	local group=("open a $long" 'repeat 3' "open b $long group=a" end 'try pmu=armv8_pmuv3_0 config=8 config1=3')
	answers graviton3 -- "${group[@]}"
	assert_output 'ok ok ok EINVAL EOPNOTSUPP'
	answers graviton4 -- "${group[@]}"
	assert_output 'ok ok ok ok ok'
}

@test "graviton4: the mesh names its filter field as its kernel does" {
	pmufs export graviton4 new
	pmufs export graviton4 --kernel 6.12 old
	assert_equal "$(<new/devices/arm_cmn_0/events/hnf_qos_pocq_occupancy_read)" type=0x5,eventid=0xf,filter=0x1
	assert_equal "$(<old/devices/arm_cmn_0/events/hnf_qos_pocq_occupancy_read)" type=0x5,eventid=0xf,occupid=0x1
	assert_equal "$(<new/devices/arm_cmn_0/identifier)" 43c02
}

@test "SPE refuses the filters of later CPUs" {
	local spe='pmu=arm_spe_0 sample_period=4096 size=144'
	answers graviton4 -- "try $spe" "try $spe config3=2" "try $spe config4=1" "try $spe config=0x800000000"
	assert_output 'ok EOPNOTSUPP EOPNOTSUPP EOPNOTSUPP'
	answers graviton4 --set arm_spe_0:format/inv_data_src_filter=config4:0-63 -- "try $spe config4=1"
	assert_output ok
}

@test "grace: a CoreSight PMU has one cycle counter, and Linux 6.1 has no driver for it" {
	local cycles='pmu=nvidia_scf_pmu_0 config=0x100000000 pid=-1 cpu=5'
	answers grace -- "open a $cycles" "try $cycles group=a" "try $cycles sample_period=1000" \
		'try pmu=smmuv3_pmcg_11002 config=8 pid=-1 cpu=0'
	assert_output 'ok EINVAL EOPNOTSUPP EINVAL'
	run -2 pmufs encode grace --kernel 6.1 nvidia_scf_pmu/cycles/
	assert_output --partial 'no PMU or event matches'
}

@test "z16: pai_crypto counts a task, and samples only all of its counters" {
	local all='pmu=pai_crypto config=0x1000' one='pmu=pai_crypto config=0x1007'
	answers z16 -- "try $one" "try $one sample_period=1" "try $all sample_period=1" \
		'try pmu=pai_ext config=0x1800 exclude_user'
	assert_output 'ok EINVAL ok EINVAL'
	answers z16 --kernel 6.1 -- "try $one"
	assert_output ENOENT
}

@test "apple-m1 counts guests and branches only on Linux 7.3" {
	answers apple-m1 --kernel 6.12 -- 'try type=0' 'try type=0 config=4 exclude_guest'
	assert_output 'EOPNOTSUPP ENOENT'
	answers apple-m1 --kernel 7.3 -- 'try type=0' 'try type=0 config=4 exclude_guest'
	assert_output 'ok ok'
}

@test "cloud-guest counts and samples, but has no precise, branch, offcore or top-down events" {
	local cycles='type=0 sample_period=100000'
	answers cloud-guest -- "try $cycles" "try $cycles precise_ip=1" \
		"try $cycles sample_type=0x800 branch_sample_type=8" 'try type=3 config=2'
	assert_output 'ok EOPNOTSUPP EOPNOTSUPP ENXIO'
	run -2 pmufs encode cloud-guest slots
}

@test "capture gives each of their PMUs its driver's rules" {
	local pair
	for pair in graviton3:arm-neoverse-v1 graviton4:arm-neoverse-v2 grace:nvidia-scf grace:arm-smmu \
		raspberry-pi-5:arm-cortex-a76 rk3588:arm-cortex-a55 power10:power10-core power10:vpa-dtl z16:pai-crypto; do
		if [ ! -e "${pair%:*}.ini" ]; then
			pmufs export "${pair%:*}" root.tar --root
			pmufs capture root.tar -o "${pair%:*}.ini"
		fi
		grep -x "like = ${pair#*:}" "${pair%:*}.ini"
	done
}
