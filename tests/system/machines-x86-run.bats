#!/usr/bin/env bats
# What perf counts on the x86 machines, and what their drivers refuse. Expected
# errnos are those of arch/x86/events in Linux 6.1.

load helpers

# Runs `perf stat -x, ARG...` on a machine, over a command that uses some CPU.
stat_on() {
	run -0 pmufs run "$1" -- perf stat -x, "${@:2}" -- awk 'BEGIN { while (i < 1e6) i++ }'
}

# assert_ratio EVENT EVENT LOW HIGH, on the output of stat_on.
assert_ratio() {
	awk -F, -v a="$1" -v b="$2" -v low="$3" -v high="$4" '
		$3 == a { x += $1 }
		$3 == b { y += $1 }
		END { exit !(y > 0 && x / y >= low && x / y <= high) }' <<<"$output" ||
		fail "$1 / $2 is not between $3 and $4: $output"
}

# assert_refused MACHINE EVENT ERRNO WHY: sampling EVENT fails for that reason.
assert_refused() {
	run ! pmufs run --explain "$1" -- perf record -o /dev/null -e "$2" "${@:5}" true
	assert_line --regexp "$3.*$4"
}

@test "perf stat shows a believable IPC and branch miss rate on each core PMU" {
	for machine in pentium4 nehalem nehalem-2012 sandybridge-ep skylake-sp sapphire-rapids zen4; do
		stat_on "$machine" -e instructions,cycles,branch-misses,branches
		assert_ratio instructions cycles 0.5 2
		assert_ratio branch-misses branches 0.01 0.06
	done
}

@test "pentium4 counts a raw event, and refuses an index beyond its table" {
	stat_on pentium4 -e cpu/escr=0x4c000a00,cccr=0x8000,name=retired/,cycles
	assert_ratio retired cycles 0.5 1
	assert_refused pentium4 cpu/escr=0x5c000000/ EINVAL "ends at 45"
}

@test "an offcore response of 38 bits counts on sandybridge-ep, and not on nehalem" {
	stat_on sandybridge-ep -e cpu/event=0xb7,umask=1,offcore_rsp=0x3fffc00081,name=offcore/,LLC-load-misses
	assert_ratio offcore LLC-load-misses 0.9 1.1
	assert_refused nehalem cpu/event=0xb7,umask=1,offcore_rsp=0x3fffc00081/ EINVAL offcore_rsp
}

@test "nehalem refuses a period below 32" {
	assert_refused nehalem cycles EINVAL "shortest period" -c 31
}

@test "nehalem has one uncore PMU, which counts on each socket" {
	stat_on nehalem -a --per-socket -e uncore/qmc_normal_reads_any/
	assert_line --regexp '^S0,1,[1-9]'
	assert_line --regexp '^S1,1,[1-9]'
}

@test "skylake-sp counts power, msr and C-states" {
	stat_on skylake-sp -a -e power/energy-pkg/,power/energy-ram/,msr/aperf/,msr/tsc/ \
		-e cstate_core/c6-residency/,cstate_pkg/c6-residency/
	assert_ratio power/energy-pkg/ power/energy-ram/ 2 10
	assert_ratio msr/aperf/ msr/tsc/ 1 1.5
	assert_ratio cstate_core/c6-residency/ msr/tsc/ 0.01 0.5
	assert_ratio cstate_pkg/c6-residency/ cstate_core/c6-residency/ 0.001 0.125
}

@test "perf's four top-down metrics are positive and add up to 100%" {
	for machine in sandybridge-ep skylake-sp sapphire-rapids; do
		stat_on "$machine" -M TopdownL1
		awk -F, '$NF ~ /tma_/ { n += $(NF - 1) > 0; sum += $(NF - 1) }
			END { exit !(n == 4 && sum > 97 && sum < 103) }' <<<"$output" || fail "$output"
	done
}

@test "sapphire-rapids counts a top-down metric only behind slots" {
	stat_on sapphire-rapids -e '{slots,topdown-be-bound,topdown-mem-bound}'
	assert_ratio topdown-mem-bound topdown-be-bound 0.1 1
	assert_ratio topdown-be-bound slots 0.1 1
	run pmufs run --explain sapphire-rapids -- perf stat -e '{cycles,r8300}' true
	assert_line --regexp 'EINVAL.*led by slots'
}

@test "sapphire-rapids needs mem-loads-aux for the source of a load" {
	assert_refused sapphire-rapids cpu/mem-loads/pp ENODATA mem-loads-aux -d
}

@test "alder-lake counts on both kinds of core" {
	stat_on alder-lake -a -e cycles,instructions
	assert_ratio cpu_core/instructions/ cpu_core/cycles/ 1.5 2
	assert_ratio cpu_atom/instructions/ cpu_atom/cycles/ 1 1.5
}

@test "intel_pt is refused, with the reason" {
	assert_refused alder-lake intel_pt//u EOPNOTSUPP "AUX area"
}

@test "zen4 takes precise cycles through IBS, and no other precise event" {
	run -0 pmufs run --trace "$BATS_TEST_TMPDIR/trace" zen4 -- perf record -C 0 -o /dev/null -e cycles:p true
	grep -q ibs_op "$BATS_TEST_TMPDIR/trace"
	assert_refused zen4 instructions:p ENOENT IBS
}

@test "no-pmu has no cycles, and counts cpu-clock" {
	stat_on no-pmu -e cycles,cpu-clock
	assert_line --regexp '^<not supported>,,cycles'
	assert_line --regexp '^[0-9.]+,msec,cpu-clock'
}

@test "dual-gpu counts on both cards" {
	stat_on dual-gpu -a -e gpu0/rcs0-busy/,gpu1/rcs0-busy/
	assert_ratio gpu0/rcs0-busy/ gpu1/rcs0-busy/ 0.5 2
}

@test "nehalem-2012 maps generic events to the values in its files" {
	stat_on nehalem-2012 -e bus-cycles,r13c,branch-misses,rc5
	assert_ratio bus-cycles r13c 0.9 1.1
	assert_ratio branch-misses rc5 0.9 1.1
}
