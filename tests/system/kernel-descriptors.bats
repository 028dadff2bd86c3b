#!/usr/bin/env bats
# An event's descriptor behaves as Linux's, and the program's own files are left alone.
# shellcheck disable=SC2154 # bats sets $stderr.
load helpers
load ../conformance/helpers
load hosts
load rootless

# play [HOST...] -- SCENARIO...: its standard output is in $output.
play() {
	local host=()
	while [ "$1" != -- ]; do
		host+=("$1")
		shift
	done
	run -0 --separate-stderr "${host[@]}" timeout -k 5 120 pmufs run "$SMALL" -- scenario "${@:2}"
}

assert_one_count() {
	assert_line --index 0 --regexp '^original [1-9]'
	assert_equal "$(cut -d' ' -f2 <<<"$output" | uniq | wc -l) ${#lines[@]}" "1 $1"
}

@test "an event gets the lowest free number" {
	for host in env without_fuse; do
		play $host -- numbers
		assert_output '4 7'
	done
}

@test "EMFILE comes when it does in Linux" {
	local commands=('limit 64' 'repeat 70')
	probe "${commands[@]}" 'open a type=1 config=1 exclude_kernel' end | uniq -c >linux
	grep -q EMFILE linux
	for host in env without_fuse; do
		$host pmufs run "$SMALL" -- probe "${commands[@]}" 'open a type=0' end | uniq -c | diff linux -
	done
}

@test "every copy of a counter reads alike" {
	for host in env without_fuse; do
		play $host -- copies
		assert_one_count 6
	done
}

@test "io_uring reads a counter as read does" {
	needs_fuse
	play -- io_uring
	assert_one_count 2
}

@test "no call on the program's own files fails with EINTR" {
	play -- own-files
	assert_output 'no call failed'
}

@test "a signal never interrupts a counter's read" {
	needs_fuse
	play -- interrupted-reads
	assert_output 'no read failed'
}

@test "without FUSE, a program that counts itself is told once what it loses" {
	run -0 without_fuse pmufs run "$SMALL" -- probe 'open a type=0' 'open b type=0' 'mmap a 1'
	assert_line 'mmap a: ENODEV'
	assert_equal "$(grep -c "a counter is a socket: it can't be mapped" <<<"$output")" 1
}

@test "a pinned event that failed counts again once it is enabled" {
	for host in env without_fuse; do
		run -0 --separate-stderr $host pmufs run "$SMALL" -- probe \
			'open a pmu=cpu config=5 pinned' 'open b pmu=cpu config=5 pinned' 'spin 2' 'peek b' \
			'close a' 'sleep 50' 'ioctl b enable' 'spin 2' 'peek b'
		assert_equal "$(grep peek <<<"$output")" $'peek b: 0\npeek b: 8 +'
	done
}

@test "a closed member makes room in its group at once" {
	local member='pmu=cpu config=4 group=a'
	for host in env without_fuse; do
		run -0 $host pmufs run "$SMALL" -- probe 'open a pmu=cpu config=4' 'repeat 2' "open b $member" end \
			'repeat 200' "open last $member" 'close last' end
		refute_output --partial EINVAL
	done
}

@test "where a signal can end a trapped call, nothing is written after it has returned" {
	play lacking killable-waits -- late-writes
	assert_output '0 late writes'
}

@test "a call whose page is filled by a thread that makes calls of its own returns" {
	needs_root 'userfaultfd for its own faults'
	play -- lazy-pages
	assert_output 'all calls returned'
}

@test "a program that drops its privileges opens and reads events" {
	needs_root 'setuid'
	on_small -- 'open early pmu=cpu config=4' 'user 65534' 'open late pmu=cpu config=4' 'spin 2' \
		'ioctl early disable' 'read early' 'read late' 'affinity 3' affinity
	assert_equal "$(value early 1) $(value late 1)" '1000000 1000000'
	assert_line 'affinity: 3'
}

@test "call chains open without root, though the host keeps its kernel's frames" {
	need_user_namespaces
	local keys='type=0 sample_period=1000000 sample_type=0x21'
	cp "$(command -v probe)" /tmp/probe.$$
	run rootless run skylake-sp -- /tmp/probe.$$ "open whole $keys" "open user $keys exclude_kernel"
	rm /tmp/probe.$$
	assert_line 'open whole: ok'
	assert_line 'open user: ok'
}

@test "a fixed count does not run backwards when a rival comes and goes" {
	on_small --set cpu:counters=1 -- 'open a pmu=cpu config=4 read_format=3' 'spin 20' 'read a' \
		'open b type=0 config=1' 'spin 40' 'read a' 'close b' 'spin 40' 'read a'
	assert_equal "$(value a 1 1) $(value a 1 2) $(value a 1 3)" '1000000 1000000 1000000'
}

@test "nth counts the opens on all the PMUs of one rule, with a reason or without" {
	for reason in '' because; do
		run -0 pmufs run alder-lake --set "@core:fault.open=any: EBUSY nth=2 $reason" -- probe \
			'repeat 2' 'open a pmu=cpu_core config=0x3c' 'open a pmu=cpu_atom config=0x3c' end
		assert_equal "$(grep ^open <<<"$output" | cut -d' ' -f3 | xargs)" 'ok EBUSY ok ok'
	done
}
