# Helpers for the tests of machines and quirks, with perf as the judge.

# perf_stat MACHINE [OPTION...] -- PERF-ARGUMENT...
# Leaves perf's rows (value;unit;event;time;percent) in $output, and pmufs's
# reasons for refusals in $stderr.
perf_stat() {
	local -a machine=()
	while [[ $1 != -- ]]; do
		machine+=("$1")
		shift
	done
	shift
	run --separate-stderr pmufs run --explain "${machine[@]}" -- \
		perf stat -x ';' --log-fd 1 "$@"
}

# Asserts that the last perf_stat has a count above zero for event $1.
assert_counted() {
	assert_line --regexp "^[1-9][0-9]*;[^;]*;$1;"
}

# Asserts that the last perf_stat had an open refused with errno $1, and for reason $2.
assert_refused() {
	# shellcheck disable=SC2154 # Set by run.
	assert_regex "$stderr" "$1: .*${2-}"
}

# Asserts that probe's lines in $output have these results, each "ok" or an errno.
assert_results() {
	# shellcheck disable=SC2154 # Set by run.
	assert_equal "$(sed -E '/^pmufs: /d; s/.*: ([A-Za-z]+).*/\1/' <<<"$output" | xargs)" "$*"
}

# Prints the PMUs in the exported tree $1 on a line, without those that all machines have.
pmus_in() {
	basename -a "$1"/bus/event_source/devices/* |
		grep -vxE 'software|tracepoint|breakpoint|[ku]probe' | LC_ALL=C sort | xargs
}
