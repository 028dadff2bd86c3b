# perf stands for the tool under test.
bats_require_minimum_version 1.5.0
bats_load_library pmufs

teardown() {
	pmufs_unmount
}

@test "the tool lists the memory controller's events" {
	pmufs_mount skylake-sp
	run -0 perf list --raw-dump pmu
	[[ $output == *cas_count_read* ]]
}

@test "the tool opens each memory controller once on each socket" {
	run -0 pmufs_run skylake-sp -- perf stat -a -e uncore_imc/cas_count_read/ true
	pmufs_assert_opened --count 12 name=cas_count_read
	pmufs_assert_opened pmu=uncore_imc_5 cpu=8 attr.config=0x304
}

@test "the tool survives a machine that has no PMU" {
	run -0 pmufs_run no-pmu -- perf stat -e cycles true
	pmufs_assert_refused result=ENOENT
}
