#!/usr/bin/env bats
# Tasks run on the machine's CPUs, however many the host has.
load helpers
load ../conformance/helpers

@test "nproc, /proc/stat and lstopo see the machine's CPUs" {
	run -0 pmufs run skylake-sp -- sh -c \
		'nproc; grep -c "^cpu[0-9]" /proc/stat; lstopo-no-graphics --no-io --only pu | wc -l'
	assert_output $'32\n32\n32'
}

@test "taskset's mask reaches children, threads and the next program" {
	run -0 pmufs run "$SMALL" -- taskset -c 5,7 probe affinity fork affinity end wait \
		thread affinity end exec affinity
	assert_equal "$(uniq -c <<<"$output" | xargs)" '4 affinity: 5 7'
}

@test "a child's or a thread's mask is its own" {
	on_small -- 'affinity 6' fork 'affinity 3' end wait thread 'affinity 2' end affinity
	assert_line 'affinity: 6'
}

@test "a child keeps the mask that it was born with" {
	on_small -- 'affinity 6' fork 'sleep 100' affinity end 'affinity 3' wait
	assert_line 'affinity: 6'
}

@test "a mask is cut to the online CPUs, and must hold one" {
	on_small --set machine:offline=3 -- affinity 'affinity 3' 'affinity 8' 'affinity 2 3 8' affinity
	assert_output - <<-END
		affinity: 0 1 2 4 5 6 7
		affinity 3: EINVAL
		affinity 8: EINVAL
		affinity 2: ok
		affinity: 2
	END
}

@test "software events obey the machine's CPU numbers" {
	needs_cpu_wide_events
	on_small --set machine:offline=3 -- 'open last type=1 pid=-1 cpu=7' \
		'open beyond type=1 pid=-1 cpu=8' 'open offline type=1 pid=-1 cpu=3' 'open task type=1 cpu=3'
	assert_output $'open last: ok\nopen beyond: EINVAL\nopen offline: ENODEV\nopen task: ok'
}

@test "a task's event counts only while the task is on its CPU" {
	on_small -- 'affinity 5' 'open five pmu=cpu config=3 cpu=5' 'open six pmu=cpu config=3 cpu=6' \
		'open soft type=1 config=2 cpu=6' 'touch 1000' 'affinity 6' 'touch 3000' \
		'read five' 'read six' 'read soft'
	assert_near "$(value five 1)" '3 * 1000' 5
	assert_near "$(value six 1)" '3 * 3000' 5
	assert_near "$(value soft 1)" 3000 5
}

@test "a task's events on all CPUs add up to one count" {
	local cpu commands=() total=0
	for cpu in {0..7}; do commands+=("open e$cpu type=1 config=2 cpu=$cpu"); done
	on_small -- "${commands[@]}" 'touch 4000' 'read e'{0..7}
	for cpu in {0..7}; do total=$((total + $(value "e$cpu" 1))); done
	assert_near "$total" 4000 5
}

@test "a task on an Atom CPU counts nothing on cpu_core" {
	run -0 pmufs run alder-lake -- perf stat -x ';' -e cpu_core/cycles/,cpu_atom/cycles/ \
		taskset -c 16 probe 'spin 200'
	local core
	core=$(stat_field cpu_core/cycles/ 4)
	assert [ "$(stat_field cpu_atom/cycles/ 4)" -gt $((5 * core)) ]

	run -0 pmufs run alder-lake -- taskset -c 16 \
		perf stat -x ';' -e cpu_core/cycles/,cpu_atom/cycles/ probe 'spin 20'
	assert_equal "$(stat_field cpu_core/cycles/ 1)" '<not counted>'
	assert_equal "$(stat_field cpu_atom/cycles/ 5)" 100.00
}

@test "a hybrid PMU refuses the other kind's CPUs and events" {
	run -0 pmufs run alder-lake -- probe 'open a pmu=cpu_atom config=0x3c cpu=0' \
		'open b type=0 extended=cpu_core cpu=16' 'open c type=0 extended=cpu_atom cpu=16' \
		'open d type=0 cpu=16' 'open e type=4 config=0x3c cpu=16'
	assert_output $'open a: ENOENT\nopen b: ENOENT\nopen c: ok\nopen d: ok\nopen e: ENOENT'
}
