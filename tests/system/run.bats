#!/usr/bin/env bats
# pmufs run: the machine that a program sees, and the program's life.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.
load helpers
load rootless
load waiting

work=(sh -c 'head -c 5M /dev/zero | sha256sum >/dev/null')

# Prints the count of an event from the output of "perf stat -x,".
count_of() {
	awk -F, -v name="$1" '$3 == name { print $1 }' <<<"$output"
}

@test "perf counts on the eight memory controllers of wire-speed" {
	run -0 pmufs run wire-speed -- perf stat -x, -a --no-merge -e mem_ctlr/partial_cacheline_read_retried/ sleep 0.1
	assert_equal "$(grep -cE '^[1-9][0-9]*,,mem_ctlr_[0-7]/' <<<"$output")" 8
	# An ordinary user may be told that the host bars CPU-wide events.
	assert_equal "$(grep -vc 'the host refuses events' <<<"$output")" 8
}

@test "perf stat shows a believable IPC and miss rate" {
	run -0 pmufs run skylake-sp -- perf stat "${work[@]}"
	assert_line --regexp 'instructions +# +[0-3]\.[0-9]+ +insn per cycle'
	assert_line --regexp 'branch-misses +# +[0-9]\.[0-9]+% of all branches'
}

@test "perf stat shows MiB on two sockets" {
	run -0 pmufs run skylake-sp -- perf stat -x, -a --per-socket -e uncore_imc/cas_count_read/ sleep 0.1
	assert_line --regexp '^S0,[0-9]+,[1-9][0-9.]*,MiB,'
	assert_line --regexp '^S1,[0-9]+,[1-9][0-9.]*,MiB,'
}

@test "a rate multiplies the host's own count" {
	run -0 pmufs run skylake-sp --set 'cpu:count.instructions=3 * page-faults' -- \
		perf stat -x, -e instructions,page-faults "${work[@]}"
	(($(count_of page-faults) > 0))
	assert_equal "$(count_of instructions)" $((3 * $(count_of page-faults)))
}

@test "a rate on an event that the host lacks follows a clock, and says so" {
	run -0 pmufs run skylake-sp --set 'cpu:count.instructions=2 * absent/event=1/' -- \
		perf stat -x, -e instructions "${work[@]}"
	assert_line --partial "the host has no PMU 'absent'"
	(($(count_of instructions) > 0))
}

@test "lscpu and numactl show the profile, with FUSE or without" {
	for option in '' --no-fuse --cache --tree-only; do
		run -0 pmufs run skylake-sp $option -- sh -c 'lscpu; numactl -H'
		# Arm's lscpu calls a package a cluster.
		assert_line --regexp '^(Socket|Cluster)\(s\): +2$'
		assert_line --regexp '^Vendor ID: +GenuineIntel$'
		assert_line 'available: 2 nodes (0-1)'
	done
}

@test "the rest of /sys stays the host's, and its PMUs go" {
	run -0 pmufs run wire-speed -- cat /sys/class/net/lo/mtu
	assert_output "$(cat /sys/class/net/lo/mtu)"
	echo '[machine]' >bare.ini
	run -0 pmufs run bare.ini -- sh -c 'ls /sys/bus/event_source/devices; ls -d /sys/devices/*/type'
	assert_output "$(printf '%s\n' breakpoint software tracepoint /sys/devices/{breakpoint,software,tracepoint}/type)"
}

@test "a profile adds to /sys, but replaces only what is a machine's" {
	cat >stranger.ini <<-'END'
		[sys]
		class/hwmon/hwmon7/name = coretemp
		devices/virtual/net/lo/mtu = 1
		kernel/uevent_seqnum = 1
	END
	run -0 --separate-stderr pmufs run stranger.ini -- cat /sys/class/hwmon/hwmon7/name /sys/class/net/lo/mtu
	assert_output "coretemp"$'\n'"$(cat /sys/class/net/lo/mtu)"
	assert_regex "$stderr" "/sys/devices/virtual/net/lo/mtu stays the host's"
	assert_regex "$stderr" "/sys/kernel stays the host's"
}

@test "perf's own test of parsing sysfs events passes" {
	run pmufs run skylake-sp -- perf test 6
	assert_line --regexp 'Parsing of all PMU events from sysfs +: Ok'
	assert_line --regexp 'Parsing of given PMU events from sysfs +: Ok'
}

