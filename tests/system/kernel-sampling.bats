#!/usr/bin/env bats
# Sampling on emulated events.
load helpers
load ../conformance/helpers

# record PROFILE ARGUMENT...: with buffers that any user may lock on all of the machine's CPUs.
record() {
	pmufs run "$1" -- perf record -q -N -m 16 --no-bpf-event -o perf.data "${@:2}"
}

@test "the period is in the event's own units" {
	on_small -- 'open a pmu=cpu config=3 sample_period=30 disabled' 'mmap a 17' 'ioctl a enable' \
		'touch 2000' 'ioctl a disable' 'samples a'
	assert_near "${lines[-1]##* }" 200 3
}

@test "a new period is in the event's own units too" {
	on_small -- 'open a pmu=cpu config=3 sample_period=30 disabled' 'mmap a 17' \
		'ioctl a period 300' 'ioctl a enable' 'touch 4000' 'ioctl a disable' 'samples a'
	assert_near "${lines[-1]##* }" 40 10
}

@test "a new frequency is a frequency" {
	on_small -- 'open a type=0 freq sample_freq=100 disabled' 'mmap a 17' 'ioctl a period 1000' \
		'ioctl a enable' 'spin 200' 'ioctl a disable' 'samples a'
	assert_near "${lines[-1]##* }" 200 30
}

@test "perf record gets each sample once, though it opens an event on every CPU" {
	record "$SMALL" -e cpu/faults3/u -c 30 -- probe 'touch 10000'
	run -0 perf script -i perf.data -F time --ns
	assert_near "${#lines[@]}" 1000 5
	assert_equal "$(uniq -d <<<"$output")" ''
}

@test "perf record gets each software sample and each exec once" {
	record "$SMALL" -e page-faults:u -c 10 -- probe 'touch 10000'
	run -0 perf script -i perf.data -F comm,time --show-task-events
	assert_near "${#lines[@]}" 1000 5
	assert_equal "$(grep -c 'COMM exec' <<<"$output")" 1
}

@test "perf record -a gets each sample once" {
	needs_cpu_wide_events
	cp "$(command -v probe)" faulter
	record "$SMALL" -a -e page-faults -c 10 -- ./faulter 'touch 10000'
	run -0 perf script -i perf.data -F comm
	assert_near "$(grep -c faulter <<<"$output")" 1000 10
}

@test "perf report finds where the cycles went" {
	record skylake-sp -- probe 'spin 200'
	run -0 pmufs run skylake-sp -- perf report -i perf.data --stdio --sort comm
	assert_line --regexp "^# Samples: .* of event 'cycles"
	assert_line --regexp '^ +(9[0-9]|100)\.[0-9]+% +probe'
}

@test "on a hybrid machine the samples go to the PMU of the task's CPU" {
	local cpu pmu
	for cpu in 0:cpu_core 16:cpu_atom; do
		pmu=${cpu#*:}
		pmufs run alder-lake -- taskset -c "${cpu%:*}" perf record -q -N -m 16 --no-bpf-event -o perf.data -- probe 'spin 100'
		run -0 pmufs run alder-lake -- perf script -i perf.data -F event
		assert_equal "$(grep -o 'cpu_[a-z]*' <<<"$output" | sort -u)" "$pmu"
	done
}

@test "a filter that is longer than a page is refused with Linux's errno" {
	on_small -- 'open a type=0 sample_period=200000' "ioctl a set_filter $(printf 'x%.0s' {1..5000})"
	assert_line 'ioctl a: EINVAL'
}

@test "fault.no_samples opens, maps and counts, and never fires" {
	on_small --set cpu:fault.no_samples=any -- 'open a type=0 sample_period=200000' 'mmap a 17' \
		'spin 30' 'samples a' 'peek a'
	assert_line --partial 'mmap a: ok'
	assert_line 'samples a: 0'
	assert_line 'peek a: 8 +'
}
