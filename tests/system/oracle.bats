# pmufs against the recorded answers of Linux's own x86 drivers. See docs/testing.md.
load helpers

oracle() {
	"$PMUFS_SOURCE/tools/oracle/oracle.py" "$@"
}

# The specs that have a bundled machine of their name.
specs() {
	basename -s .spec "$PMUFS_SOURCE"/tools/oracle/machines/*.spec | grep -Fx -f <(machines)
}

assert_replayed() {
	run -0 oracle replay "$@"
	assert_line --regexp '^[1-9][0-9]* answers replayed, 0 unexplained differences$'
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export PYTHONDONTWRITEBYTECODE=1
	if [ "$(id -u)" != 0 ] && (($(</proc/sys/kernel/perf_event_paranoid) > 0)); then
		skip "the kernel refuses CPU-wide events to this user"
	fi
}

@test "pmufs gives every recorded answer: bundled machines as they are, the others captured" {
	assert_replayed
}

@test "Linux's tree of a bundled machine, captured, answers as Linux does" {
	mapfile -t names < <(specs)
	assert_replayed "${names[@]}" --capture --kernel 7.3 --grid={sweep,random,uncore,uncore-sweep}
}

@test "a wrong rule is reported, with both answers" {
	printf '[machine]\ninclude = zen4\n[pmu amd_l3]\ncounters = 5\n' >wrong.ini
	run -1 oracle replay zen4 --profile wrong.ini --grid uncore --kernel 6.1
	assert_line 'zen4 6.1 uncore amd_l3 group: Linux fits 6, pmufs fits 5'
}

@test "a wrong limit on one event code is found by the sweep" {
	printf '[machine]\ninclude = skylake-sp\n[pmu uncore_cha]\nplace = config&0xff=0x42: 0-1\n' >wrong.ini
	run -1 oracle replay skylake-sp --profile wrong.ini --grid uncore-sweep --kernel 6.12
	assert_line --partial 'uncore_cha_0 sweep event=0x42 umask=1: Linux fits 4, pmufs fits 2'
	assert_line --partial ' 1 unexplained differences'
}

@test "a wrong, a missing and an extra file are reported" {
	cat >wrong.ini <<-EOF
		[machine]
		include = zen4
		[pmu cpu]
		format/edge = config:19
		format/inv = !remove
		format/any = config:21
	EOF
	run -1 oracle replay zen4 --profile wrong.ini --grid tree --kernel 7.3
	assert_line 'zen4 7.3 tree cpu/format/edge: Linux 444 config:18\n, pmufs 444 config:19\n'
	assert_line 'zen4 7.3 tree cpu/format/inv: Linux 444 config:23\n, pmufs (none)'
	assert_line 'zen4 7.3 tree cpu/format/any: Linux (none), pmufs 444 config:21\n'
	assert_line --partial ' 3 unexplained differences'
}

@test "a recorded line stands for every question in its braces" {
	cat >mine.txt <<-EOF
		[sweep 6.12 7.3]
		cpu sweep event={0x0f..0x11,0xc0} umask={1,2} precise=0: fits 4
	EOF
	run -0 oracle show 6.12 ./mine.spec sweep
	assert_output "$(printf 'cpu sweep event=%s precise=0: fits 4\n' 0x{0f,10,11,c0}' umask='{1,2})"
	run -2 oracle show 6.1 ./mine.spec sweep
}

@test "a mistake in a spec is reported with its line" {
	printf '# Mine\ncpu GenuineIntel 6 55 4 1 2\nmsr 345\n' >mine.spec
	run -2 oracle replay ./mine.spec
	assert_output "oracle: mine.spec:3: expected 'msr NUMBER VALUE', with numbers in hex"
}

@test "import makes a spec of a CPUID dump" {
	cat >dump.txt <<-EOF
		CPUID 00000000: 00000016-756E6547-6C65746E-49656E69
		CPUID 00000001: 00050654-00000000-00008004-00000000
		CPUID 0000000A: 07300404-00000000-00000000-00000603
		MSR 00000611: 0000-0000-1234-5678
	EOF
	run -0 oracle import dump.txt
	assert_output - <<-EOF
		# From dump.txt
		cpu GenuineIntel 6 55 4 1 2
		cap arch_perfmon dtes64 pdcm
		cpuid a 0 7300404 0 0 603
		msr 611 1
	EOF
}

@test "the manual gives the cause of every class of known differences" {
	local class
	while read -r class; do
		grep -qiF "**$class.**" "$PMUFS_SOURCE/docs/trust.md" || fail "no cause for $class"
	done < <(sed -n 's/^\[\(.*\)\]$/\1/p' "$PMUFS_SOURCE/tools/oracle/differences.txt")
}
