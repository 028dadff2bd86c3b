#!/usr/bin/env bats
# Capturing the answers of CPUID.
load helpers
load pasting

need_x86() {
	[ "$(uname -m)" = x86_64 ] || skip "the host has no CPUID instruction"
}

# leaf LEAF SUBLEAF EAX EBX ECX EDX: a line of "cpuid -r".
leaf() {
	printf '   0x%08x 0x%02x: eax=0x%08x ebx=0x%08x ecx=0x%08x edx=0x%08x\n' "$@"
}

# cpu APIC-ID: a Skylake-SP with two threads on a core, two cores and an L3 on a socket, and four
# general counters. Its TSC has 2.3 GHz. The fields are as Intel's manual has them.
cpu() {
	leaf 0 0 0x16 0x756e6547 0x6c65746e 0x49656e69
	leaf 1 0 0x50654 $(($1 << 24 | 0x400800)) 0x7ffefbff 0xbfebfbff
	leaf 3 0 0 0 0x12345678 0x9abcdef0
	leaf 4 0 0x7c004121 0x1c0003f 0x3f 0
	leaf 4 1 0x7c0fc163 0x280003f 0x8fff 4
	leaf 0xa 0 0x7300404 0 0 0x603
	leaf 0xb 0 1 2 0x100 "$1"
	leaf 0xb 1 6 4 0x201 "$1"
	leaf 0xd 0 0x2ff 0xa88 0xa88 0
	leaf 0x15 0 2 184 25000000 0
	leaf 0x16 0 2300 3700 100 0
	leaf 0x80000000 0 0x80000008 0 0 0
	leaf 0x80000002 0 0x6d617845 0x20656c70 0x555043 0
}

all_cpus() {
	local number=0 id
	for id in 0 2 64 66 1 3 65 67; do
		echo "CPU $((number++)):"
		cpu "$id"
	done
}

@test "cpuid -r alone gives the CPU, its topology, caches, counters and TSC" {
	all_cpus | capture
	assert_file "$CPUS/online" 0-7
	assert_file "$CPUS/cpu2/topology/physical_package_id" 1
	assert_file "$CPUS/cpu3/topology/thread_siblings_list" 3,7
	assert_file "$CPUS/cpu0/cache/index0/size" 32K
	assert_file "$CPUS/cpu7/cache/index1/size" 25344K
	assert_file "$CPUS/cpu7/cache/index1/shared_cpu_list" 2-3,6-7
	grep -x $'model name\t: Example CPU' root/proc/cpuinfo
	grep -x $'apicid\t\t: 67' root/proc/cpuinfo
	grep '^flags.* avx .*arch_perfmon' root/proc/cpuinfo
	grep -x 'cpuid = GenuineIntel-6-55-4' it.ini
	grep -x 'usual.base_ghz = 2.3' it.ini
	pmufs show it.ini cpu | grep -E '^ +counters +4$'
}

@test "the serial number and the host's leaves stay out of the profile" {
	all_cpus | capture
	run -1 grep -E '^leaf.0x[3d][ .]|12345678' it.ini
}

@test "a quoted, wrapped paste with CRLF gives the same profile" {
	all_cpus | capture
	mv it.ini clean.ini
	{ echo '$ cpuid -r' && all_cpus; } | sed 's/ edx=/\nedx=/' | sed 's/^/> /; s/$/\r/' | capture
	diff clean.ini it.ini
}

@test "one CPU gives one socket, with a note" {
	{ echo CPU: && cpu 66; } | capture
	assert_file "$CPUS/online" 0-3
	assert_file "$CPUS/cpu0/topology/thread_siblings_list" 0,2
	assert_note 'guessed: one socket'
}

@test "leaves of another CPU than the rest are skipped, with a note" {
	{ stanza 0 AuthenticAMD 25 17 && all_cpus; } | capture
	assert_note 'skipped the CPUID leaves'
	run -1 grep '^leaf' it.ini
}

@test "leaves that do not name the CPU are refused" {
	leaf 0xa 0 0x7300404 0 0 0x603 >part
	run ! pmufs capture part
	assert_output --partial 'nothing usable'
	cpu 0 | sed '1s/eax=0x00000016/eax=0xffffff16/' >damaged
	run ! pmufs capture damaged
	assert_output --partial 'nothing usable'
}

@test "a capture of the host answers as the host does" {
	need_x86
	pmufs capture -o it.ini 2>notes
	# Leaves that differ on each CPU are left out, and the brand's padding is not kept.
	shown() { grep -E '^CPU|^ +0x(0000000[0147ab]|8000000[18]|8000001[de]) '; }
	cpuid -r | shown >host
	pmufs run it.ini -- cpuid -r | shown | diff host -
}

@test "hwloc's dump gives the machine's topology, as a directory or an archive" {
	need_x86
	pmufs run alder-lake -- hwloc-gather-cpuid dump >/dev/null
	tar cjf dump.tar.bz2 dump
	pmufs capture dump -o it.ini 2>notes
	pmufs capture dump.tar.bz2 2>notes | diff it.ini -
	for machine in alder-lake it.ini; do
		pmufs run "$machine" -- sh -c "cd $CPUS && grep . cpu*/cache/index*/size \
			cpu*/cache/index*/shared_cpu_list cpu*/topology/core_id" >"$machine.txt"
	done
	diff alder-lake.txt it.ini.txt
	run -0 pmufs run it.ini -- taskset -c 20 cpuid -1 -r -l 0x1a
	assert_output --partial eax=0x20000001
}
