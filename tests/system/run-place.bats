#!/usr/bin/env bats
# Where a task is: getcpu, /proc/PID/status and NUMA policies. On skylake-sp, CPUs 8-15 and 24-31
# are node 1.
# shellcheck disable=SC2016 # The inner shells expand these.
load helpers
load hosts
load rootless

need_x86() {
	[ "$(uname -m)" = x86_64 ] || skip "only on x86-64 does the kernel have a vDSO for getcpu"
}

@test "every way to ask follows taskset, also in a grandchild" {
	need_x86
	needs_fuse
	run -0 pmufs run skylake-sp -- taskset -c 25 whereabouts
	assert_output 'sched_getcpu=25 getcpu=25,1 syscall=25,1 allowed=25'
	run -0 pmufs run skylake-sp -- taskset -c 17-19 sh -c 'sh -c "whereabouts; true"; true'
	assert_output 'sched_getcpu=17 getcpu=17,0 syscall=17,0 allowed=17-19'
}

@test "so it does on a machine of another architecture, and in a static program" {
	need_x86
	needs_fuse
	run -0 pmufs run rk3588 -- taskset -c 6 whereabouts-static
	assert_output 'sched_getcpu=6 getcpu=6,0 syscall=6,0 allowed=6'
}

@test "each thread has its own CPU, and one that is asking meanwhile comes to no harm" {
	need_x86
	needs_fuse
	run -0 pmufs run skylake-sp -- whereabouts 3 31
	assert_line --index 0 'sched_getcpu=3 getcpu=3,0 syscall=3,0 allowed=3'
	assert_line --index 1 'sched_getcpu=31 getcpu=31,1 syscall=31,1 allowed=31'
}

@test "a program that sets no affinity keeps its own status file and its fast sched_getcpu" {
	run -0 pmufs run skylake-sp -- stat -f -c %T /proc/self/status
	assert_output proc
	run -0 pmufs run skylake-sp -- strace -e trace=getcpu -o calls \
		python3 -c 'import ctypes; ctypes.CDLL(None).sched_getcpu()'
	run -1 grep getcpu calls
}

@test "--host-cpuid leaves the code alone, and the system call still follows" {
	need_x86
	run -0 pmufs run skylake-sp --host-cpuid -- taskset -c 25 strace -e trace=getcpu -o calls whereabouts
	assert_output --partial 'syscall=25,1'
	run -0 grep -c getcpu calls
	assert_output 1
}

@test "the status follows each change, for any reader, and the rest of it is the host's" {
	needs_fuse
	run -0 pmufs run skylake-sp -- bash -c '
		taskset -pc 4 $$ >/dev/null && taskset -pc 1,30 $$ >/dev/null
		grep -E "^(Name|Cpus_|Mems_allowed_)" /proc/$$/status; true'
	assert_output $'Name:\tbash\nCpus_allowed:\t40000002\nCpus_allowed_list:\t1,30\nMems_allowed_list:\t0-1'
}

@test "a task's file goes away with it" {
	needs_fuse
	run -0 pmufs run skylake-sp -- sh -c '
		taskset -c 3 grep -c "/proc/[0-9]*/status " /proc/self/mounts
		grep -c "/proc/[0-9]*/.*status " /proc/self/mounts; true'
	assert_output $'1\n0'
}

@test "a process outside the run is left alone" {
	sleep 60 3>&- &
	outsider=$!
	run -0 pmufs run skylake-sp -- sh -c "taskset -pc 5 $outsider >/dev/null; stat -f -c %T /proc/$outsider/status"
	kill $outsider
	assert_output proc
}

@test "numactl binds to the second node" {
	needs_fuse
	run -0 pmufs run skylake-sp -- numactl -N 1 -m 1 sh -c 'numactl --show; true'
	assert_line 'policy: bind'
	assert_line --regexp '^physcpubind: 8 9 10 11 12 13 14 15 24 25 26 27 28 29 30 31 *$'
	assert_line --regexp '^nodebind: 1 *$'
	assert_line --regexp '^membind: 1 *$'
}

@test "numactl's other policies work, and a node that the machine lacks is refused" {
	needs_fuse
	run -0 pmufs run skylake-sp -- numactl --interleave all -C 20 numactl --show
	assert_line --regexp '^interleavemask: 0 1 *$'
	assert_line --regexp '^physcpubind: 20 *$'
	run -0 pmufs run skylake-sp -- numactl --preferred 1 numactl --show
	assert_line 'preferred node: 1'
	run -1 pmufs run skylake-sp -- numactl -m 2 true
}

@test "hwloc binds memory" {
	run -0 pmufs run skylake-sp -- hwloc-bind --membind node:1 -- hwloc-bind --get --membind --nodeset
	assert_output --regexp '^0x00000002 \(bind\)'
}

@test "libnuma finds its memory on the node that it asked for" {
	needs_fuse
	run -0 pmufs run skylake-sp -- python3 -c '
from ctypes import *
numa = CDLL("libnuma.so.1")
numa.numa_alloc_onnode.restype = c_void_p
for wanted in 1, 0:
    memory, node = c_void_p(numa.numa_alloc_onnode(c_size_t(4096), wanted)), c_int(-1)
    memset(memory, 1, 4096)
    print(numa.get_mempolicy(byref(node), None, c_ulong(0), memory, c_ulong(3)), node.value)
print(numa.set_mempolicy(2, byref(c_ulong(4)), c_ulong(64)))'
	assert_output $'0 1\n0 0\n-1'
}

@test "without FUSE, --explain says that the status stays the host's" {
	run -0 without_fuse pmufs run skylake-sp --explain -- taskset -c 3 true
	assert_output --partial "Cpus_allowed and Mems_allowed stay the host's"
}

@test "numactl needs neither FUSE nor root, and leaves no stale status behind" {
	run -0 without_fuse pmufs run skylake-sp -- numactl -N 1 -m 1 sh -c '
		until [ "$(stat -f -c %T /proc/$$/status)" = proc ]; do sleep 0.01; done
		numactl --show; true'
	assert_line --regexp '^membind: 1 *$'
	run -0 without_fuse pmufs run skylake-sp -- taskset -c 8-11 numactl -m 1 numactl -C 9 numactl --show
	assert_line --regexp '^physcpubind: 9 *$'
	need_user_namespaces
	run -0 rootless run skylake-sp -- numactl -N 1 -m 1 true
}

@test "without FUSE, libnuma gets a new status even if pmufs has not yet heard of its last read" {
	cat >twice.py <<-'END'
		import ctypes, os, signal, subprocess, sys, threading

		def ask_as_libnuma():
		    ctypes.CDLL(None).sched_getaffinity(0, 512, ctypes.create_string_buffer(512))

		def print_allowed():
		    with open("/proc/self/status") as status:
		        print(*[line.split()[1] for line in status if line.startswith("Cpus_allowed_list")])

		os.sched_setaffinity(0, {8})
		helper = int(subprocess.check_output(["pgrep", "-P", sys.argv[1], "-x", "pmufs-status"]))
		ask_as_libnuma()
		os.sched_setaffinity(0, {9})
		os.kill(helper, signal.SIGSTOP)
		print_allowed()
		threading.Timer(0.3, os.kill, (helper, signal.SIGCONT)).start()
		ask_as_libnuma()
		print_allowed()
	END
	run -0 without_fuse sh -c 'exec pmufs run skylake-sp -- python3 twice.py $$'
	assert_output $'8\n9'
}
