# The manual's sessions, run as a reader would, and its links.
load helpers
load staged

setup_file() {
	install_staged
}

# The reader's shell has none of the variables and helpers of this run of bats.
follow() {
	[[ $(perf --version) == 'perf version 6.1.'* ]] || local options=(--any-perf)
	run -0 env -i PATH="${PATH//$BATS_LIBEXEC:/}" BATS_LIB_PATH="$BATS_LIB_PATH" LC_ALL=C.UTF-8 \
		"$PMUFS_SOURCE/tests/system/follow-page.py" "${options[@]}" "$PMUFS_SOURCE/$1"
}

@test "the README" {
	follow README.md
}

@test "the tutorial" {
	follow docs/tutorial.md
}

@test "the concepts" {
	follow docs/concepts.md
}

@test "what run emulates" {
	follow docs/emulation.md
}

@test "workloads" {
	follow docs/workloads.md
}

@test "kernels and drivers" {
	follow docs/drivers.md
}

@test "a page whose output is wrong, or whose command fails, is noticed" {
	local follow=$PMUFS_SOURCE/tests/system/follow-page.py
	printf '%s\n' '```console' '$ seq 3' 1 ... 3 '```' >page.md
	run -0 "$follow" page.md
	printf '%s\n' '```console' '$ seq 3' 1 3 '```' >page.md
	run -1 "$follow" page.md
	assert_output --partial 'seq 3'
	printf '%s\n' '```console' '$ false' '```' >page.md
	run -1 "$follow" page.md
}

@test "every link leads to a file, and to a heading in it" {
	run -0 "$PMUFS_SOURCE/tools/lint-links" "$PMUFS_SOURCE"/{README.md,docs/*.md}
}

@test "a link to a missing file or heading is noticed" {
	printf '%s\n' '# A [b] (c), d' '[1](#a-b-c-d) [2](page.md#a-b-c) [3](other.md)' >page.md
	run -1 "$PMUFS_SOURCE/tools/lint-links" page.md
	assert_output $'page.md:2: page.md has no heading #a-b-c\npage.md:2: there is no other.md'
}
