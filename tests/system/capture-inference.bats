#!/usr/bin/env bats
# What capture concludes from a report that says little, with and without a base.
# shellcheck disable=SC2016 # The prompts are text.
load helpers
load pasting

@test "a PMU called cpu is the core PMU" {
	printf '%s\n' "\$ ls -l $BUS" 'total 0' 'lrwxrwxrwx 1 root root 0 Jan  1 00:00 cpu -> ../../../devices/cpu' | capture
	assert_file "$BUS"/cpu/type 4
	[[ ! -e root$BUS/cpu/cpumask ]]
	counts cycles
}

@test "cpu_core has type 4, and cpu_atom the CPUs that are left" {
	printf '%s\n' '$ cat /sys/devices/cpu_core/cpus' 0-3 "\$ cat $CPUS/online" 0-11 | capture
	assert_file "$BUS"/cpu_core/type 4
	assert_file "$BUS"/cpu_atom/cpus 4-11
}

@test "an Arm core PMU counts cycles, though its events were not shown" {
	printf '%s\n' "$BUS/armv8_pmuv3_0/"{cpus:0-3,format/event:config:0-15} | capture
	counts cycles
}

@test "the ids in cpuinfo give the topology" {
	for cpu in 0 1 2 3; do
		stanza $cpu GenuineIntel 6 173 $((cpu % 2)) 0 2 1
	done | capture
	assert_file "$CPUS"/cpu1/topology/physical_package_id 1
	assert_file "$CPUS"/cpu0/topology/thread_siblings_list 0,2
}

@test "one stanza implies the other CPUs" {
	stanza 0 AuthenticAMD 25 17 0 0 8 4 | capture
	assert_file "$CPUS"/cpu1/topology/thread_siblings_list 1,5
	assert_equal "$(grep -c '^processor' root/proc/cpuinfo)" 8
	stanza 15 AuthenticAMD 25 17 1 3 8 4 | capture
	assert_file "$CPUS"/cpu15/topology/core_siblings_list 4-7,12-15
}

@test "the cpuinfo that is made for an x86-64 header has the flag lm" {
	printf '# %s\n' 'arch : x86_64' 'nrcpus avail : 2' 'cpuid : AuthenticAMD,23,113,0' | capture
	grep -w lm root/proc/cpuinfo
}

@test "a bare lscpu of a Zen 5 is a machine on which perf counts and samples" {
	x86_summary AuthenticAMD 26 2 8 2 4 1 | capture
	assert_file "$BUS"/cpu/format/event config:0-7,32-35
	assert_note 'inferred from the CPU: the PMUs: cpu'
	counts cycles,instructions,branch-misses,L1-dcache-load-misses
	pmufs run it.ini -- perf record -e cycles:p -a -o perf.data true
}

@test "a hybrid's lscpu tells its P-cores from its E-cores" {
	x86_summary GenuineIntel 6 151 24 2 16 1 | capture
	assert_file "$BUS"/cpu_core/cpus 0-15
	assert_file "$BUS"/cpu_atom/cpus 16-23
	{
		x86_summary GenuineIntel 6 198 24 1 24 1
		echo 'L2: 40 MiB (12 instances)'
	} | capture
	assert_file "$BUS"/cpu_core/cpus 0-7
}

@test "each kind of Arm core gets its id and its PMU" {
	printf '%s\n' 'CPU(s): 6' 'Vendor ID: ARM' 'Model name: Cortex-A55' 'Core(s) per socket: 4' \
		'Model name: Cortex-A76' 'Core(s) per socket: 2' 'Stepping: r4p0' | capture
	assert_file "$BUS"/armv8_pmuv3_1/cpus 4-5
	assert_equal "$(grep -c 0xd0b root/proc/cpuinfo)" 2
}

@test "a guest with no PMU in its flags gets none" {
	{
		x86_summary GenuineIntel 6 85 2 2 1 1
		echo 'Flags: fpu lm hypervisor'
	} | capture
	assert_pmus
}

@test "the files are those of the kernel that the report names" {
	for release in 6.1.0 7.3.1; do
		{
			x86_summary AuthenticAMD 25 17 2 2 1 1
			echo "Linux box $release #1 SMP"
		} | capture
		find root"$BUS"/ibs_op/format -name swfilt >"$release"
	done
	[[ ! -s 6.1.0 && -s 7.3.1 ]]
}

@test "a kernel that is older than the CPU gives it the generic core PMU, unless it is Red Hat's" {
	x86_summary GenuineIntel 6 170 22 2 16 1 >meteor-lake
	echo 'Kernel: 6.1.0-18-amd64' | cat meteor-lake - | capture
	assert_pmus cpu
	assert_file "$BUS"/cpu/caps/pmu_name generic_arch_v5+
	for release in 6.8.0-45-generic 5.14.0-427.el9.x86_64; do
		echo "Kernel: $release" | cat meteor-lake - | capture
		assert_pmus cpu_atom cpu_core
	done
}

@test "a tree that names no kernel gets the one whose drivers have its files" {
	printf 'Linux box 7.3.0 #1\n%s\n' "$(x86_summary AuthenticAMD 25 17 2 2 1 1)" | capture
	rm -f root/proc/sys/kernel/osrelease
	run -0 pmufs capture root
	assert_line 'kernel = 7.3'
}

