#!/usr/bin/env bats
# What emulated events count. differential.bats compares the descriptor with a real kernel's.
load helpers
load ../conformance/helpers

@test "a rate is a multiple of the host's own count" {
	on_small -- 'open a pmu=cpu config=3 read_format=8 disabled' 'open b type=1 config=2 group=a' \
		'ioctl a enable' 'touch 500' 'ioctl a disable' 'read a'
	assert_near "$(value a 3)" 500 5
	assert_equal "$(value a 2)" $((3 * $(value a 3)))
}

@test "a group gives each member's id, in the order opened" {
	on_small -- 'open a type=0 config=0 read_format=12' 'open b type=1 config=1 group=a' \
		'open c pmu=cpu config=4 group=a' 'spin 2' 'read a' 'ioctl a id' 'ioctl b id' 'ioctl c id'
	assert_equal "$(value a 1)" 3
	assert_line "ioctl a: $(value a 3)"
	assert_line "ioctl b: $(value a 5)"
	assert_line "ioctl c: $(value a 7)"
	assert_equal "$(value a 6)" 1000000
}

@test "a disabled event stands still, and a reset clears the count but not the times" {
	on_small -- 'open a type=0 config=0 read_format=3' 'spin 20' 'ioctl a disable' 'read a' \
		'spin 20' 'read a' 'ioctl a reset' 'read a'
	assert_near "$(value a 1)" "2 * $(value a 3)" 5
	assert_equal "$(value a 1 2) $(value a 2 2)" "$(value a 1) $(value a 2)"
	assert_equal "$(value a 1 3) $(value a 2 3)" "0 $(value a 2)"
}

@test "inherit adds in children and threads" {
	on_small -- 'open all pmu=cpu config=3 inherit' 'open own pmu=cpu config=3' \
		fork 'touch 4000' end wait thread 'touch 4000' end 'read all' 'read own'
	assert_near "$(value all 1) - $(value own 1)" '3 * 8000' 3
}

@test "pid 0 is the calling thread" {
	on_small -- thread 'open a pmu=cpu config=3' 'touch 1000' end 'touch 4000' 'read a'
	assert_near "$(value a 1)" '3 * 1000' 3
}

@test "enable_on_exec counts from the exec" {
	on_small -- 'open a pmu=cpu config=3 disabled enable_on_exec' 'touch 8000' exec \
		'touch 4000' 'read a'
	assert_near "$(value a 1)" '3 * 4000' 10
}

@test "a copy reads the same after dup, fork and exec" {
	on_small -- 'open a pmu=cpu config=4' 'spin 2' 'dup a b' 'close a' 'read b' \
		fork 'read b' exec 'read b' end wait
	assert_equal "$(value b 1 1) $(value b 1 2) $(value b 1 3)" '1000000 1000000 1000000'
}

@test "another file on a closed event's number is left alone" {
	on_small -- 'open a pmu=cpu config=4' 'spin 2' 'dup a b 900' 'read b' 'close b' 'read 900' \
		'dup a b 900' 'read b' 'dup 0 c 900' 'read c' </dev/zero
	assert_equal "$(grep ^read <<<"$output" | cut -d' ' -f3,4 | xargs)" '8 1000000 EBADF 8 1000000 32768 0'
}

@test "a fixed count is 0 until the event runs, and after a reset" {
	on_small -- 'open a pmu=cpu config=4 disabled' 'read a' 'ioctl a enable' 'spin 2' 'read a' \
		'spin 2' 'ioctl a disable' 'read a' 'ioctl a reset' 'read a'
	assert_equal "$(value a 1 1) $(value a 1 2) $(value a 1 3) $(value a 1 4)" '0 1000000 1000000 0'
}

@test "a fixed count adds up over CPUs and sockets" {
	run -0 pmufs run "$SMALL" -- perf stat -a -x ';' -e cpu/million/,box/thousand/ true
	assert_equal "$(stat_field cpu/million/ 1)" 8000000
	assert_equal "$(stat_field box/thousand/ 1)" 2000
}

@test "thousands of events open and close without a leak" {
	on_small -- 'repeat 3000' 'try pmu=cpu config=4' end 'open a pmu=cpu config=4 read_format=3' \
		'spin 5' 'share a'
	assert_equal "$(grep -c ': ok 8$' <<<"$output")" 3000
	assert_line 'share a: always'
}

@test "many processes open and read at once" {
	on_small -- 'repeat 16' fork 'repeat 20' 'open a pmu=cpu config=4' 'spin 1' 'read a' 'close a' \
		end end end wait
	assert_equal "$(grep -cx 'read a: 8 1000000' <<<"$output")" 320
}

@test "a process that is killed in mid-call harms no other" {
	# shellcheck disable=SC2016
	run -0 pmufs run "$SMALL" -- sh -c '
		for i in 1 2 3 4 5 6 7 8 9; do
			timeout -s KILL 0.0$i probe "repeat 1000000" "try pmu=cpu config=5" end >/dev/null
		done
		probe "open a pmu=cpu config=5 read_format=3" "spin 2" "share a"'
	assert_line 'share a: always'
}

@test "fault.open fails every matching open" {
	on_small --set 'cpu:fault.open=event=3: EBUSY' -- 'open a pmu=cpu config=3' \
		'open b pmu=cpu config=4' 'open c pmu=cpu config=3'
	assert_output $'open a: EBUSY\nopen b: ok\nopen c: EBUSY'
}

@test "fault.open fails only the Nth of the opens that would succeed" {
	on_small --set 'cpu:fault.open=any: ENOMEM nth=2' -- 'open a pmu=cpu' 'open b pmu=cpu cpu=99' \
		'open c pmu=cpu' 'open d pmu=cpu'
	assert_output $'open a: ok\nopen b: EINVAL\nopen c: ENOMEM\nopen d: ok'
}

@test "fault.zero keeps a running event's count at zero" {
	on_small --set 'cpu:fault.zero=event=1' -- 'open a type=0 config=0 read_format=3' \
		'open b type=0 config=1 read_format=3' 'spin 2' 'peek a' 'peek b'
	assert_line 'peek a: 24 0 + +'
	assert_line 'peek b: 24 + + +'
}

# bats test_tags=not_in_container
@test "a file's read fails with the profile's errno" {
	[ -w /dev/fuse ] || skip "/dev/fuse can't be opened"
	run -1 pmufs run "$SMALL" --set 'cpu:events/tied=!error EIO' -- \
		cat /sys/bus/event_source/devices/cpu/events/tied
	assert_output --partial 'Input/output error'
}

@test "paranoid binds only under --unprivileged" {
	on_small -- 'open a pmu=box config=1 pid=-1 cpu=0'
	assert_line 'open a: ok'
	on_small --unprivileged -- 'open a pmu=box config=1 pid=-1 cpu=0'
	assert_line 'open a: EACCES'
}

@test "an unprivileged perf falls back to counting user space" {
	run -0 pmufs run "$SMALL" --unprivileged -- perf stat -x ';' -e instructions true
	assert_line --regexp '^[0-9]+;;instructions:u;'
}
