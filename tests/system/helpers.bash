# What every system test shares. Each test starts in an empty directory of its own.
bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# Prints the names of the bundled machines.
machines() {
	basename -s .ini "$PMUFS_SOURCE"/profiles/*.ini
}
