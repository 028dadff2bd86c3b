#!/usr/bin/env bats
# run and verify under the limits of a default container.
# Inner shells expand their own words, and bats sets $stderr.
# shellcheck disable=SC2016,SC2154
load helpers
load waiting
load hosts

PMUS=/sys/bus/event_source/devices

# inside MACHINE [OPTION]... -- PROGRAM...
inside() {
	container pmufs run --no-namespaces "$@"
}

@test "the imitation refuses namespaces and events" {
	run -1 container unshare --user true
	run -0 container probe 'open a type=1'
	assert_output 'open a: EPERM'
}

@test "where namespaces are refused, run goes on and says once what is lost" {
	run -0 --separate-stderr container pmufs run skylake-sp -- sh -c \
		'lscpu; perf stat -a -x, --log-fd 1 -e uncore_imc/cas_count_read/,page-faults sleep 0.1
		probe "open a type=0 sample_period=1000"'
	assert_line --regexp '^(Socket|Cluster)\(s\): +2$'
	assert_line --regexp '^[0-9.]*[1-9][0-9.]*,MiB,uncore_imc'
	assert_line --regexp '^<not counted>,,page-faults'
	assert_equal "${#stderr_lines[@]}" 1
	assert_regex "$stderr" 'namespaces are refused.*nothing is sampled'
}

@test "with --no-namespaces it says nothing until something is lost" {
	run -0 inside zen4 -- probe 'open a type=0'
	assert_output 'open a: ok'
	run -0 inside zen4 -- probe 'repeat 2' 'open a type=0 sample_period=1000' \
		'put /proc/sys/kernel/nmi_watchdog 0' end
	assert_line 'open a: EACCES'
	assert_line 'put /proc/sys/kernel/nmi_watchdog: EROFS'
	assert_equal "$(grep -c '^pmufs: ' <<<"$output")" 2
	assert_equal "$(grep -c '^pmufs: samples.*need events of the host' <<<"$output")" 1
	assert_equal "$(grep -c '^pmufs: .*read-only' <<<"$output")" 1
}

@test "a static program finds a PMU and counts on it" {
	run -0 inside skylake-sp --set cpu:count.instructions=4321 -- \
		probe-static 'open a pmu=cpu config=0xc0' 'spin 2' 'read a'
	assert_line 'read a: 8 4321'
}

@test "the files, their order and the links are those of a mount" {
	needs_fuse
	cat >look <<-'END'
		cd /sys
		find bus/event_source devices/system/cpu devices/system/node devices/cpu_* -printf '%p %y %l\n'
		grep -r '' bus/event_source/devices/*/format /proc/cpuinfo
		cat bus/pci/devices/*/local_cpulist class/net/lo/mtu
		cd bus/event_source/devices/cpu_atom/events
		env pwd -P
		readlink /proc/self/cwd
		realpath ../subsystem ../../../class/net/lo
		cat /proc/self/cwd/../type /proc/self/root/sys/devices/cpu_core/cpus
		cat ../type/ ../type/x ../absent ../../cpu/type
		cd /sys/devices/system/node/node0/cpu3/../../.. && env pwd -P
	END
	for seed in 0 7; do
		pmufs run alder-lake --set machine:shuffle=$seed -- sh look >mounted 2>&1
		inside alder-lake --set machine:shuffle=$seed -- sh look 2>&1 | diff mounted -
	done
	grep -qx /sys/devices/cpu_atom/events mounted
}

@test "a link of the user's, and a working directory in /sys, lead to the machine too" {
	ln -s /sys/devices/system system
	run -0 inside skylake-sp -- cat system/cpu/online
	assert_output 0-31
	cd /sys/devices/system/cpu
	run -0 inside skylake-sp -- cat online
	assert_output 0-31
}

@test "a directory can be read again, and by descriptor" {
	run -0 inside skylake-sp -- python3 -c "
import os
fd = os.open('/sys/devices/system/cpu', os.O_RDONLY)
assert os.listdir(fd) == os.listdir(fd) and 'cpu31' in os.listdir(fd)
print(os.read(os.open('cpu31/topology/physical_package_id', os.O_RDONLY, dir_fd=fd), 9))"
	assert_output "b'1\\n'"
}

@test "threads that come and go each read the file that they name" {
	inside skylake-sp -- python3 -c "
from concurrent.futures import ThreadPoolExecutor
def package(cpu):
    with open(f'/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list') as file:
        return str(cpu) in file.read().strip().split(',')
for _ in range(5):
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(package, range(32)))"
}

@test "/proc/stat is new at each open" {
	run -0 inside zen4 -- sh -c 'grep ^processes /proc/stat; grep ^processes /proc/stat'
	assert_not_equal "${lines[0]}" "${lines[1]}"
}

@test "signals interrupt neither the program's own calls nor a counter's read" {
	run -0 inside "$PMUFS_SOURCE/tests/conformance/small.ini" -- scenario own-files
	assert_output 'no call failed'
	[ "$(uname -m)" = x86_64 ] || return 0
	run -0 inside "$PMUFS_SOURCE/tests/conformance/small.ini" -- scenario interrupted-reads
	assert_output 'no read failed'
}

