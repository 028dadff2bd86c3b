# The option --kernel and the key [machine] kernel.

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$PMUFS_SOURCE/tests/data/version-1-kernel.ini" m.ini
}

@test "a stored profile has the PMUs of the kernel that it names" {
	run -0 pmufs export m.ini sys
	assert_output ''
	assert_equal "$(cat sys/bus/event_source/devices/new/type)" 21
	assert [ ! -e sys/bus/event_source/devices/old ]
}

@test "diff shows what --kernel changes" {
	run -1 pmufs diff m.ini m.ini --kernel 6.1
	assert_line '~ setting kernel: 6.12 -> 6.1'
	assert_line '~ setting attr_size: 136 -> 128'
	assert_line --partial '+ pmu old'
	assert_line --partial '- pmu new'
}

@test "show names the kernel" {
	run -0 pmufs show m.ini
	assert_line 'kernel: 6.12'
	run -0 pmufs show m.ini --json --kernel 7.3
	assert_output --partial '"kernel": "7.3"'
}

@test "another version takes the nearest earlier one, with a note" {
	run -0 pmufs show m.ini --kernel 6.17.0-8-generic
	assert_line --partial 'no rules for Linux 6.17.0-8-generic, so the machine follows 6.12'
	assert_line 'kernel: 6.12'
}

@test "a word that is no version is refused" {
	run -2 pmufs show m.ini --kernel latest
	assert_output "--kernel: 'latest' is no version of Linux; write one such as 6.1, 6.12 or 7.3"
}

@test "under --kernel, /proc shows the release" {
	run -0 pmufs run m.ini --kernel 7.3 -- cat /proc/sys/kernel/osrelease
	assert_output 7.3.0
	run -0 pmufs run m.ini -- cat /proc/sys/kernel/osrelease
	assert_output "$(uname -r)"
}
