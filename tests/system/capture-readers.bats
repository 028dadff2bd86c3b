#!/usr/bin/env bats
# The forms in which reporters paste what their machines print.
# shellcheck disable=SC2016,SC2154 # The prompts are text; run sets $stderr.
load helpers
load pasting

@test "lscpu gives the CPU's id, its sockets and its nodes" {
	{
		x86_summary AuthenticAMD 26 2 16 2 4 2
		printf '%s\n' NUMA: '  NUMA node0 CPU(s): 0-3,8-11' '  NUMA node1 CPU(s): 4-7,12-15'
	} | capture
	assert_file "$CPUS"/online 0-15
	assert_file "$CPUS"/cpu4/topology/core_siblings_list 4-7,12-15
	assert_file "$CPUS"/cpu4/topology/thread_siblings_list 4,12
	assert_file "$NODES"/node1/cpulist 4-7,12-15
	grep -x $'cpu family\t: 26' root/proc/cpuinfo
}

@test "lscpu's nodes tell how its CPUs are numbered" {
	{
		x86_summary GenuineIntel 6 85 8 2 2 2
		printf '%s\n' 'NUMA node0 CPU(s): 0,2,4,6' 'NUMA node1 CPU(s): 1,3,5,7'
	} | capture
	assert_file "$CPUS"/cpu1/topology/core_siblings_list 1,3,5,7
	{
		x86_summary GenuineIntel 6 85 8 2 2 2
		printf '%s\n' 'NUMA node0 CPU(s): 0-3' 'NUMA node1 CPU(s): 4-7'
	} | capture
	assert_file "$CPUS"/cpu4/topology/thread_siblings_list 4-5
}

@test "a part of lscpu is read, beside other output" {
	printf '%s\n' '$ lscpu' 'CPU(s): 2' 'On-line CPU(s) list: 0,1' \
		'$ cat /proc/sys/kernel/perf_event_paranoid' 0 | capture
	assert_file "$CPUS"/online 0-1
	assert_file /proc/sys/kernel/perf_event_paranoid 0
	assert_note 'read lines 2-3 as lscpu, 5 as files'
}

@test "an old lscpu gives the size of each cache, and a new one their sum" {
	for cache in 'L2 cache: 512K' 'L2 cache: 2 MiB' 'L2: 2 MiB (4 instances)'; do
		printf '%s\n' 'CPU(s): 8' 'Thread(s) per core: 2' "$cache" | capture
		assert_file "$CPUS"/cpu7/cache/index0/size 512K
	done
}

@test "of two machines' lscpu, the later is taken whole" {
	{
		x86_summary GenuineIntel 6 85 8 2 2 2
		echo 'It works on this one:'
		x86_summary AuthenticAMD 25 17 2 1 2 1
	} | capture
	assert_file "$CPUS"/online 0-1
	assert_note 'lscpu is given twice'
	grep -x 'cpuid = AuthenticAMD-25-11-0' it.ini
}

@test "lscpu -e gives cores of unequal size, and offline CPUs" {
	capture <<-'END'
		CPU NODE SOCKET CORE L1d:L1i:L2:L3 ONLINE
		  0    0      0    0 0:0:0:0          yes
		  1    0      0    0 0:0:0:0          yes
		  2    0      0    1 4:4:1:0          yes
		  3    0      0    2 5:5:1:0          yes
		  4    -      -    - -                 no
	END
	assert_file "$CPUS"/cpu0/topology/thread_siblings_list 0-1
	assert_file "$CPUS"/cpu3/cache/index2/shared_cpu_list 2-3
	assert_file "$CPUS"/online 0-3
	assert_file "$CPUS"/present 0-4
}

@test "numactl -H gives nodes, their memory and their distances" {
	printf '%s\n' 'available: 3 nodes (0-1,8)' 'node 0 cpus: 0 1' 'node 1 cpus: 2' 3 'node 8 cpus:' \
		'node 8 size: 1024 MB' 'node distances:' 'node   0   1   8' '  0:  10  32  80' \
		'  1:  32  10  80' '  8:  80  80  10' | capture
	assert_file "$NODES"/node1/cpulist 2-3
	assert_file "$NODES"/node1/distance '32 10 80'
	grep 'MemTotal: *1048576 kB' root"$NODES"/node8/meminfo
}

