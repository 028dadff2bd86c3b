# perf's event grammar. Each expected attr or refusal is what perf 7.3 gives on the same machine.
load helpers

# encodes EVENT LINE...: config words that are zero are left out of the lines.
encodes() {
	run -0 pmufs encode "${machine:-skylake-sp}" "$1"
	assert_equal "$(sed -E 's/ config[123]=0x0//g' <<<"$output")" "$(printf '%s\n' "${@:2}")"
}

# refuses EVENT CAUSE
refuses() {
	run -2 pmufs encode skylake-sp "$1"
	assert_output --partial "$2"
}

@test "an event may be given by its type and config" {
	encodes 4:0x3c 'cpu type=4 config=0x3c'
	encodes 1:3:u 'software type=1 config=0x3 exclude_kernel=1 exclude_hv=1'
	encodes 999:1/period=5/ '- type=999 config=0x1 sample_period=5'
	encodes r1a8/config=5/ 'cpu type=4 config=0x5'
	refuses 4:0x3c/event=1/ "'event' needs a PMU"
	refuses 4: "config '' is no number"
}

@test "a breakpoint has an address, a length and an access" {
	encodes mem:0x1000 'breakpoint type=5 config=0x0 config1=0x1000 config2=0x4 sample_period=1 bp_type=3'
	encodes mem:4096:x 'breakpoint type=5 config=0x0 config1=0x1000 config2=0x8 sample_period=1 bp_type=4'
	encodes mem:0x1000/2:w,cs \
		'breakpoint type=5 config=0x0 config1=0x1000 config2=0x2 sample_period=1 bp_type=2' \
		'software type=1 config=0x3'
	refuses mem:0x1000:rr "'r' is given twice"
	refuses mem:main "address 'main' is no number"
}

@test "generic and software events are named in terms too" {
	encodes cpu/event=cycles/ 'cpu type=0 config=0x0'
	encodes cpu/legacy-hardware-config=1/ 'cpu type=0 config=0x1'
	encodes cpu/legacy-cache-config=0x10000/ 'cpu type=3 config=0x10000'
	encodes software/cpu-clock/ 'software type=1 config=0x0'
	encodes branches-misses 'cpu type=3 config=0x10005'
	refuses cpu/legacy-hardware-config=10/ 'Linux has no event 0xa'
	refuses msr/legacy-hardware-config=1/ 'needs a core PMU'
	refuses cpu/cycles,instructions/ "second event's name"
	refuses L1-icache-stores 'write 3:0x101'
}

@test "a later config replaces an earlier one, and a name before the slash comes last" {
	encodes cpu/cycles,config=5/ 'cpu type=0 config=0x5'
	encodes cycles/config=5/ 'cpu type=0 config=0x0'
	encodes software/cs,config=1/ 'software type=1 config=0x1'
}

@test "default_core is the core PMU whose name sorts first, or perf's stand-in" {
	encodes default_core/event=1/ 'cpu type=4 config=0x1'
	machine=alder-lake encodes default_core/event=1/ 'cpu_atom type=8 config=0x1'
	machine=no-pmu encodes cpu/cycles/ '- type=0 config=0x0'
}

@test "a generic event carries a PMU's type only where every core PMU takes that" {
	machine=alder-lake encodes cycles 'cpu_core type=0 config=0x400000000' 'cpu_atom type=0 config=0x800000000'
	machine=rk3399 encodes cycles 'armv8_cortex_a53 type=0 config=0x0' 'armv8_cortex_a72 type=0 config=0x0'
}

@test "a group may have a name, and its modifiers add to each member's" {
	encodes 'g{cycles:u,cs}:kD' 'cpu type=0 config=0x0 pinned=1 exclude_hv=1' \
		'software type=1 config=0x3 exclude_user=1 exclude_hv=1'
	refuses '{cycles}u' 'a group is'
	refuses '{cycles,{cs}}' 'has no name'
	refuses '{cycles:pp}:pp' 'at most 3 times'
	refuses cycles:W 'is for a group'
}

@test "perf's own terms take only their kind of value" {
	local term
	for term in time=1 percore name=1a "name='a,b=c'" cpu=1 cpu=0-3 cpu=msr call-graph=fp \
		"branch_type='any,u'" ratio-to-prev=0.5; do
		encodes "cpu/event=1,$term/" 'cpu type=4 config=0x1'
	done
	for term in time=5 percore=2 name=1 name= name=a+b metric-id=3 call-graph cpu=999 cpu=nowhere \
		stack-size=x aux-sample-size=0x100000000 ratio-to-prev=2 period=x; do
		refuses "cpu/event=1,$term/" "'${term%=*}'"
	done
	refuses cpu/branch_type=ayn/ "did you mean 'any'"
	refuses cpu/period=5,freq=6/ 'exclude each other'
}

@test "events with no attr of the machine's are refused by their kind" {
	refuses duration_time 'perf counts'
	refuses sched:sched_switch 'tracepoint/config=ID/'
}
