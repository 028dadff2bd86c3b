# What the tests of the emulated kernel share.
# shellcheck disable=SC2154 # bats sets $output.

export SMALL=$PMUFS_SOURCE/tests/conformance/small.ini

# on_small [OPTION]... -- COMMAND...: runs probe's commands on small.ini.
on_small() {
	local options=()
	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	run -0 pmufs run "$SMALL" "${options[@]}" -- probe "${@:2}"
}

# value NAME N [READ]: the Nth value that the first, or that, "read NAME" gave.
value() {
	awk -v name="$1:" -v n="$2" -v read="${3:-1}" \
		'$1 == "read" && $2 == name && ++seen == read { print $(n + 3) }' <<<"$output"
}

# stat_field EVENT N: that column of the event's first line in the output of "perf stat -x ';'".
stat_field() {
	awk -F ';' -v event="$1" -v n="$2" '$3 == event { print $n; exit }' <<<"$output"
}

# assert_near VALUE EXPECTED PERCENT: each may be one of awk's expressions.
assert_near() {
	awk "BEGIN { a = $1; b = $2; exit !(b > 0 && a >= b * (1 - $3 / 100) && a <= b * (1 + $3 / 100)) }" ||
		fail "$1 is not within $3% of $2"
}

# These tests measure with the host's own events.
setup() {
	probe 'try type=1 sample_period=1000000 exclude_kernel' | grep -q ': ok' ||
		skip "the kernel refuses perf_event_open to this user"
	cd "$BATS_TEST_TMPDIR" || return
}

needs_cpu_wide_events() {
	probe 'try type=1 pid=-1 cpu=0' | grep -q ': ok' ||
		skip "the kernel refuses CPU-wide events to this user"
}

# Turns Linux's answers to descriptor.probe into a stand-in's. FUSE hears nothing of a read of no
# bytes, or of a mapping, so it can refuse neither.
for_stand_in() {
	sed -e '0,/^peek a: ENOSPC/s//peek a: 0/' -e '/^mmap/s/EINVAL/ok index=0 rdpmc=0/'
}

# The link of a stand-in is a path, and ends in its number.
plain_link() {
	sed -E 's,^(link a: )/(.*\]):.*,\1\2,'
}