@test "cpuinfo needs no command above it" {
	{
		printf 'The first entry of my cpuinfo:\n```\n'
		stanza 0 GenuineIntel 6 173 0 0 1 1
		printf '```\nNote: that is all\n'
	} | capture
	grep 'Example CPU' root/proc/cpuinfo
	run -1 grep Note root/proc/cpuinfo
}

@test "an elision ends no cpuinfo, and the CPUs in it take after the one before" {
	for dots in ... '[...]' … '<snip>'; do
		{
			arm_stanza 0 0xd05
			echo "$dots"
			arm_stanza 2 0xd0b
			printf '%s\n' "$dots" "\$ cat $BUS/armv8_pmuv3_1/cpus" 2-3
		} | capture
		assert_equal "$(grep -o '0xd0.' root/proc/cpuinfo | xargs)" '0xd05 0xd05 0xd0b 0xd0b'
	done
}

@test "ls of the bus names all of the PMUs, with or without its command" {
	printf '%s\n' 'arm_spe_0      armv8_pmuv3_1  software' 'armv8_pmuv3_0  breakpoint     tracepoint' >names
	capture <names
	assert_pmus arm_spe_0 armv8_pmuv3_0 armv8_pmuv3_1
	printf '%s\n' "\$ ls $BUS/" "$(<names)" 'That is what I get.' | capture --base neoverse-n1
	assert_pmus arm_spe_0 armv8_pmuv3_0 armv8_pmuv3_1
}

@test "ls of /sys/devices names PMUs among other things" {
	printf '%s\n' '$ ls /sys/devices' 'breakpoint  cpu  LNXSYSTM:00  msr  pci0000:00  platform  software' \
		'system  tracepoint  virtual' | capture
	assert_pmus cpu msr
}

@test "a filtered ls adds to the base's PMUs" {
	printf '%s\n' '$ ls -l /sys/devices/ | grep amd_' 'drwxr-xr-x. 4 root root 0 Jan  1 00:00 amd_umc_1' |
		capture --base zen4
	[[ -d root$BUS/amd_umc_1 && -d root$BUS/cpu ]]
}

@test "events that are only named get invented codes, and it is said" {
	printf '%s\n' "# ls $BUS/*/events" "$BUS/armv8_pmuv3_0/events:" 'cpu_cycles  inst_retired' '' \
		"$BUS/box/events:" 'bus_cycles  cycles' | capture
	assert_file "$BUS"/armv8_pmuv3_0/events/cpu_cycles event=0x0011
	[[ ! -e root$BUS/armv8_pmuv3_0/events/l1d_cache ]]
	assert_note 'invented: the codes of events that are not shown, in: box'
	pmufs encode it.ini box/cycles/
}

@test "tree is read in both of its alphabets" {
	printf '%s\n' "\$ tree $BUS/box/" "$BUS/box/" '├── events' '│   └── ticks' '└── format' \
		'    ├── event' '    └── port' '' '2 directories, 3 files' >drawn
	for script in '' 's/├──/|--/; s/└──/`--/; s/│/|/'; do
		sed "$script" drawn | capture
		assert_equal "$(cd root"$BUS"/box && echo events/* format/*)" 'events/ticks format/event format/port'
	done
}

@test "cat of a glob is paired with the ls above it, if they agree" {
	printf '%s\n' "\$ ls $BUS/box/format/" 'event  tile' "\$ cat $BUS/box/format/*" config:0-11 >start
	echo config:56-59 | cat start - | capture
	assert_file "$BUS"/box/format/tile config:56-59
	capture <start
	assert_note 'it does not say which value is whose'
}

@test "ls fills its columns downwards, and a glob follows that order" {
	printf '%s\n' "\$ cd $BUS/box/format" '$ ls' 'a_0  c_2' 'b_1' '$ cat *' config:0 config:1 config:2 | capture
	assert_file "$BUS"/box/format/c_2 config:2
}

