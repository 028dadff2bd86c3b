#!/usr/bin/env bats
# Threads and children get their CPUs and their events as in Linux.
load helpers
load ../conformance/helpers
load hosts

in_pid_namespace=(unshare --user --map-root-user --pid --fork)

@test "a thread or child has the mask of the thread that made it" {
	on_small -- 'affinity 1' thread 'affinity 6' thread affinity end fork affinity end wait end affinity
	assert_equal "$(grep ^affinity: <<<"$output" | xargs)" 'affinity: 6 affinity: 6 affinity: 1'
}

@test "an orphan keeps its mask" {
	run -0 pmufs run "$SMALL" -- scenario orphan 5
	assert_output 'orphan: 5'
}

# bats test_tags=not_in_container
@test "a program in a PID namespace names its tasks by the ids that it sees" {
	run -0 pmufs run "$SMALL" -- "${in_pid_namespace[@]}" scenario ids
	assert_output $'thread: 3\nprocess: 2\npthread_getattr_np: 0'
}

# bats test_tags=not_in_container
@test "perf counts a child in a PID namespace" {
	run -0 pmufs run "$SMALL" -- "${in_pid_namespace[@]}" perf stat -x ';' -e cpu/million/ true
	assert_equal "$(stat_field cpu/million/ 1)" 1000000
}

# bats test_tags=not_in_container
@test "a task gets nothing from an earlier one with its id" {
	run -0 --separate-stderr "${in_pid_namespace[@]}" --mount-proc pmufs run "$SMALL" -- scenario reused-id
	assert_output $'same id, counted\nsecond: 0 1 2 3 4 5 6 7'
}

@test "a thread counts after the main thread has ended, also where threads have no pidfd" {
	for host in env 'lacking thread-pidfds'; do
		# shellcheck disable=SC2086
		run -0 --separate-stderr $host pmufs run "$SMALL" -- scenario main-exit
		assert_near "$output" 2 10
	done
}

@test "a child on an Atom CPU counts on cpu_atom, and its parent on cpu_core" {
	run -0 pmufs run alder-lake -- perf stat -x ';' -e cpu_core/cycles/,cpu_atom/cycles/,task-clock \
		probe fork 'affinity 16' fork 'spin 300' end wait 'spin 300' end wait 'spin 200'
	assert_near "$(stat_field cpu_atom/cycles/ 4)" 600e6 15
	assert_near "$(stat_field cpu_core/cycles/ 4) + $(stat_field cpu_atom/cycles/ 4)" \
		"$(stat_field task-clock 4)" 2
}

@test "an inherited event on one CPU counts just what the children do there" {
	on_small -- 'affinity 2' 'open two type=1 config=2 cpu=2 inherit' 'open five type=1 config=2 cpu=5 inherit' \
		fork 'touch 2000' 'affinity 5' fork 'touch 4000' end wait 'affinity 2' 'touch 2000' end wait \
		'read two' 'read five'
	assert_near "$(value two 1)" 4000 10
	assert_near "$(value five 1)" 4000 10
}

# bats test_tags=not_in_container
@test "an event waits for the exec, though its task comes to its CPU" {
	for host in env without_fuse; do
		run -0 $host pmufs run "$SMALL" -- probe \
			'open a type=1 config=1 sample_period=1000000 cpu=7 disabled enable_on_exec' \
			'affinity 7' 'spin 20' 'peek a' exec 'sleep 50' 'spin 20' 'peek a'
		assert_equal "$(grep peek <<<"$output")" $'peek a: 8 0\npeek a: 8 +'
	done
}

@test "an event that waits for an exec takes no counter" {
	on_small -- 'open a pmu=cpu config=5 read_format=3' 'open b pmu=cpu config=5 disabled enable_on_exec' \
		'spin 20' 'share a' exec 'spin 50' 'share a'
	assert_equal "$(grep share <<<"$output")" $'share a: always\nshare a: partly'
}

@test "on a host that allows no events, an event still waits for the exec" {
	run -0 lacking host-events pmufs run "$SMALL" -- probe 'open a type=0 disabled enable_on_exec' \
		'spin 20' 'peek a' exec 'spin 20' 'peek a'
	assert_equal "$(grep peek <<<"$output")" $'peek a: 8 0\npeek a: 8 +'
}

# bats test_tags=not_in_container
@test "on such a host a child's mask is guessed, and pmufs says so once" {
	run -0 lacking host-events pmufs run "$SMALL" -- probe 'affinity 6' fork 'sleep 100' affinity end \
		'affinity 3' wait fork affinity end wait
	assert_equal "$(grep ^affinity: <<<"$output" | xargs)" 'affinity: 6 affinity: 3'
	assert_equal "$(grep -c "the host won't tell of forks" <<<"$output")" 1
}

@test "prctl switches the events that the thread has opened" {
	run -0 --separate-stderr pmufs run "$SMALL" -- scenario prctl
	assert_output $'stands stands runs\nruns runs runs'
}