@test "the CPU's identity is set, unless the user has" {
	run -0 pmufs run skylake-sp -- sh -c 'echo $PERF_CPUID $HWLOC_ALLOW'
	assert_output 'GenuineIntel-6-55-4 all'
	PERF_CPUID=mine run -0 pmufs run skylake-sp -- printenv PERF_CPUID
	assert_output mine
}

@test "hotplug and the sysctls take effect, and none reaches the host" {
	before=$(cat /proc/sys/kernel/perf_event_paranoid /sys/devices/system/cpu/online)
	run -0 pmufs run skylake-sp --unprivileged --explain -- sh -c '
		echo 0 >/sys/devices/system/cpu/cpu0/online
		nproc; grep -c ^processor /proc/cpuinfo; grep -c "^cpu[0-9]" /proc/stat
		cat /sys/devices/uncore_imc_0/cpumask
		perf stat -a -e cycles true 2>/dev/null || echo refused
		echo -1 >/proc/sys/kernel/perf_event_paranoid
		perf stat -a -e cycles true 2>/dev/null && echo allowed'
	assert_equal "$(grep -v ^pmufs <<<"$output" | xargs)" '31 31 31 1,8 refused allowed'
	assert_line --partial 'EACCES: perf_event_paranoid is 2'
	assert_equal "$(cat /proc/sys/kernel/perf_event_paranoid /sys/devices/system/cpu/online)" "$before"
}

@test "it counts rootless, per task and CPU-wide" {
	need_user_namespaces
	run -0 rootless run skylake-sp -- perf stat -x, -e cycles,instructions "${work[@]}"
	(($(count_of instructions) > 0))
	run -0 rootless run skylake-sp -- perf stat -x, -a -e '{cycles,instructions},uncore_imc_0/cas_count_read/' sleep 0.1
	(($(count_of instructions) > 0))
	assert_line --regexp '^[1-9][0-9.]*,MiB,'
	if (($(cat /proc/sys/kernel/perf_event_paranoid) > 0)); then
		assert_equal "$(grep -c 'the host refuses events' <<<"$output")" 1
	fi
}

@test "it counts rootless where all may open /dev/fuse, as on most distributions" {
	need_user_namespaces
	local user=(env)
	if [ "$(id -u)" = 0 ]; then
		# The host's /dev/fuse may be root's alone, so a namespace gets one of its own.
		mkdir dev
		user=(unshare --mount bash -ec 'mount -t tmpfs tmpfs dev; mknod -m 666 dev/fuse c 10 229
			mount --bind dev/fuse /dev/fuse; exec "$@"' -)
	fi
	export -f rootless
	run -0 "${user[@]}" bash -c 'rootless "$@"' - run skylake-sp -- \
		perf stat -x, -e cycles,instructions "${work[@]}"
	(($(count_of instructions) > 0))
	refute_output --partial /dev/fuse
}

@test "it samples rootless, on more CPUs than the host has buffers for" {
	need_user_namespaces
	(($(cat /proc/sys/kernel/perf_event_paranoid) <= 2)) || skip 'the kernel lacks events for unprivileged users'
	run -0 rootless run skylake-sp -- perf record -o perf.data -e cycles:u "${work[@]}"
	assert_output --regexp '\([1-9][0-9]* samples\)'
	refute_output --partial 'wall clock'
}

@test "the trace has a JSON line for each open, and the reason for a refusal" {
	run pmufs run skylake-sp --trace 'my "trace"' --explain -- \
		perf stat -e cpu/event=0xc0/u,uncore_imc_0/cas_count_read/ true
	assert_line 'pmufs: EINVAL: uncore_imc_0 counts per CPU, not per task'
	run -0 jq -c '[.pmu, .event, .name, .attr.config, .attr.exclude_kernel, .cpu, .result, .why]' 'my "trace"'
	assert_line '["cpu","cpu/event=0xc0/","instructions","0xc0",1,-1,"ok",null]'
	assert_line --partial '"cas_count_read","0x304",null,-1,"EINVAL","uncore_imc_0 counts per CPU, not per task"]'
}

@test "the exit status is the program's, or as env has it" {
	run -7 pmufs run no-pmu -- sh -c 'exit 7'
	run -127 pmufs run no-pmu -- ./absent
	run -126 pmufs run no-pmu -- /
	run -125 pmufs run absent -- true
	run -125 pmufs run no-pmu
	run -0 python3 -c 'import subprocess; print(subprocess.call(["pmufs", "run", "no-pmu", "--", "sh", "-c", "kill -USR1 $$"]))'
	assert_output -- "-$(kill -l USR1)"
}

@test "a signal reaches the program" {
	pmufs run no-pmu -- sh -c 'trap "exit 9" USR2; touch ready; while :; do sleep 0.05; done' 3>&- &
	wait_until test -e ready
	kill -USR2 $!
	wait $! || status=$?
	assert_equal "$status" 9
}

@test "a descendant is served after the program has gone" {
	pmufs run skylake-sp -- sh -c '(sleep 0.3; perf stat -x, -o late -e cycles true) &'
	assert_regex "$(tail -n 1 late)" '^[1-9][0-9]*,,cycles'
}

@test "no descendant outlives a pmufs that is ended or killed" {
	for signal in TERM KILL; do
		rm -f pid
		pmufs run no-pmu -- sh -c 'setsid sleep 300 & echo $! >pid; wait' 3>&- &
		wait_until test -s pid
		kill -$signal $!
		wait_until is_gone "$(cat pid)"
		wait $! || true
	done
}

@test "Ctrl-C is the program's to handle, and reaches it once" {
	run -0 python3 - <<-'END'
		import os, pty
		program = "trap 'echo caught' INT; echo ready; sleep 30; sleep 0.3; exit 4"
		pid, terminal = pty.fork()
		if pid == 0:
		    os.execvp("pmufs", ["pmufs", "run", "no-pmu", "--", "sh", "-c", program])
		screen = os.fdopen(terminal, "rb", 0)
		screen.readline()
		__import__("time").sleep(0.5)
		os.write(terminal, b"\x03")
		print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), screen.read(999).count(b"caught"))
	END
	assert_output '4 1'
}