@test "cat of braces pairs each file with its line, and skips one that is missing" {
	printf '%s\n' "\$ cat /sys/devices/box/{type,absent,format/{a,b}}" 9 \
		'cat: /sys/devices/box/absent: No such file or directory' config:0 config:1 | capture
	assert_file "$BUS"/box/type 9
	assert_file "$BUS"/box/format/b config:1
}

@test "a path and its value are read as find and shell loops print them" {
	file=/sys/devices/box/format/umask
	for form in '%s\n%s\n' '%s:\n%s\n' '== %s ==\n%s\n' '%s %s\n' '%s = %s\n' '%s:1:%s\n'; do
		# shellcheck disable=SC2059 # The form is the format.
		printf "$form" $file config:8-15 | capture
		assert_file $file config:8-15
	done
}

@test "line numbers are no values" {
	for output in $'cat -n FILE\n     1\t9' $'cat -n FILE\n     1  9' $'grep -n . FILE\n1:9' $'cat FILE | nl\n 1 9'; do
		echo "\$ ${output/FILE/$BUS/box/type}" | capture
		assert_file "$BUS"/box/type 9
	done
}

@test "prose is no value" {
	for after in '\nThanks!' 'Thanks' '\n2 of my machines fail' 'and tell me what it prints'; do
		printf "\$ cat %s\n4\n\nPlease run this again:\n\n    \$ cat %s\n$after\n" "$BUS"/cpu/type{,} | capture
		assert_file "$BUS"/cpu/type 4
	done
}

@test "prompts, time stamps and Markdown change nothing" {
	printf '%s\n' '$ cat /sys/devices/cpu_core/cpus' 0-3 '$ cat /sys/devices/cpu_atom/cpus' 4-11 >plain
	pmufs capture plain -o plain.ini
	for script in 's/^\$/❯/' 's/^\$/➜  src git:(main) ✗/' 's/^\$/└─$/' 's/^\$/+/' 's/^\$/(venv) me@host ~ %/' \
		's/^/2026-01-31T12:00:00.1234567Z /' 's/^/[12:00:00] /' 's/^/#12 0.345 /' \
		's/^\$ \(.*\)/The output of `\1`:/; s/^[0-9].*/```\n&\n```/' '1s/^/```/; $s/$/```/' \
		'1s/^/<pre>/; s/_/\\_/; $s|$|</pre>|' 's/$/\n/'; do
		echo "$script"
		sed "$script" plain | pmufs capture - | cmp - plain.ini
	done
}

@test "a fence may share its line with a file" {
	printf '```%s/type:14\n%s/format/event:config:0-7```\n' "$BUS"/box{,} | capture
	assert_file "$BUS"/box/type 14
	assert_file "$BUS"/box/format/event config:0-7
}

@test "sysctl and perf's error give the settings, but perf's advice does not" {
	printf '%s\n' '$ sysctl kernel.perf_event_paranoid kernel.nmi_watchdog' \
		'kernel.perf_event_paranoid = 4' 'kernel.nmi_watchdog = 1' | capture
	assert_file /proc/sys/kernel/perf_event_paranoid 4
	assert_file /proc/sys/kernel/nmi_watchdog 1
	printf '%s\n' 'The current value is 3:' '' 'To make this permanent, edit /etc/sysctl.conf:' '' \
		'kernel.perf_event_paranoid = -1' | capture
	assert_file /proc/sys/kernel/perf_event_paranoid 3
}

@test "the kernel's version is read wherever it is named, and the host's name is not kept" {
	for line in 'Linux 5.4-box 6.14.0-1-amd64 #1 SMP x86_64 GNU/Linux' $'$ uname -r\n6.14.0-1-amd64' \
		'[    0.000000] Linux version 6.14.0 (me@box) (gcc 14.2.0)' '- **Kernel:** 6.14.2' \
		'kernel.osrelease = 6.14.0-1-amd64'; do
		capture <<<"$line"
		grep -x 'kernel = 6.12' it.ini
		run -1 grep box it.ini
	done
}

