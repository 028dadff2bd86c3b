#!/usr/bin/env bats
# pmufs mount and unmount. The real sysfs is the judge of modes, sizes and errnos.
load helpers
load waiting

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir sys
	cat >box.ini <<-'END'
		[machine]
		sockets = 2
		cores = 2
		threads = 2
		[pmu cpu]
		context = core
		type = 4
		format/event = config:0-7
		events/cpu-cycles = event=0x3c
		events/instructions = event=0xc0
		events/broken = !error EIO
		./rdpmc = 1
		count.cpu-cycles = 2 * task-clock
		count.instructions = 1234
		[pmu box]
		path = platform/soc/box
	END
}

teardown() {
	fusermount3 -uqz "$BATS_TEST_TMPDIR/sys" || true
}

# Prints how a command fails.
cause() {
	"$@" 2>&1 | sed 's/.*: //'
}

write() {
	python3 -c 'import os, sys; os.write(os.open(sys.argv[1], os.O_WRONLY), sys.argv[2].encode())' "$@" 2>&1 |
		sed -n 's/.*Errno [0-9]*\] \([^:]*\).*/\1/p'
}

@test "a mount holds what an export does" {
	pmufs export skylake-sp plain
	for option in '' --cache; do
		pmufs mount skylake-sp sys $option
		run -0 diff -r --no-dereference -x .pmufs-export -x autosuspend_delay_ms -x uevent -x drivers_probe plain sys
		pmufs unmount sys
	done
}

@test "files have the modes, sizes and links of the real sysfs" {
	pmufs mount box.ini sys
	for path in '' /type /uevent /perf_event_mux_interval_ms /subsystem; do
		assert_equal "$(stat -c '%A %s' "sys/bus/event_source/devices/software$path")" \
			"$(stat -c '%A %s' "/sys/bus/event_source/devices/software$path")"
	done
	assert_equal "$(readlink sys/bus/event_source/devices/box)" ../../../devices/platform/soc/box
	assert_equal "$(stat -c %a sys/devices/cpu/rdpmc)" 600
}

@test "readdir gives each entry's type" {
	pmufs mount box.ini sys
	run -0 python3 -c '
import ctypes
libc = ctypes.CDLL(None)
libc.opendir.restype = libc.readdir.restype = ctypes.c_void_p
directory = ctypes.c_void_p(libc.opendir(b"sys/devices/cpu"))
while entry := libc.readdir(directory):
    print(ctypes.string_at(entry + 19).decode(), ctypes.string_at(entry + 18, 1)[0])'
	assert_line 'format 4'
	assert_line 'type 8'
	assert_line 'subsystem 10'
}

@test "changes are refused with the errnos of sysfs" {
	pmufs mount box.ini sys
	assert_equal "$(write sys/devices/cpu/type 5)" 'Permission denied'
	assert_equal "$(cause touch sys/devices/cpu/new)" 'Permission denied'
	assert_equal "$(cause mkdir sys/devices/new)" 'Operation not permitted'
	assert_equal "$(cause rm -f sys/devices/cpu/type)" 'Operation not permitted'
	assert_equal "$(cause cat sys/devices/cpu/cpumask)" 'No such file or directory'
	assert_equal "$(cause cat sys/devices/cpu/events/broken)" 'Input/output error'
}

@test "a knob takes what the kernel's does" {
	pmufs mount box.ini sys
	echo 0x10 >sys/devices/cpu/perf_event_mux_interval_ms
	echo 2 >sys/devices/cpu/rdpmc
	assert_equal "$(write sys/devices/cpu/rdpmc 3)" 'Invalid argument'
	assert_equal "$(write sys/devices/cpu/perf_event_mux_interval_ms 0)" 'Invalid argument'
	assert_equal "$(write sys/devices/cpu/perf_event_mux_interval_ms 99999999999)" 'Numerical result out of range'
	assert_equal "$(cat sys/devices/cpu/{perf_event_mux_interval_ms,rdpmc})" $'16\n2'
}

