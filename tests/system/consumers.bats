#!/usr/bin/env bats
# Unmodified programs count on a machine that isn't there.
load helpers
load ../conformance/helpers

@test "a static program counts" {
	run -0 pmufs run "$SMALL" -- probe-static 'open a pmu=cpu config=4' 'spin 2' 'read a'
	assert_line 'read a: 8 1000000'
}

@test "perf works out Skylake's IPC metric" {
	[ "$(uname -m)" = x86_64 ] || skip "perf holds the metrics of its own architecture only"
	run -0 pmufs run skylake-sp --set 'cpu:count.cycles=2 * task-clock' \
		--set 'cpu:count.instructions=3 * task-clock' -- perf stat -M IPC probe 'spin 100'
	assert_line --regexp '# +1\.(5|49|50|51) +IPC'
}

@test "PAPI counts a preset" {
	[ "$(uname -m)" = x86_64 ] || skip "libpfm holds the models of its own architecture only"
	run -0 pmufs run skylake-sp --set cpu:count.instructions=123456 -- papi_command_line PAPI_TOT_INS
	assert_line --regexp '^PAPI_TOT_INS :\s+123456\s*$'
}

@test "a hardware probe of bpftrace fires" {
	bpftrace -e 'interval:ms:1 { exit(); }' >/dev/null 2>&1 ||
		skip "the kernel refuses BPF programs to this user"
	run -0 pmufs run "$SMALL" -- bpftrace -c "$(command -v probe) 'spin 300'" \
		-e 'hardware:instructions:3000000 /pid == cpid/ { @fired = count(); }'
	assert_line --regexp '^@fired: [0-9]+'
}

@test "PMUs are listed in the order of the host's sysfs, which perf 6.1 relies on" {
	[ -w /dev/fuse ] || skip "/dev/fuse can't be opened"
	common() { find /sys/bus/event_source/devices/ -mindepth 1 -printf '%f\n' | grep -xE "$1"; }
	export -f common
	run -0 pmufs run skylake-sp -- bash -c 'common "software|tracepoint|breakpoint"'
	assert_output "$(common 'software|tracepoint|breakpoint')"
}