@test "a run inside a run names the cause, and --tree-only works there" {
	run -125 pmufs run no-pmu -- pmufs run skylake-sp -- true
	assert_output --partial --tree-only
	run -0 pmufs run no-pmu -- pmufs run skylake-sp --tree-only -- cat /sys/devices/cpu/type
	assert_output 4
}

@test "a task that is gone before it is read was still on its own kind of core" {
	for _ in 1 2 3 4 5; do
		run -0 pmufs run alder-lake -- taskset -c 16 perf stat -x, -e cpu_core/cycles/,cpu_atom/cycles/ true
		assert_line --regexp '^<not counted>,,cpu_core'
		assert_line --regexp '^[1-9][0-9]*,,cpu_atom'
	done
}

@test "a profile can't replace the network card or disk below a PCI device" {
	# The host's devices are staged in a namespace of the test's own.
	cat >stranger.ini <<-'END'
		[sys]
		devices/pci0000:00/0000:00:03.0/vendor = 0x8086
		devices/pci0000:00/0000:00:03.0/net/eth0/mtu = 1
		devices/pci0000:00/0000:00:03.0/block = gone
	END
	run -0 --separate-stderr unshare -Urm sh -ec '
		mount -t tmpfs tmpfs /sys/devices
		card=/sys/devices/pci0000:00/0000:00:03.0
		mkdir -p $card/net/eth0 $card/block
		echo 1500 | tee $card/net/eth0/mtu $card/vendor >$card/block/size
		pmufs run stranger.ini --tree-only -- cat $card/vendor $card/net/eth0/mtu $card/block/size'
	assert_output $'0x8086\n1500\n1500'
}

@test "a uprobe passes to the host, with the file that the program names" {
	[ -e /sys/bus/event_source/devices/uprobe ] || skip 'the kernel lacks CONFIG_UPROBE_EVENTS'
	[ "$(id -u)" = 0 ] || skip 'the kernel lacks uprobes for users without CAP_PERFMON'
	run -0 pmufs run skylake-sp -- bpftrace -e 'BEGIN { printf("probed\n"); exit(); }'
	assert_line probed
}

@test "a thread's samples arrive on one kind of core only" {
	pmufs run alder-lake -- taskset -c 16 perf record -q -o perf.data --per-thread -e cpu_core/cycles/,cpu_atom/cycles/ probe 'spin 100'
	run -0 perf script -i perf.data -F event
	assert_line --partial cpu_atom/cycles/
	refute_line --partial cpu_core/cycles/
}
