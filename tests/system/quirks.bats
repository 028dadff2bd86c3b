# Machines that broke real tools, and the right result on each.
load helpers
load counting

quirks() {
	basename -s .ini "$PMUFS_SOURCE"/profiles/quirks/*.ini
}

@test "every quirk loads alone, and on every machine that it fits" {
	local quirk machine
	local -a all=()
	for quirk in $(quirks); do
		pmufs encode "quirks/$quirk" software/config=0/ >/dev/null
		[[ $quirk == cpu-gaps || $quirk == many-possible ]] || all+=(--with "quirks/$quirk")
	done
	for machine in $(machines); do
		run -0 pmufs encode "$machine" "${all[@]}" split/high/
	done
}

@test "config3: a field encodes into config3" {
	run -0 pmufs encode no-pmu --with quirks/config3 wide/event=1,filter=0x8000000000000001/
	assert_output --partial 'config=0x1 config1=0x0 config2=0x0 config3=0x8000000000000001'
}

@test "split-field: a value is spread over both pieces, as perf does it" {
	run -0 pmufs encode quirks/split-field split/event=0x102,umask=0x8/
	assert_output --partial ' config=0x200802 '
	run -0 pmufs run quirks/split-field -- perf stat -vv -a -e split/event=0x102,umask=0x8/ true
	assert_line --regexp '^ +config +0x200802'
}

@test "split-field: a value that is too large is refused, naming 511" {
	run -2 pmufs encode quirks/split-field split/event=0x200002/
	assert_output --partial 511
}

@test "parameters: each missing value is named" {
	run -2 pmufs encode quirks/parameters params/core_cycles,core=1/
	assert_output --regexp "'domain'"
	run -2 pmufs encode quirks/parameters params/core_cycles,domain=2/
	assert_output --regexp "'core'"
	run -0 pmufs encode quirks/parameters params/core_cycles,domain=2,core=1/
	assert_output --partial ' config=0xd9800010002 '
}

@test "hex-suffix: an address is a suffix, and _cf is not" {
	run -0 pmufs encode quirks/hex-suffix mrvl_ddr_pmu/event=1/
	assert_equal "$(cut -d ' ' -f 1 <<<"$output" | xargs)" \
		'mrvl_ddr_pmu_87e1c0000000 mrvl_ddr_pmu_87e1c1000000'
	run -2 pmufs encode quirks/hex-suffix cpum/event=1/
}

@test "similar-names: iio matches six" {
	run -0 pmufs encode quirks/similar-names iio/event=1/
	assert_equal "$(cut -d ' ' -f 1 <<<"$output" | xargs)" "$(echo uncore_iio_{0..5})"
	perf_stat quirks/similar-names -- -a --no-merge -e iio/event=1/ true
	assert_equal "$(grep -c '^[0-9]*;;' <<<"$output")" 6
}

@test "cpuless-node: numactl lists the node with no CPUs" {
	run -0 pmufs run skylake-sp --with quirks/cpuless-node -- numactl -H
	assert_line --regexp '^node 4 cpus: *$'
	assert_line 'node 4 size: 65536 MB'
}

@test "cpu-gaps: an offline CPU is ENODEV and an impossible one EINVAL" {
	run -0 pmufs run skylake-sp --with quirks/cpu-gaps -- cat /sys/devices/system/cpu/online
	assert_output 0-11,16-27
	run -0 pmufs run skylake-sp --with quirks/cpu-gaps -- probe \
		'try type='{0,1}' pid=-1 cpu='{16,12,32}
	assert_results ok ENODEV EINVAL ok ENODEV EINVAL
}

@test "many-possible: the files and getconf agree on both numbers" {
	run -0 pmufs run skylake-sp --with quirks/many-possible -- sh -c '
		cd /sys/devices/system/cpu && cat possible present online offline
		getconf _NPROCESSORS_CONF; getconf _NPROCESSORS_ONLN; grep -c ^processor /proc/cpuinfo'
	assert_equal "${lines[*]}" '0-127 0-3 0-3 4-127 128 4 4'
}

@test "no-pmu: cycles is ENOENT and cpu-clock opens" {
	perf_stat no-pmu -- -e cycles,cpu-clock true
	assert_refused ENOENT
	assert_line --regexp '^[0-9.]+;msec;cpu-clock;'
}

@test "any uncore: a task is EINVAL, and every CPU's open counts the one box" {
	run -0 pmufs run alder-lake -- probe 'try pmu=uncore_clock config=0xff' \
		'open a pmu=uncore_clock config=0xff pid=-1 cpu=0' \
		'open b type=1 pid=-1 cpu=5' \
		'try pmu=uncore_clock config=0xff pid=-1 cpu=5 group=b'
	# The last has moved to CPU 0, so it can't join a group on CPU 5.
	assert_results EINVAL ok ok EINVAL

	run -0 pmufs run alder-lake --set uncore_clock:count.clockticks=1000 -- probe \
		'open a pmu=uncore_clock config=0xff pid=-1 cpu=23' 'sleep 5' 'read a'
	assert_line 'read a: 8 1000'
}

@test "any hybrid: a cpu_core event on an Atom CPU is ENOENT" {
	run -0 pmufs run alder-lake -- probe 'try pmu='{cpu_core,cpu_atom}' config=0x3c pid=-1 cpu='{0,16}
	assert_results ok ENOENT ENOENT ok
}

@test "watchdog: a group that needs every counter opens and never runs" {
	local group='{rc0,rc1,rc2,rc3,rc4,rc5}'
	perf_stat zen4 --set machine:nmi_watchdog=0 -- -e "$group" true
	assert_counted rc0
	perf_stat zen4 --with quirks/watchdog -- -e "$group" true
	assert_line --regexp '^<not counted>;;rc0;0;'
	refute_line --partial '<not supported>'
}

@test "any core: an oversized group is EINVAL, and separate events share the time" {
	local events=r01,r02,r03,r04,r05,r08,r09,r0a,r0b,r10,r12,r13
	perf_stat neoverse-n1 -- -C 0 -e "{$events}" true
	assert_refused EINVAL
	perf_stat neoverse-n1 -- -C 0 -e "$events" sleep 0.1
	assert_equal "$(grep -cE '^[0-9]+;;r..;[0-9]+;[45][0-9]\.' <<<"$output")" 12
}

# Prints how many samples perf records of a busy task on the machine given.
samples() {
	pmufs run "$@" -- perf record -q -o perf.data -e cycles -F 1000 -- \
		bash -c 'for ((i = 0; i < 50000; i++)); do :; done' || return
	perf script -i perf.data -F period | wc -l
}

@test "no-interrupts: sampling opens and maps, and no sample arrives" {
	run -0 --separate-stderr samples neoverse-n1
	assert [ "$output" -gt 0 ]
	run -0 --separate-stderr samples neoverse-n1 --with quirks/no-interrupts
	assert_output 0
}

@test "zero-counts: opens succeed and reads give 0" {
	perf_stat skylake-sp --with quirks/zero-counts -- -e cycles,page-faults true
	assert_line --regexp '^0;;cycles;[1-9]'
	assert_counted page-faults
}

@test "no-extra-regs: a frontend event parses and its open is ENXIO" {
	local event=cpu/event=0xc6,umask=0x1,frontend=0x13/
	perf_stat skylake-sp -- -e "$event" true
	assert_line --regexp "^[0-9]+;;$event;"
	perf_stat skylake-sp --with quirks/no-extra-regs -- -e "$event" true
	assert_refused ENXIO
}

@test "pci-name: the PMU is found from the bus and from its PCI device" {
	pmufs export alder-lake --with quirks/pci-name sys
	assert [ sys/bus/event_source/devices/i915_0000_b5_00.0 -ef \
		sys/bus/pci/devices/0000:b5:00.0/i915_0000_b5_00.0 ]
	assert [ ! -e sys/bus/event_source/devices/i915 ]
	perf_stat alder-lake --with quirks/pci-name -- -a -e i915_0000_b5_00.0/rcs0-busy/ true
	assert_counted i915_0000_b5_00.0/rcs0-busy/
}

@test "malformed trees are served as written" {
	pmufs export no-pmu --with quirks/empty-file --with quirks/no-type \
		--with quirks/reversed-range --with quirks/dangling-link sys
	cd sys/bus/event_source/devices
	cmp /dev/null empty_file/format/blank
	cmp /dev/null empty_file/events/hollow
	assert [ -d no_type/format ]
	assert [ ! -e no_type/type ]
	assert_equal "$(cat reversed_range/format/umask)" config:15-8
	assert [ -L dangling_link ]
	assert [ ! -e dangling_link ]
}

@test "check reports each malformed tree" {
	local quirk
	for quirk in empty-file no-type reversed-range dangling-link; do
		run -1 pmufs check no-pmu --with "quirks/$quirk"
		assert_output --partial "${quirk/-/_}"
	done
}

@test "shuffled: a directory has the same entries in another order" {
	[[ -w /dev/fuse ]] || skip 'needs FUSE'
	local bus=/sys/bus/event_source/devices
	pmufs run skylake-sp -- ls -U $bus >plain
	pmufs run skylake-sp --with quirks/shuffled -- ls -U $bus >shuffled
	run -1 cmp -s plain shuffled
	assert_equal "$(sort shuffled)" "$(sort plain)"
}
