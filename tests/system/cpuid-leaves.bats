#!/usr/bin/env bats
# What CPUID answers, as outside tools see it. None gets a hint from the environment.
load helpers

setup() {
	[ "$(uname -m)" = x86_64 ] || skip "the host has no CPUID instruction"
	cd "$BATS_TEST_TMPDIR" || return
}

# on MACHINE [OPTION]... -- COMMAND...
on() {
	local options=()
	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	pmufs run "${options[@]}" -- env -u PERF_CPUID -u LIBPFM_FORCE_PMU "${@:2}"
}

# Prints the CPUs of each package, cache and core, as one of hwloc's back ends finds them.
hwloc_objects() {
	on "${@:2}" -- env HWLOC_COMPONENTS="$1,stop" lstopo-no-graphics --no-io --of xml |
		sed -nE 's/.*type="(Package|Core|L[123]i?Cache)".* cpuset="([^"]*)"(.*( cache_size="[0-9]*"))?.*/\1 \2\4/p' |
		sort
}

assert_hwloc_agrees() {
	hwloc_objects linux "$@" >by-sysfs
	hwloc_objects x86 "$@" >by-cpuid
	grep -q Core by-sysfs
	diff by-sysfs by-cpuid
}

build_encoder() {
	cc -o encode -x c - -lpfm <<-'END'
		#include <perfmon/pfmlib_perf_event.h>
		#include <stdio.h>

		int main(int argc, char **argv)
		{
			pfm_initialize();
			for (int i = 1; i < argc; i++) {
				struct perf_event_attr attr = { 0 };
				pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof(arg) };

				if (pfm_get_os_event_encoding(argv[i], PFM_PLM3 | PFM_PLM0, PFM_OS_PERF_EVENT, &arg))
					return 1;
				printf("%u %#llx\n", attr.type, (unsigned long long)attr.config & 0xffff);
			}
		}
	END
}

@test "cpuid names the model" {
	run -0 on skylake-sp -- cpuid -1
	assert_line --regexp '^ +\(synth\) = Intel Scalable.*Skylake'
	assert_line --partial 'brand = "Intel(R) Xeon(R) Silver 4110 CPU @ 2.10GHz"'
	run -0 on alder-lake -- cpuid -1
	assert_line --regexp '^ +\(synth\) = .*Alder Lake'
	assert_line --regexp 'hybrid part += true'
	run -0 on zen4 -- cpuid -1
	assert_line --regexp '^ +\(synth\) = .*Genoa'
	assert_line --regexp 'instruction based sampling += true'
}

@test "each CPU has the APIC id that /proc/cpuinfo shows" {
	for machine in icelake-sp alder-lake zen4; do
		on "$machine" -- sh -c 'cpuid -r -l 0xb >leaves; cat /proc/cpuinfo' | sed -n 's/^apicid.*: //p' >expected
		sed -n 's/.*0x00: .*edx=//p' leaves | xargs printf '%d\n' | diff expected -
	done
}

@test "hwloc finds the same machine through CPUID as through sysfs" {
	for machine in skylake-sp alder-lake arrow-lake-h zen4 zen2 nehalem; do
		assert_hwloc_agrees "$machine"
	done
}

@test "it still does once the profile has other CPUs than its APIC ids were made for" {
	assert_hwloc_agrees skylake-sp --set machine:sockets=3 --set machine:cores=5
	assert_hwloc_agrees zen4 --set machine:cores=12 --set 'cache l3:shared=0-23/3%4'
}

@test "a hybrid's CPUs have their types, even where its kernel has one PMU for all" {
	run -0 on meteor-lake --kernel 6.1 -- cpuid -l 0x1a
	assert_equal "$(grep -c 'core type.*Core' <<<"$output") $(grep -c 'core type.*Atom' <<<"$output")" '8 10'
}

@test "the counters follow the profile" {
	run -0 on skylake-sp --set cpu:counters=3 -- cpuid -1 -l 0xa
	assert_line --regexp 'number of counters per logical processor += 0x3 '
	run -0 on zen4 -- cpuid -1 -l 0x80000022
	assert_line --regexp 'number of core perf ctrs += 0x6 '
}

@test "no machine offers an instruction that the host lacks" {
	instructions() { grep -E 'AVX|AMX|SHA|BMI|GFNI|VAES|RTM|HLE|SERIALIZE|MOVDIR|SSE|PTWRITE' | grep '= true' | sort -u; }
	on zen4 --host-cpuid -- cpuid -1 -l 7 | instructions >host
	for machine in sapphire-rapids skylake-sp zen5; do
		on "$machine" -- cpuid -1 -l 7 | instructions >offered
		run -0 comm -13 host offered
		assert_output ''
	done
	run -0 on nehalem -- cpuid -1 -l 1
	assert_line --regexp 'AVX: advanced vector extensions += false'
}

