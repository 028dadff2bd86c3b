# The examples, run as docs/recipes.md says, against an installation.
load helpers
load staged

setup_file() {
	install_staged
}

@test "bats" {
	run -0 env -i PATH="${PATH//$BATS_LIBEXEC:/}" BATS_LIB_PATH="$BATS_LIB_PATH" \
		bats --tap "$PMUFS_SOURCE/examples/bats/example.bats"
	assert_line --partial 'ok 3 '
}

@test "C" {
	# shellcheck disable=SC2046
	cc "$PMUFS_SOURCE/examples/c/example.c" $(pkg-config --cflags --libs libpmufs cmocka)
	PMUFS_PATH=$(staged_directory -name skylake-sp.ini) run -0 ./a.out
	assert_line '[  PASSED  ] 1 test(s).'
}

@test "pytest" {
	cp "$PMUFS_SOURCE"/examples/pytest/*.py .
	run -0 pytest-3 --basetemp=tmp
	assert_output --partial ' 4 passed'
}

@test "go test, alone and on a machine" {
	cp "$PMUFS_SOURCE"/examples/go/* .
	export GOCACHE=$PWD/cache GOPATH=$PWD/go CGO_ENABLED=0 GOFLAGS=-vet=off
	run -0 go test -v
	assert_line --partial 'PASS: TestFindsBothCorePMUs'
	run -0 go test -v -exec "pmufs run alder-lake --"
	assert_line --partial 'PASS: TestReadsTheRealPath'
}

@test "each line of code in the recipes is in an example" {
	local line lines
	mapfile -t lines < <(awk '/^```/ { code = !code; next } code && NF' "$PMUFS_SOURCE/docs/recipes.md")
	assert [ ${#lines[@]} -gt 10 ]
	for line in "${lines[@]}"; do
		grep -rqF -- "$line" "$PMUFS_SOURCE/examples" || fail "no example has: $line"
	done
}
