# What the stress tests share: a small machine, and a way to find all that a test has left.

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	printf '%s\n' '[pmu cpu]' 'context = core' 'type = 4' 'format/event = config:0-7' \
		'events/cpu-cycles = event=0x3c' 'count.cpu-cycles = 1000' >m.ini
	mkdir tmp mnt
	# Every process of a test inherits this, and is found by it.
	mark=(env "TMPDIR=$PWD/tmp")
	RANDOM=1
}

teardown() {
	local pid
	for pid in $(marked); do kill -KILL "$pid" || true; done
	fusermount3 -uzq mnt || true
}

marked() {
	grep -lsxzF "${mark[1]}" /proc/[0-9]*/environ | cut -d/ -f3
}

assert_nothing_left() {
	local _
	for _ in {1..200}; do
		[ -n "$(marked)" ] || grep -qF "$PWD" /proc/self/mountinfo || break
		sleep 0.05
	done
	assert_equal "$(marked)" ""
	assert_equal "$(grep -F "$PWD" /proc/self/mountinfo)" ""
	assert_equal "$(ls -A tmp mnt)" $'mnt:\n\ntmp:'
}

# Up to 10, 20, 40 or 80 ms, so that some deaths fall into the start.
pause_at_random() {
	sleep "$((RANDOM % (10000 << RANDOM % 4)))e-6"
}