@test "Arm's boot line gives the core PMU and its counters" {
	for count in 3 '3 (0,80000003)'; do
		echo "[    1.0] hw perfevents: enabled with armv8_cortex_a76 PMU driver, $count counters available" | capture
		assert_pmus armv8_cortex_a76
		counts '{r8,r10}'
		run ! counts '{r8,r10,r12}'
	done
}

@test "x86's boot lines give the driver and the counters" {
	printf 'Jan 31 12:00:00 box kernel: %s\n' \
		'Performance Events: PEBS fmt3+, Skylake events, 32-deep LBR, full-width counters, Intel PMU driver.' \
		'... version:                4' '... generic registers:      2' '... fixed-purpose events:   3' | capture
	assert_file "$BUS"/cpu/caps/pmu_name skylake
	counts '{r01d1,r02d1,L1-dcache-loads}' && fail 'three events fit two counters'
	counts '{r01d1,L1-dcache-loads,cycles}'
}

@test "the boot lines of AMD, RISC-V, POWER and IBM Z give a core PMU that counts" {
	for line in 'Performance Events: Fam17h+ core perfctr, AMD PMU driver.' \
		'riscv-pmu-sbi: 16 firmware and 4 hardware counters' \
		'POWER9 performance monitor hardware support registered' \
		'cpum_cf: CPU[0] Counter data was lost'; do
		capture <<<"[    0.1] $line"
		counts cycles,instructions
		run -1 grep invented notes
	done
}

@test "perf list gives PMUs and the names of their events" {
	printf '%s\n' '$ perf list pmu' '  cpu-cycles OR cpu/cpu-cycles/      [Kernel PMU event]' \
		'  msr/tsc/                           [Kernel PMU event]' '  box/a_long_name,core=?/' \
		'       [Kernel PMU event]' | capture
	assert_pmus box cpu msr
	[[ -e root$BUS/msr/events/tsc ]]
	pmufs encode it.ini box/a_long_name,core=1/
}

@test "a ttar archive is read like any other, and one that was cut is refused" {
	printf '%s\n' '# Archive created by ttar' 'Directory: sys/devices/system/cpu' 'Mode: 755' \
		'Path: sys/devices/system/cpu/online' 'Lines: 1' 0-5 'Mode: 444' \
		'Path: sys/bus/event_source/devices/box' 'SymlinkTo: ../../../devices/box' \
		'Path: sys/devices/box/type' 'Lines: 1' 9 'Path: sys/devices/box/odd' 'Lines: 2' aNULLBYTEb cEOF >sys.ttar
	capture <sys.ttar
	assert_file "$CPUS"/online 0-5
	cmp root"$BUS"/box/odd <(printf 'a\0b\nc')
	head -n -1 sys.ttar >cut.ttar
	run -2 pmufs capture cut.ttar
	assert_output --partial 'cut.ttar:13: the ttar archive is truncated'
}

@test "the notes name the lines that were not read, and the profile does not" {
	printf '%s\n' 'Hello all,' '' '$ free -h' 'Mem: 15Gi' "\$ cat $BUS/box/type" 9 | capture
	assert_note 'standard input: read line 6 as files'
	assert_note 'did not read line 1 ("Hello all,"), 4 (the output of free)'
	run -1 grep Hello it.ini
}

@test "nothing usable says what was seen, and what to ask for" {
	printf '%s\n' '$ perf stat true' '<not supported> cycles' >report
	run -2 pmufs capture report
	assert_output --regexp "^report: nothing usable: .*line 2 \(the output of perf\).* ask for .*lscpu"
}

@test "one useful line is found in a long log" {
	{
		yes '2026-01-31T12:00:00Z [ 42%] Building C object src/thing.c.o: ok' | head -n 50000
		echo "$BUS/box/type:9"
	} | capture
	assert_file "$BUS"/box/type 9
	assert_note 'read line 50001 as files'
}
