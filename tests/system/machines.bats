# What holds on every bundled machine.
load helpers

@test "check finds nothing wrong with any machine" {
	local machine
	for machine in $(machines); do
		run pmufs check "$machine"
		((status == 0)) || fail "$machine: $output"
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
