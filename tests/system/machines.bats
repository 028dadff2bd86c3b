# What holds on every bundled machine.
load helpers

# Layouts that were proposed and never merged, which perf can't read.
HISTORICAL='nehalem-2012|wire-speed-2010'

# What Linux's drivers refuse to count alone and CPU-wide: top-down metrics need
# their leader, thread_imc a task, and trace_imc, vpa_dtl and counter sets need sampling.
REFUSED='cpu(_core)?/topdown-(retiring|bad-spec|[fb]e-bound|heavy-ops|br-mispredict|fetch-lat|mem-bound)/|(thread|trace)_imc/|cpum_cf_diag/|vpa_dtl/'
# Where another event's name ends in "-read", perf 6.1 takes "read" for the raw event r0xead.
REFUSED+='|uncore_imc_free_running_[0-9]+/read/'

# Leaves count-all's report on machine $1, and the machine's tree, in directory $2.
count_all() {
	mkdir "$2"
	pmufs export "$1" "$2/tree.tar"
	pmufs run "$1" -- env -C "$2" bash "$BATS_TEST_DIRNAME/count-all.bash" >"$2/report"
}

assert_all_counted() {
	local files
	files=$(tar -tf "$1/tree.tar" | grep "/events/." |
		grep -cvE '\.(scale|unit|per-pkg|snapshot)$' || true)
	assert_equal "$1: $(grep -vE "^<not supported>: ($REFUSED)" "$1/report")" "$1: $files events"
}

@test "check finds nothing wrong with any machine" {
	local machine
	for machine in $(machines); do
		run pmufs check "$machine"
		((status == 0)) || fail "$machine: $output"
	done
}

@test "perf lists, parses and counts every event of every machine" {
	local machine
	local -A pids=()
	for machine in $(machines | grep -vxE "$HISTORICAL"); do
		count_all "$machine" "$machine.out" &
		pids[$machine]=$!
	done
	for machine in "${!pids[@]}"; do
		wait "${pids[$machine]}" || fail "perf failed on $machine"
	done
	for machine in "${!pids[@]}"; do
		assert_all_counted "$machine.out"
	done
}

@test "every profile describes itself and names its source" {
	run grep -L '^description = .' "$PMUFS_SOURCE"/profiles/{,quirks/}*.ini
	assert_output ''
	run grep -L '^source = .' "$PMUFS_SOURCE"/profiles/{,quirks/}*.ini
	assert_output ''
}

@test "the manual has a row for every machine and quirk" {
	local name
	for name in $(basename -s .ini "$PMUFS_SOURCE"/profiles/{,quirks/}*.ini); do
		grep -q "^| \`$name\` |" "$PMUFS_SOURCE/docs/machines.md" || fail "no row for $name"
	done
}

@test "the manual's example is a machine that counts" {
	awk '/^```/ && inside { exit } inside; /^```ini/ { inside = 1 }' \
		"$PMUFS_SOURCE/docs/adding-a-machine.md" >board.ini
	count_all board.ini board
	assert_all_counted board
}
