#!/usr/bin/env bats
# Running out of memory is a failure like any other: a message, and pmufs's own exit status.
load helpers

@test "a machine that does not fit the memory limit is refused with a message" {
	printf '[pmu box]\n./link = !link type\ninstances = 1000\n./blob = !each {n}%0200000d\n' 0 >large.ini
	run -2 prlimit --as=100000000 pmufs export large.ini out
	assert_output --partial 'pmufs: out of memory'
	[ ! -e out ]
	run -125 prlimit --as=100000000 pmufs run large.ini -- true
	assert_output --partial 'pmufs: out of memory'
}
