#!/usr/bin/env bats
# Samples come in the machine's terms, and signals and polls keep working.
load helpers
load ../conformance/helpers
load hosts

# record PROFILE ARGUMENT...: with buffers that any user may lock on all of the machine's CPUs.
record() {
	pmufs run "$1" -- perf record -q -N -m 16 --no-bpf-event -o perf.data "${@:2}"
}

# total EVENT: the sum of the periods of that event's samples.
total() {
	perf script -i perf.data -F event,period | awk -v event="$1:" '$2 == event { sum += $1 } END { print sum }'
}

assert_signals_match_count() {
	local signals with_record periods
	read -r signals _ with_record _ _ _ periods _ <<<"$output"
	assert_equal "$with_record" "$signals"
	assert_near "$periods" 100 25
	assert_near "$signals" "$periods" 25
}

@test "each overflow signals, its record is there in the handler, and the read is scaled" {
	for host in env without_fuse; do
		for handler in early late; do
			run -0 --separate-stderr $host pmufs run "$SMALL" -- scenario signals $handler
			assert_signals_match_count
		done
	done
}

@test "REFRESH allows that many overflows, and the last one says POLL_HUP" {
	for handler in early late; do
		run -0 --separate-stderr pmufs run "$SMALL" -- scenario refresh $handler
		assert_output '3 signals, 1 with POLL_HUP'
	done
}

@test "poll wakes after wakeup_events samples" {
	for samples in one five; do
		run -0 --separate-stderr pmufs run "$SMALL" -- scenario poll $samples
		assert_output $'before: 0\nafter: POLLIN'
	done
}

@test "no signal follows just after the ring is unmapped, where its handler would crash" {
	needs_rings
	run -0 pmufs run "$SMALL" -- scenario unmap
	assert_output 'no signal'
}

@test "a head that the program has overwritten is put right, even if the record is dropped" {
	needs_rings
	run -0 pmufs run "$SMALL" -- scenario scribble
	assert_output '16 then 16'
}

@test "a full ring gives a LOST record" {
	run -0 --separate-stderr pmufs run "$SMALL" -- scenario full-ring
	assert_output LOST
}

@test "a sampling event's read is scaled, with a ring and without" {
	needs_rings
	on_small -- 'open bare type=0 sample_period=1000000 read_format=3' \
		'open mapped type=0 sample_period=1000000 read_format=3' 'mmap mapped 17' \
		'open heirs type=0 sample_period=1000000 read_format=3 inherit' 'spin 100' \
		'read bare' 'read mapped' 'read heirs' 'samples mapped'
	for event in bare mapped heirs; do
		assert_near "$(value $event 1)" "2 * $(value $event 3)" 1
	done
	assert_near "${lines[-1]##* }" 200 30
}

@test "a host that can't give a ring is named once" {
	run -0 without_fuse pmufs run "$SMALL" -- perf record -q -N -m 16 -e cycles -o perf.data true
	assert_equal "$(grep -c "samples show the host's CPU" <<<"$output")" 1
}

@test "a sample names the machine's CPU" {
	needs_rings
	needs_cpu_wide_events
	for scope in --sample-cpu '-C 17' -a; do
		# shellcheck disable=SC2086
		record skylake-sp $scope -e cycles -- taskset -c 17 probe 'spin 50'
		run -0 --separate-stderr perf script -i perf.data -F comm,cpu
		assert_equal "$(awk '$1 == "probe" { print $2 }' <<<"$output" | sort -u)" '[017]'
	done
}

@test "with a frequency, the periods add up to each event's count" {
	needs_rings
	record "$SMALL" -F 2000 -e cycles,instructions -- probe 'spin 300'
	assert_near "$(total cycles)" '2 * 300e6' 20
	assert_near "$(total instructions) / $(total cycles)" 1.5 10
}

@test "multiplexed events share the samples as they share the counters" {
	needs_rings
	record "$SMALL" -e cpu/faults3/u -c 30 -- probe 'touch 10000'
	local alone
	alone=$(total cpu/faults3/u)
	pmufs run "$SMALL" --set cpu:counters=1 -- perf record -q -N -m 16 --no-bpf-event -o perf.data \
		-e cpu/faults3,name=a/u,cpu/faults3,name=b/u -c 30 -- probe 'touch 10000'
	assert_near "$(total a)" $((alone / 2)) 5
	assert_near "$(total b)" $((alone / 2)) 5
}

@test "the counts inside a sample are the machine's" {
	needs_rings
	record "$SMALL" -c 1000000 -e '{cycles,instructions,cpu/faults3/}:S' -- probe 'touch 4000' 'spin 200'
	assert_near "$(total instructions) / $(total cycles)" 1.5 1
	assert_near "$(total cpu/faults3/)" '3 * 4000' 10
}

@test "a child's samples go to the PMU of its own CPU" {
	needs_rings
	record alder-lake -e cpu_core/cycles/,cpu_atom/cycles/ -- probe fork 'affinity 16' 'spin 200' end wait 'spin 100'
	run -0 --separate-stderr perf script -i perf.data -F event
	assert_near "$(grep -c cpu_atom <<<"$output") / $(grep -c cpu_core <<<"$output")" 2 25
}

@test "the host's events and the machine's share a ring, in either order" {
	for events in page-faults,cpu/faults3/ cpu/faults3/,page-faults; do
		record "$SMALL" -c 30 -e $events -- probe 'touch 6000'
		run -0 --separate-stderr perf script -i perf.data -F event
		assert_near "$(grep -c page-faults <<<"$output")" 200 10
		assert_near "$(grep -c faults3 <<<"$output")" 600 10
	done
}

@test "records name tasks by their ids in the tool's PID namespace" {
	needs_rings
	pmufs run "$SMALL" -- unshare --user --map-root-user --pid --fork --mount-proc \
		perf record -q -N -m 16 --no-bpf-event -o perf.data -e cycles -- probe 'spin 100'
	run -0 --separate-stderr perf script -i perf.data -F comm,pid
	assert_regex "$(sort <<<"$output" | uniq -c | sort -n | tail -n 1)" ' probe +[2-9] *$'
}