@test "the report's core PMUs replace the base's, and take their files" {
	printf '%s\n' "$BUS/"{armv8_pmuv3_0/cpus:0-3,armv8_pmuv3_1/cpus:4-5} | capture --base rk3399
	assert_pmus armv8_pmuv3_0 armv8_pmuv3_1 kprobe uprobe
	[[ -e root$BUS/armv8_pmuv3_1/events/inst_spec ]]
}

@test "with a base, every CPU has just one core PMU" {
	echo "$BUS"/armv8_pmuv3_0/cpus:0-3 | capture --base rk3399
	assert_equal "$(cat root"$BUS"/*/cpus | sort | xargs)" '0-3 4-5'
	printf '%s\n' "$BUS/"{cpu_core/cpus:0-3,cpu_atom/cpus:4-11} | capture --base alder-lake
	assert_file "$CPUS"/online 0-11
	printf '%s\n' "$BUS/"{cpu_core/cpus:0-3,cpu_atom/cpus:4-11} | capture --base skylake-sp
	[[ ! -e root$BUS/cpu ]]
	echo "$BUS"/cpu/type:4 | capture --base alder-lake
	[[ ! -e root$BUS/cpu_core && ! -e root$BUS/cpu_atom ]]
}

@test "a boot line that says there is no core PMU wins over the base" {
	echo '[    0.1] Performance Events: unsupported p6 CPU model 170 no PMU driver, software events only.' |
		capture --base skylake-sp
	[[ ! -e root$BUS/cpu ]]
	grep -x $'model\t\t: 170' root/proc/cpuinfo
}

@test "a base with another CPU gives neither its id nor its name in libpfm" {
	stanza 0 AuthenticAMD 26 68 | capture --base zen4
	run -1 grep '^libpfm' it.ini
	assert_note libpfm
	[[ -e root$BUS/amd_l3 ]]
	echo "$BUS"/cpu/caps/pmu_name:icelake | capture --base skylake-sp
	run -1 grep -E '^(libpfm|cpuid)' it.ini
	stanza 0 AuthenticAMD 25 17 | capture --base zen4
	grep '^libpfm' it.ini
}

@test "a core PMU's name alone brings the fields that it has on every model" {
	echo "$BUS"/cpu_core/cpus:0-3 | capture
	assert_file "$BUS"/cpu_core/events/slots event=0x00,umask=0x4
	assert_file "$BUS"/cpu_atom/format/umask config:8-15
	echo 'breakpoint  cpu  msr  software  tracepoint' | capture
	assert_file "$BUS"/cpu/format/cmask config:24-31
}

@test "a CPU's name without its numbers gives a core PMU, which is said to be a guess" {
	echo 'model name : Intel(R) Xeon(R) Example' | capture
	assert_file "$BUS"/cpu/events/cpu-cycles event=0x3c
	assert_note 'its family and model numbers would tell'
	echo 'model name : Intel(R) Xeon(R) Example' | capture --base skylake-sp
	assert_note "guessed: the CPU is the base's model, in libpfm too"
}

@test "Apple's cores get Apple's PMUs, with the small cores first" {
	printf 'processor : %s\nCPU implementer : 0x61\nCPU part : %s\n' 0 0x022 1 0x022 2 0x023 | capture
	assert_pmus apple_firestorm_pmu apple_icestorm_pmu
	assert_file "$BUS"/apple_icestorm_pmu/cpus 0-1
}

@test "two machines in one text are not mixed" {
	{
		arm_stanza 0 0xd0c
		x86_summary GenuineIntel 6 85 64 2 16 2
	} | capture
	assert_note 'another source names a different one'
	run -1 grep -i intel root/proc/cpuinfo
}

@test "an error that names a missing PMU keeps it out, whatever the CPU or the base has" {
	{
		stanza 0 AuthenticAMD 25 17
		echo "cat: $BUS/cpu/type: No such file or directory"
	} | capture
	[[ -e root$BUS/ibs_op && ! -e root$BUS/cpu ]]
	echo "ls: cannot access '/sys/devices/amd_*': No such file or directory" | capture --base zen4
	[[ -e root$BUS/cpu && ! -e root$BUS/amd_l3 ]]
}

@test "the types of all PMUs are a whole list of them" {
	printf '%s\n' "\$ grep . $BUS/*/type" "$BUS/"{breakpoint/type:5,software/type:1,tracepoint/type:2} |
		capture --base zen4
	assert_pmus
}

@test "the CPUs below those of a second core PMU get a first one" {
	echo "$BUS"/armv8_pmuv3_1/cpus:4-7 >report
	capture <report
	assert_file "$BUS"/armv8_pmuv3_0/cpus 0-3
	capture --base neoverse-n1 <report
	assert_file "$BUS"/armv8_pmuv3_0/cpus 0-3
}

@test "other signs that there is no core PMU win over the base too" {
	echo 'hw perfevents: no PMU device registered' | capture --base rk3399
	assert_pmus kprobe uprobe
	printf '%s\n' 'CPU family: 6' 'Model: 85' 'Vendor ID: GenuineIntel' 'Flags: lm hypervisor' |
		capture --base skylake-sp
	[[ ! -e root$BUS/cpu ]]
	echo 'Performance Events: Fam15h core perfctr, AMD PMU driver.' | capture --base zen4
	run -1 grep -E '^(libpfm|cpuid)' it.ini
}

@test "a base of another vendor gives none of its hardware" {
	arm_stanza 0 0xd0c | capture --base skylake-sp
	assert_pmus armv8_pmuv3_0 kprobe uprobe
}
