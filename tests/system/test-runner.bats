# tests/run-bats, on test files whose results are known.
# shellcheck disable=SC2016 # The inner tests expand their own words.
load helpers

# write_tests FILE BODY...: a test for each body.
write_tests() {
	local number=0 body
	for body in "${@:2}"; do
		printf '@%s "number %d" {\n%s\n}\n' test $((++number)) "$body"
	done >"$1"
}

# The inner bats must not find the outer one's variables, nor its programs on the PATH.
run_bats() {
	env -i PATH="${PATH#"$BATS_LIBEXEC:"}" PMUFS_BUILD="$PMUFS_BUILD" CI="${IS_CI-}" \
		"$PMUFS_SOURCE/tests/run-bats" "$@" 3>&-
}

@test "the last line adds up all files" {
	write_tests a.bats true false 'skip "the kernel lacks it"'
	write_tests b.bats true
	run -1 run_bats .
	assert_line '# 1 failed in a.bats'
	assert_equal "${lines[-1]}" '2 passed, 1 failed, 1 skipped'
}

@test "in CI a skip fails, unless the host's CPU is the reason" {
	write_tests a.bats 'skip "no FUSE"' "skip \"the host's CPU has no PMU\""
	run -0 run_bats a.bats
	IS_CI=true run -1 run_bats a.bats
	assert_equal "${lines[-1]}" '0 passed, 1 failed, 1 skipped'
}

@test "a file that bats can't read is a failure" {
	echo 'load absent' >a.bats
	write_tests b.bats true
	cat b.bats >>a.bats
	run -1 run_bats a.bats b.bats
	assert_equal "${lines[-1]}" '1 passed, 1 failed, 0 skipped'
}

@test "a file that measures waits for the others" {
	write_tests a.bats "test -e '$PWD/done'"
	sed -i '1i # bats file_tags=measures' a.bats
	write_tests b.bats "sleep 0.5; touch '$PWD/done'"
	run -0 run_bats a.bats b.bats
}

@test "a sanitizer's report fails a test that passed" {
	echo 'int main(int argc, char **argv) { return 1 << (argc + 40); }' >shift.c
	cc -fsanitize=address,undefined -static-libasan -static-libubsan -o shift shift.c
	write_tests a.bats "'$PWD/shift' 2>/dev/null || true"
	run -1 run_bats a.bats
	assert_output --partial 'runtime error: shift exponent 41'
	assert_equal "${lines[-1]}" '1 passed, 1 failed, 0 skipped'
}
