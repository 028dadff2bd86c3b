# The kinds of case, and choosing among them.
# shellcheck disable=SC2016 # The scripts in single quotes are for the shell that verify starts.
load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cat >m.ini <<-END
		[machine]
		sockets = 2
		cores = 2

		[pmu uncore_box]
		instances = 2
		type = 20
		format/edge = config:18
		format/event = config:0-7
		format/filter = config1:0-15
		events/reads = event=0x3
		events/reads.scale = 6.103515625e-5
		events/reads.unit = MiB
		events/tagged = event=0x11,filter=?
	END
}

# finds KIND HABIT FAULT: on that kind, the parser with that habit fails with just that fault.
finds() {
	run -1 pmufs verify m.ini --kind "$1" --json -- event-parser "$2" {}
	assert_equal "$(jq -r '.faults | keys | join(" ")' <<<"$output")" "$3"
}

@test "six kinds run only when they are asked for" {
	run -0 pmufs verify m.ini --kind instances,cpumask,modifier,override,flag,config --cases
	assert_equal "$(sed 's/^m.ini //; s/\t\(uncore_box_. \)\?/ /; s/ config[123]=0x0\b//g' <<<"$output")" \
		'uncore_box_0/reads,event=0x2/ type=20 config=0x3
uncore_box_1/edge/ type=21 config=0x40000
uncore_box_0/edge,event=1/ type=20 config=0x40001
uncore_box_1/config=0x1c2/ type=21 config=0x1c2
uncore_box_0/config1=0x1c2/ type=20 config=0x0 config1=0x1c2
uncore_box/reads/ type=21 config=0x3, and likewise on uncore_box_0
box/reads/ type=20 config=0x3, and likewise on uncore_box_1
uncore_box_1/reads/ type=21 config=0x3 cpus=0,2
uncore_box_0/reads/u type=20 config=0x3 exclude_kernel=1'
}

@test "a case has the same name whatever kinds are chosen" {
	pmufs verify m.ini --cases >default
	run -0 pmufs verify m.ini --kind maximum --kind 'event, too-large' --cases
	assert_equal "${#lines[@]}" 6
	assert_equal "$(grep -cFf - default <<<"$output")" 6
}

@test "a tool that takes only named events needs one option" {
	local parser=(sh -c 'case $1 in *=*) exit 1 ;; esac; exec event-parser correct "$1"' sh {})
	run -0 pmufs verify m.ini --kind event -- "${parser[@]}"
	assert_line 1..1
}

@test "perf passes every kind" {
	run -0 pmufs verify m.ini --kind all --skip-kind one,maximum,pattern,too-large -- perf stat -a -e {} true
	assert_line '# total: 13 of 13 passed'
}

@test "a name for several instances must open on each" {
	finds instances correct nothing-opened
	run -1 pmufs verify m.ini --kind instances --brief -- event-parser correct 'uncore_box_0/{terms}/'
	assert_line '  actual: nothing on uncore_box_1'
}

@test "an event must open on each CPU of cpumask, once" {
	finds cpumask correct wrong-cpus
	local print='pmufs encode m.ini "$1" | sed "s/$/ cpus=$2/;$3"'
	run -0 pmufs verify m.ini --kind cpumask --stdout -- sh -c "$print" sh {} 0,2
	run -1 pmufs verify m.ini --kind cpumask --stdout -- sh -c "$print" sh {} 0-3
	assert_line --partial '(wrong-cpus 1)'
	run -1 pmufs verify m.ini --kind cpumask --stdout -- sh -c "$print" sh {} 0,2 p
	assert_line --partial '(opened-twice 1)'
}

@test "a modifier that is ignored, and a term that replaces an event's, are diagnosed" {
	finds modifier correct wrong-modifier
	finds override last-wins overwritten
}

@test "a program that gets only {pmu} and {terms} is given no modifiers" {
	run -0 pmufs verify m.ini --kind modifier,flag -- event-parser correct '{pmu}/{terms}/'
	assert_line --partial 'no cases with modifiers'
	run -0 pmufs verify m.ini --kind modifier --stdout -- pmufs encode m.ini '{pmu}/{terms}/{modifiers}'
}

@test "a case that builds on a failed one is skipped" {
	run -1 pmufs verify m.ini --kind event,modifier -- true {}
	assert_line --regexp '^ok 2 - .*/reads/u # SKIP uncore_box_./reads/ failed$'
}

@test "the cases and encode give each event's CPUs, scale and unit" {
	local facts='map([.cpus, .scale * 16384, .unit])'
	run -0 jq -c "$facts" < <(pmufs verify m.ini --kind event,decimal --cases --json)
	assert_output '[["0,2",16384,""],["0,2",1,"MiB"]]'
	run -0 jq -c "$facts" < <(pmufs encode m.ini uncore_box_1/reads/ cs --json)
	assert_output '[["0,2",1,"MiB"],["0-3",16384,""]]'
}

@test "an unknown kind is refused" {
	run -2 pmufs verify m.ini --kind events --cases
	assert_output "pmufs: --kind: unknown kind 'events'; did you mean 'event'?"
	run -2 pmufs verify m.ini --skip-kind '' --cases
	assert_output --partial 'give all, default, one, '
	run -2 pmufs verify m.ini --skip-kind all --cases
	assert_output --partial 'leaves no kind'
}
