# The script of action.yml, with a runner's variables. Its sysctls are files of the test's own.
# shellcheck disable=SC2016 # Inner shells expand their own words.
load ../system/helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir 'runner temp' sysctls
	export RUNNER_TEMP="$PWD/runner temp" GITHUB_PATH=$PWD/path GITHUB_ENV=$PWD/env \
		GITHUB_OUTPUT=$PWD/output INPUT_BUNDLE='my bundle.tar.gz'
	cp "$PMUFS_SOURCE"/build-bundle/pmufs-*.tar.gz "$INPUT_BUNDLE"
	# These are the values of an Ubuntu runner.
	echo 1 >sysctls/apparmor_restrict_unprivileged_userns
	echo 4 >sysctls/perf_event_paranoid
}

# action [MOUNT-OPTION]
action() {
	unshare --map-root-user --mount sh -ec '
		mount --bind -o "$1" sysctls /proc/sys/kernel
		exec "$PMUFS_SOURCE/tools/github-action"' - "${1-rw}"
}

@test "later steps find pmufs and its bats library, on a runner that is prepared" {
	run -0 action
	assert_equal "$(cat sysctls/*)" $'0\n-1'
	assert_equal "$(cat output)" "prefix=$(dirname "$(cat path)")"
	run -0 env -i PATH="$(cat path):/usr/bin:/bin" "$(cat env)" \
		bats --tap "$PMUFS_SOURCE/examples/bats/example.bats"
	assert_line --partial 'ok 3 '
}

@test "with no bundle, it builds one" {
	INPUT_BUNDLE='' run -0 action
	run -0 "$(cat path)/pmufs" encode zen4 cpu/event=0x76/
}

@test "prepare: false leaves the sysctls alone" {
	INPUT_PREPARE=false run -0 action
	assert_equal "$(cat sysctls/*)" $'1\n4'
}

@test "a container's read-only sysctls draw a warning" {
	run -0 action ro
	assert_line --partial "::warning title=pmufs::can't set kernel.perf_event_paranoid"
	assert [ -s path ]
}

@test "a bad input gets one error, and nothing is installed" {
	INPUT_PREPARE=maybe run -1 action
	assert_output "::error title=pmufs::prepare must be true or false, not 'maybe'"
	INPUT_BUNDLE=absent run -1 action
	assert_output --regexp '^::error title=pmufs::absent: no such file'
	echo '<html>Not Found</html>' >page
	INPUT_BUNDLE=page run -1 action
	assert_line --partial '::error title=pmufs::page is no bundle of pmufs'
	assert_equal "$(ls "$RUNNER_TEMP")" ''
	assert [ ! -e path ]
}