@test "perf's header has the machine's CPU" {
	for pair in skylake-sp=GenuineIntel,6,85,4 alder-lake=GenuineIntel,6,151,2 zen4=AuthenticAMD,25,17,1; do
		on "${pair%=*}" -- perf record -q -e cpu-clock -o perf.data true
		run -0 perf report --header-only -i perf.data
		assert_line "# cpuid : ${pair#*=}"
	done
}

@test "the TSC has the rate at which msr/tsc/ counts" {
	run -0 on sapphire-rapids -- cpuid -1
	assert_line --regexp 'TSC/clock ratio += 168/2'
	assert_line --regexp 'nominal core crystal clock += 25000000 Hz'
	run -0 on sapphire-rapids --set workload:base_ghz=3 -- cpuid -1 -l 0x15
	assert_line --regexp 'TSC/clock ratio += 120/1'
}

@test "libpfm4 finds the core, the uncore and the generic events" {
	build_encoder
	type=$(on skylake-sp -- cat /sys/bus/event_source/devices/uncore_imc_1/type)
	run -0 pmufs run skylake-sp -- ./encode skx::UOPS_ISSUED:ANY skx_unc_imc1::UNC_M_CAS_COUNT:RD cycles
	assert_output $'4 0x10e\n'"$type"$' 0x304\n0 0'
	run -0 pmufs run zen4 -- ./encode amd64_fam19h_zen4::RETIRED_OPS instructions
	assert_output $'4 0xc1\n0 0x1'
	run -0 pmufs run alder-lake -- ./encode INSTRUCTION_RETIRED cycles
	assert_line --index 0 '4 0xc0'
}

@test "libpfm4 is forced only where it can't ask the CPU" {
	run -1 pmufs run skylake-sp -- printenv LIBPFM_FORCE_PMU
	for option in --host-cpuid --tree-only --set=machine:cpuid=unknown; do
		run -0 pmufs run skylake-sp "$option" -- printenv LIBPFM_FORCE_PMU
		assert_output skx
	done
}

@test "PAPI has the machine's presets and uncore" {
	run -0 on skylake-sp -- papi_component_avail
	assert_output --partial skx_unc_imc0
	run -0 on zen3 --set cpu:count.instructions=123456 -- papi_command_line PAPI_TOT_INS
	assert_line --regexp '^PAPI_TOT_INS :\s+123456\s*$'
}

@test "likwid-topology shows the machine" {
	run -0 on skylake-sp -- likwid-topology
	assert_line --regexp '^CPU type:\s+Intel Skylake SP'
	assert_line --regexp '^Sockets:\s+2$'
	assert_line --regexp '^Size:\s+11 MB$'
	run -0 on zen4 -- likwid-topology
	assert_line --regexp '^Cores per socket:\s+16$'
	assert_line --regexp '^Size:\s+16 MB$'
}

@test "a later layer of [cpuid] wins, and show and diff know the section" {
	run -0 on alder-lake --set cpuid:leaf.0x1a=eax:0-23=7 -- taskset -c 20 cpuid -1 -r -l 0x1a
	assert_output --partial 'eax=0x20000007'
	run -0 pmufs show alder-lake
	assert_line 'cpuid 16-23 leaf.0x1a: eax=0x20000001'
	printf '[machine]\ninclude = zen4\n[cpuid]\nleaf.0x8000001b = eax:11=0\n' >older.ini
	run -1 pmufs diff zen4 older.ini
	assert_output '~ setting cpuid leaf.0x8000001b: eax=0xbff -> eax=0x3ff'
	printf '[machine]\ninclude = zen4\n[cpuid 0-31]\nleaf.0x8000001b = eax:11=1\n' >same.ini
	run -0 pmufs diff zen4 same.ini
}

@test "an x86 tool's own tables on an Arm machine get one notice, and perf gets none" {
	build_encoder
	run -0 pmufs run neoverse-n1 -- sh -c './encode cycles; papi_command_line PAPI_TOT_INS; true'
	assert_equal "$(grep -c '^pmufs: .*built for x86 and the machine is Arm' <<<"$output")" 1
	run -0 pmufs run neoverse-n1 -- perf stat -e r11 -o counts true
	assert_output ''
}