@test "a task's software events agree with the host's own" {
	local script=('open faults type=1 config=2 exclude_kernel' 'touch 3000' 'read faults') host ours
	host=$(probe "${script[@]}" | awk '$1 == "read" { print $4 }')
	ours=$(inside zen4 -- probe "${script[@]}" | awk '$1 == "read" { print $4 }')
	((host >= 3000 && ours >= 3000 && ours < host + 100))
}

@test "a software event that Linux lacks is refused as by Linux" {
	run -0 inside zen4 -- probe 'try type=1 config=12345 exclude_kernel'
	assert_output "$(probe 'try type=1 config=12345 exclude_kernel')"
}

@test "a counter's first page can be mapped, and offers no RDPMC" {
	run -0 inside skylake-sp -- probe 'open a type=0' 'mmap a 1' 'mmap a 4'
	assert_output $'open a: ok\nmmap a: ok index=0 rdpmc=0\nmmap a: EINVAL'
}

@test "CPUID names the machine's vendor" {
	[ "$(uname -m)" = x86_64 ] || skip "the host's CPU has no CPUID"
	run -0 container pmufs run skylake-sp -- self-counter vendor
	assert_line GenuineIntel
	run -0 container pmufs run zen4 -- self-counter vendor
	assert_line AuthenticAMD
}

@test "a thread that executes a program goes on counting, and sees the machine" {
	run -0 inside skylake-sp -- perf stat -x, -e page-faults python3 -c "
import os, threading
threading.Thread(target=os.execvp, args=('sh', ['sh', '-c', 'probe \"touch 20000\"; cat $PMUS/cpu/type'])).start()"
	assert_line 4
	assert_line --regexp '^2[0-9]{4},,page-faults'
}

@test "where the host allows events, --no-namespaces samples with them" {
	pmufs run --no-namespaces skylake-sp -- perf record -o perf.data -e cycles:u probe 'spin 100'
	run -0 perf report --stats
	assert_line --regexp 'SAMPLE events: +[1-9]'
}

@test "a debugger is told why it can't run" {
	run inside zen4 -- python3 -c 'import ctypes; print(ctypes.CDLL(None).ptrace(0, 0, 0, 0))'
	assert_line -- -1
	assert_line --partial "so a debugger or strace can't"
}

@test "the program's status is passed on, and it can be stopped and continued" {
	run -7 inside zen4 -- sh -c 'exit 7'
	run -143 inside zen4 -- sh -c 'kill $$'
	run -0 inside zen4 -- sh -c '
		sleep 60 & kill -STOP $!
		until grep -q "^State:.[tT]" /proc/$!/status; do :; done
		kill -TERM $!; sleep 0.2; kill -0 $! && echo held
		kill -CONT $!; wait $!; echo $?'
	assert_line held
	assert_line 143
}

@test "no copy and no process is left, even when pmufs or its reaper is killed" {
	mkdir temporary
	export TMPDIR=$PWD/temporary
	inside zen4 -- ls -R $PMUS/cpu/ >/dev/null
	assert_equal "$(ls temporary)" ''
	for victim in pmufs reaper; do
		rm -f ids
		container pmufs run --no-namespaces zen4 -- sh -c \
			"cat $PMUS/cpu/type; sleep 60 & echo \$PPID \$! >new; mv new ids; wait" 3>&- &
		pmufs=$!
		wait_until test -e ids
		# shellcheck disable=SC2034 # It is read by its name below.
		read -r reaper child <ids
		kill -KILL "${!victim}"
		wait "$pmufs" || true
		wait_until test ! -e "/proc/$child"
		wait_until sh -c '[ -z "$(ls temporary)" ]'
	done
}

@test "a temporary directory that can't be written is named" {
	TMPDIR=/absent run -125 inside zen4 -- true
	assert_output --regexp 'in /absent: No such file.*set TMPDIR'
}

@test "verify passes a correct parser, and finds the same mistakes as outside" {
	local cases=(zen4 --filter ' cpu/' --json -- event-parser)
	local summary='[.findings[] | {fault, count}]'
	run -0 --separate-stderr container pmufs verify --jobs 2 "${cases[@]}" correct {}
	assert_equal "${#stderr_lines[@]}" 1
	run -1 --separate-stderr pmufs verify "${cases[@]}" first-range {}
	local outside=$output
	run -1 --separate-stderr container pmufs verify "${cases[@]}" first-range {}
	assert_equal "$(jq "$summary" <<<"$output")" "$(jq "$summary" <<<"$outside")"
}

@test "a parser that pmufs can't reach is not blamed" {
	local hidden='import ctypes; ctypes.CDLL(None).prctl(4, 0); open("/sys/devices/cpu/type")'
	run -2 container pmufs verify zen4 -- python3 -c "$hidden" {}
	assert_line --partial "can't reach the memory of a process"
	assert_line --partial "can't show the machine to 'python3'"
	refute_line --partial 'not ok'
}

@test "verify passes perf on a hybrid machine" {
	run -0 container pmufs verify alder-lake --filter 'cpu_*/event=1/' -- perf stat -e {} true
	assert_line --regexp '^ok .*cpu_atom/event=1/'
}
