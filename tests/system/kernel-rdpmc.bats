#!/usr/bin/env bats
# A program reads its own counters with RDPMC, as the mapped page tells it to.
load helpers
load ../conformance/helpers
load hosts

setup() {
	[ "$(uname -m)" = x86_64 ] || skip "only an x86-64 has the instruction"
	needs_rings
	cd "$BATS_TEST_TMPDIR" || return
}

CYCLES=0
INSTRUCTIONS=1
BRANCHES=4
AGREEMENT=$'count agrees\ntimes agree\ntimes agree'

@test "the page agrees with read while the event runs, once it has stopped, and after a reset" {
	for steps in spin 'page spin disable' 'page spin disable spin enable' 'page spin reset' \
		'page spin disable reset'; do
		# shellcheck disable=SC2086 # The steps are separate words.
		run -0 pmufs run skylake-sp -- self-counter open $BRANCHES $steps compare
		assert_output --partial "$AGREEMENT"
	done
}

@test "the index is that of Linux's counter, and 0 while the event is disabled" {
	run -0 pmufs run skylake-sp -- self-counter open $INSTRUCTIONS page open $BRANCHES page \
		open $BRANCHES page disable page enable page
	assert_output "$(printf 'rdpmc=1 index=%s width=48\n' 0x40000001 0x1 0x2 0 0x2)"
}

@test "a program may read a fixed counter by its number, without a look at the page" {
	run -0 pmufs run skylake-sp -- self-counter open $INSTRUCTIONS spin raw 0x40000000
	assert_output 'raw agrees'
}

@test "the page's times show that events take turns" {
	run -0 pmufs run zen4 --set cpu:counters=1 --set machine:nmi_watchdog=0 -- \
		self-counter open $BRANCHES open $BRANCHES page spin spin spin compare share
	assert_output --partial "$AGREEMENT"
	assert_near "${lines[-1]#share=}" 50 10
}

@test "an event has no index while its task is on another kind of core" {
	run -0 pmufs run alder-lake -- self-counter pin 0 open $BRANCHES page spin pin 16 page compare \
		pin 1 page compare
	assert_equal "$(grep -o 'index=[^ ]*' <<<"$output" | xargs)" 'index=0x1 index=0 index=0x1'
	assert_equal "$(grep -c 'count agrees' <<<"$output")" 2
}

@test "a count that is wider than the counter still agrees" {
	run -0 pmufs run skylake-sp --set "cpu:rate.branch-instructions=10000000 * cycles" -- \
		self-counter open $BRANCHES page spin compare spin compare
	assert_equal "$(grep -c 'count agrees' <<<"$output")" 2
}

@test "the rdpmc file turns it off, or allows it with no event" {
	run -0 pmufs run skylake-sp -- sh -c "echo 0 >/sys/devices/cpu/rdpmc && self-counter open $CYCLES page"
	assert_output 'rdpmc=0 index=0 width=0'
	run -0 pmufs run skylake-sp -- sh -c "echo 2 >/sys/devices/cpu/rdpmc && self-counter open $CYCLES raw 3"
	assert_line --partial 'RDPMC of counter 0x3 gives 0'
}

@test "it is not offered where it could reach the real CPU" {
	run -0 pmufs run skylake-sp --host-cpuid -- self-counter open $CYCLES page
	assert_output 'rdpmc=0 index=0 width=0'
	run -0 pmufs run neoverse-n1 -- self-counter open $CYCLES page
	assert_line 'rdpmc=0 index=0 width=0'
	run -0 pmufs run skylake-sp --explain -- self-counter generate open $CYCLES page
	assert_line 'rdpmc=0 index=0 width=0'
	assert_line --partial 'could run one that is not patched, in code that it generates'
}

@test "PAPI takes its fast path, and counts" {
	run -0 pmufs run skylake-sp -- papi_component_avail
	assert_line --regexp 'Fast counter read \(rdpmc\): yes'
	run -0 pmufs run skylake-sp -- papi_command_line PAPI_TOT_INS
	assert_line --regexp '^PAPI_TOT_INS :\s+[1-9][0-9]{4,} '
}
