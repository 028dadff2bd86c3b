# The bats library, and what only a whole process shows of libpmufs.
load helpers
load ../../share/bats/pmufs/load

teardown() {
	pmufs_unmount
}

mounts() {
	grep -cF "$BATS_TEST_TMPDIR" /proc/self/mountinfo || true
}

@test "pmufs_mount serves a machine in place of the previous one" {
	pmufs_mount zen4
	assert [ -d "$SYSFS_PATH/bus/event_source/devices/ibs_op" ]
	pmufs_mount skylake-sp --set cpu:caps/pmu_name='two words'
	assert_equal "$(cat "$SYSFS_PATH/devices/cpu/caps/pmu_name")" 'two words'
	assert_equal "$(mounts)" 1
	pmufs_unmount
	assert_equal "$(mounts)" 0
	assert_equal "${SYSFS_PATH-unset}" unset
}

@test "a failed pmufs_mount leaves nothing" {
	run -1 pmufs_mount skylake-ps
	assert_output --partial skylake-sp
	assert_equal "$(ls -A)" ''
}

@test "assertions tell opened from refused, and compare numbers by value" {
	pmufs_run skylake-sp -- perf stat -e cpu/event=0xcd,umask=1,ldlat=30/u,cpu/event=0x3c/ true
	pmufs_assert_opened pmu=cpu attr.config=461 attr.config1=0x001E attr.exclude_kernel=1 cpu=-1
	pmufs_assert_opened --count 1 attr.config=0x3c attr.config1=0 attr.type=0x4
	pmufs_assert_refused --count 0 attr.config=0x3c
	pmufs_assert_opened attr.config=0x3c synthetic=true
	run -1 pmufs_assert_opened attr.config=0x3c attr.config1=30
	assert_line --partial 'wanted at least 1 opened with attr.config=0x3c attr.config1=30, but found 0'
	assert_line --partial 'ok cpu/event=0x3c/'
	run -1 pmufs_assert_opened --count 2 attr.config=0x3c

	pmufs_run no-pmu -- perf stat -e cycles true
	pmufs_assert_refused result=ENOENT attr.type=0 synthetic=false
	run -1 pmufs_assert_opened attr.type=0
	pmufs_assert_opened --count 0 attr.config=0x3c
}

@test "assertions keep all 64 bits, and take text as text" {
	echo '{"event":"a\"b/c=1/","attr":{"config":"0xffffffffffffffff"},"result":"ok"}' >"$(pmufs_trace)"
	pmufs_assert_opened attr.config=0xffffffffffffffff 'event=a"b/c=1/'
	pmufs_assert_opened attr.config=18446744073709551615
	run -1 pmufs_assert_opened attr.config=0xfffffffffffffffe
	run -2 pmufs_assert_opened --count 0 attr.config=18446744073709551616
}

@test "a mistyped assertion fails, even one that expects nothing" {
	run -2 pmufs_assert_opened --count 0
	assert_output --partial 'call pmufs_run first'
	: >"$(pmufs_trace)"
	run -2 pmufs_assert_opened --count 0 attr.confg=1
	assert_output --partial "'attr.confg=1'"
	run -2 pmufs_assert_opened --count 0 attr.config=3c
	run -2 pmufs_assert_opened --count 0 cpu
	run -2 pmufs_assert_opened --count none
}

@test "assertions know each member that a trace can hold" {
	local member members
	mapfile -t members < <(grep -oP '\b(X|ROW)\(\K\w+(?=, (true|false)\))' "$PMUFS_SOURCE/emu/event/attr.c")
	assert [ ${#members[@]} -gt 50 ]
	for member in "${members[@]}"; do
		_pmufs_is_field "attr.$member" || fail "$member is missing"
	done
}

@test "libpmufs prints nothing, even where it fails" {
	run -0 "$PMUFS_BUILD/tests/unit/library"
	assert_equal "$(grep -v '^\[' <<<"$output")" ''
}