@test "taking a CPU offline moves cpumask and every topology file" {
	pmufs export box.ini --set machine:offline=2 down
	pmufs export box.ini up
	for option in '' --cache; do
		pmufs mount box.ini sys $option
		for step in 1:up 0:down 1:up; do
			echo "${step%:*}" >sys/devices/system/cpu/cpu2/online
			run -0 diff -r --no-dereference -x online "${step#*:}/devices/system" sys/devices/system
			assert_equal "$(cat sys/devices/system/cpu/online)" "$(cat "${step#*:}/devices/system/cpu/online")"
		done
		echo 0 >sys/devices/system/cpu/cpu2/online
		assert_equal "$(cat sys/bus/event_source/devices/box/cpumask)" 0,3
		pmufs unmount sys
	done
}

@test "the last CPU stays online" {
	pmufs mount box.ini sys --set machine:offline=1-7
	assert_equal "$(write sys/devices/system/cpu/cpu0/online 0)" 'Device or resource busy'
}

@test "a count is live, follows its rate, and is not listed" {
	for option in '' --cache; do
		pmufs mount box.ini sys $option
		read -r first _ <sys/.pmufs/counts/cpu/cpu-cycles
		sleep 0.2
		read -r value enabled running <sys/.pmufs/counts/cpu/cpu-cycles
		((value > first && running == enabled && enabled > 200000000))
		((value > running * 19 / 10 && value < running * 21 / 10))
		assert_regex "$(cat sys/.pmufs/counts/cpu/instructions)" '^1234 [0-9]+ [0-9]+$'
		assert_equal "$(ls -A sys)" $'bus\ndevices'
		pmufs unmount sys
	done
}

@test "each way to unmount ends the daemon" {
	for way in 'pmufs unmount' 'fusermount3 -u' 'kill -TERM' 'kill -KILL'; do
		pmufs mount box.ini sys
		daemon=$(cat sys/.pmufs/pid)
		if [[ $way == kill* ]]; then $way "$daemon"; else $way sys; fi
		wait_until is_gone "$daemon"
		wait_until is_not_mounted "$PWD/sys"
	done
}

@test "-f serves until it is told to stop" {
	pmufs mount -f box.ini sys 3>&- &
	wait_until test -e sys/devices/cpu/type
	kill -TERM $!
	wait $!
	is_not_mounted "$PWD/sys"
}

@test "a missing or busy mount point is refused" {
	run -2 pmufs mount box.ini nowhere
	assert_output --regexp '^nowhere: no such mount point'
	run -2 pmufs mount box.ini .
	assert_output --partial 'not empty'
	pmufs mount box.ini sys
	run -2 pmufs mount box.ini sys
	assert_output --regexp '^sys: the mount point is busy'
	run -2 pmufs unmount .
	assert_output --partial 'no machine is mounted'
}

@test "a profile whose read fails with EFBIG is refused for that, not for its size" {
	pmufs mount box.ini sys --set 'cpu:./odd.ini=!error EFBIG'
	run -2 pmufs check sys/devices/cpu/odd.ini
	assert_output 'sys/devices/cpu/odd.ini: File too large'
}

@test "a bad profile leaves no mount" {
	echo 'countres = 2' >>box.ini
	run -2 pmufs mount box.ini sys
	assert_output "box.ini:17: unknown key 'countres'; did you mean 'counters'?"
	is_not_mounted "$PWD/sys"
}

@test "a mount returns, and keeps no file of its caller's, where close_range is missing" {
	# Under strace fusermount3 gains no privilege, so this mounts in a user namespace.
	unshare -rm true || skip "no user namespaces"
	# LeakSanitizer does not work under strace either.
	ASAN_OPTIONS+=:detect_leaks=0 unshare -rm \
		strace -f -o /dev/null -e trace=close_range -e inject=close_range:error=ENOSYS \
		sh -c 'pmufs mount box.ini sys 7>kept && cp sys/.pmufs/pid . && touch returned' 3>&- &
	wait_until test -e returned
	run ls -l "/proc/$(<pid)/fd"
	kill "$(<pid)"
	wait $!
	assert_success
	refute_output --partial kept
}
