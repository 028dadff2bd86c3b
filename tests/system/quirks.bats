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
