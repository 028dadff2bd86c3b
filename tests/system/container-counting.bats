#!/usr/bin/env bats
# The tests of counting, once more with pmufs in a container. Those with the tag "not_in_container"
# need what a container lacks.
# bats file_tags=measures
load helpers

# Only pmufs goes into the container, since the tests compare it with the host's own events.
assert_passes_in_container() {
	local program
	program=$(command -v pmufs)
	cat >pmufs <<-END
		#!/bin/sh
		if [ "\$1" = run ]; then shift; set -- run --no-namespaces "\$@"; fi
		exec container '$program' "\$@"
	END
	chmod +x pmufs
	PATH=$PWD:$PATH run -0 "$BATS_ROOT/bin/bats" --tap --print-output-on-failure \
		--filter-tags '!not_in_container' "$BATS_TEST_DIRNAME/$1" 3>&-
	assert_line --regexp '^ok 5 '
	refute_line --partial '# skip'
}

@test "what events count" {
	assert_passes_in_container kernel-counts.bats
}

@test "who gets a counter" {
	assert_passes_in_container kernel-schedule.bats
}

@test "tasks on the machine's CPUs" {
	assert_passes_in_container kernel-cpus.bats
}

@test "the workload" {
	assert_passes_in_container workload.bats
}

@test "threads and children" {
	assert_passes_in_container kernel-tasks.bats
}
