#!/usr/bin/env bats
# Who gets a counter. small.ini has four general counters, and a fixed one for cycles.
load helpers
load ../conformance/helpers

million='pmu=cpu config=4 read_format=3'
instructions='type=0 config=1 read_format=3'
cycles='type=0 config=0 read_format=3'

@test "four events and cycles all run" {
	on_small -- "open c $cycles" 'repeat 4' "open a $million" end 'spin 10' 'share a' 'share c'
	assert_line 'share a: always'
	assert_line 'share c: always'
}

@test "eight events on four counters each run half the time, and count half" {
	on_small -- 'repeat 8' "open a $instructions" end 'spin 100' 'read a'
	assert_near "$(value a 3)" "$(value a 2) / 2" 10
	assert_near "$(value a 1)" "3 * $(value a 3)" 5
}

@test "a multiplexed fixed count scales back to the profile's" {
	on_small -- 'repeat 6' "open a $million" end 'spin 50' 'read a'
	assert_near "$(value a 3)" "$(value a 2) * 4 / 6" 10
	assert_near "$(value a 1) * $(value a 2) / $(value a 3)" 1000000 0.001
}

@test "a count never runs backwards when rivals arrive" {
	on_small -- "open a $instructions" 'spin 50' 'read a' 'repeat 15' "open b $million" end \
		'read a' 'spin 50' 'read a'
	assert [ "$(value a 1 2)" -ge "$(value a 1)" ]
	assert_near "$(value a 3 3) - $(value a 3 2)" "($(value a 2 3) - $(value a 2 2)) / 4" 5
}

# A close is not trapped, and is noticed some milliseconds later.
@test "closing an event frees its counter" {
	on_small -- "open a $instructions" 'repeat 4' "open b $million" end 'spin 200' 'close b' \
		'sleep 200' 'read a' 'spin 50' 'read a'
	assert [ "$(value a 3)" -lt "$(value a 2)" ]
	assert_near "$(value a 3 2) - $(value a 3)" "$(value a 2 2) - $(value a 2)" 1
}

@test "events that are tied to one counter share it" {
	on_small -- 'repeat 2' 'open a pmu=cpu config=5 read_format=3' end 'spin 50' 'read a' \
		'open b pmu=cpu config=5 group=a'
	assert_near "$(value a 3)" "$(value a 2) / 2" 10
	assert_line 'open b: EINVAL'
}

@test "an event that needs no counter fits a full group" {
	on_small -- "open a $million" 'repeat 3' "open b $million group=a" end \
		"open fifth $million group=a" 'open free pmu=cpu config=6 group=a' 'spin 5' 'share a'
	assert_line 'open fifth: EINVAL'
	assert_line 'open free: ok'
	assert_line 'share a: always'
}

@test "with a counter taken, a full group opens and never runs" {
	on_small --set cpu:taken=1 -- "open a $million disabled" 'repeat 3' "open b $million group=a" \
		end 'ioctl a enable' 'spin 10' 'peek a'
	refute_output --partial EINVAL
	assert_line 'peek a: 24 0 + 0'
}

@test "with all counters taken, a pinned event reads end of file" {
	on_small --set cpu:taken=4 -- "open a $million pinned" "open c $cycles pinned" 'spin 5' \
		'read a' 'share c'
	assert_line 'read a: 0'
	assert_line 'share c: always'
}

@test "the NMI watchdog holds the cycle counter" {
	local group=("open a $cycles disabled" 'repeat 4' "open b $million group=a" end
		'ioctl a enable' 'spin 10' 'share a')
	on_small -- "${group[@]}"
	assert_line 'share a: always'
	on_small --set machine:nmi_watchdog=1 -- "${group[@]}"
	refute_output --partial EINVAL
	assert_line 'share a: never'
}

# bats test_tags=not_in_container
@test "turning the watchdog off gives its counter back" {
	[ -w /dev/fuse ] || skip "/dev/fuse can't be opened"
	on_small --set machine:nmi_watchdog=1 -- "open a $cycles disabled" 'repeat 4' \
		"open b $million group=a" end 'ioctl a enable' 'spin 10' 'share a' \
		'put /proc/sys/kernel/nmi_watchdog 0' 'spin 10' 'share a'
	assert_equal "$(grep share <<<"$output")" $'share a: never\nshare a: partly'
}

@test "a socket's CPUs share its uncore counters" {
	local ticks='pmu=box config=1 read_format=3 pid=-1'
	# The one that is read comes last, so that it never has the counters to itself.
	on_small -- "open b $ticks cpu=1" "open c $ticks cpu=3" "open a $ticks cpu=0" \
		"open other $ticks cpu=4" 'sleep 500' 'read a' 'share other'
	assert_near "$(value a 3)" "$(value a 2) * 2 / 3" 10
	assert_line 'share other: always'
}

@test "an exclusive PMU takes one event for each task" {
	on_small --set cpu:exclusive=yes -- "open a $million" "open b $million" 'close a' \
		"open c $million"
	assert_output $'open a: ok\nopen b: EBUSY\nopen c: ok'
}

@test "perf scales twelve events on Skylake back to what each counts alone" {
	local event rate events=() work=(probe 'spin 100')
	for event in {1..11}; do events+=(-e "r$((event + 20))"); done
	run -0 pmufs run skylake-sp -- perf stat -x ';' -e task-clock,branches "${work[@]}"
	rate="$(stat_field branches 1) / $(stat_field task-clock 1)"
	run -0 pmufs run skylake-sp -- perf stat -x ';' -e task-clock,branches "${events[@]}" "${work[@]}"
	for event in branches r{21..31}; do
		assert_near "$(stat_field "$event" 5)" '100 * 4 / 12' 10
	done
	assert_near "$(stat_field branches 1) / $(stat_field task-clock 1)" "$rate" 3
}

@test "Skylake refuses a group of twelve" {
	run pmufs run skylake-sp -- perf stat -x ';' -e "{r21$(printf ',r%s' {22..32})}" true
	assert_output --regexp 'not supported|Invalid event'
	refute_line --regexp '^[0-9]+;;r32'
}
