#!/usr/bin/env bats
# What lscpu, numactl, ls and perf list print on a machine is enough to make one on which they
# print the same.
load helpers

# report MACHINE COMMAND...: prints each command after a prompt, and then its output there.
report() {
	# shellcheck disable=SC2016 # It is for the shell on that machine.
	pmufs run --cache "$1" -- sh -c \
		'for command; do echo "\$ $command"; $command 2>/dev/null; done; true' sh "${@:2}"
}

# perf lists PMUs in the order of their types, which these commands don't show.
round_trip() {
	report "$@" >first
	pmufs capture first -o it.ini 2>notes
	report it.ini "${@:2}" >second
	# If lscpu can't parse a machine's cpuinfo, it prints no cores or caches, so these are guessed.
	if grep -q 'guessed: /proc/cpuinfo' notes && grep -q '^CPU(s)' first; then
		sed -i -E '/^(Model name|(Thread|Core|Socket)\(s\).*|L[1-3][di]? cache):/d' second
	fi
	diff -b <(sort first) <(sort second) || fail "on $1, with these notes: $(<notes)"
}

@test "each bundled machine comes back from the commands that reporters run" {
	for machine in $(machines); do
		round_trip "$machine" lscpu 'numactl -H' 'ls /sys/bus/event_source/devices' \
			'perf list --no-desc hw cache pmu'
	done
}

@test "each of those commands is enough alone" {
	for machine in alder-lake power9 rk3399; do
		for command in lscpu 'lscpu -J' 'numactl -H' 'ls /sys/bus/event_source/devices'; do
			round_trip "$machine" "$command"
		done
	done
}

@test "lscpu's tables give back the topology" {
	columns=cpu,node,socket,core,cache,online
	for command in 'lscpu -p' "lscpu -e=$columns" "lscpu -J -e=$columns"; do
		round_trip alder-lake "$command"
		round_trip skylake-sp "$command"
	done
}

@test "rows of lscpu's JSON that name no CPU are not dropped in silence" {
	report alder-lake 'lscpu -J -e=core,socket' >no-cpus.txt
	run -2 pmufs capture no-cpus.txt
	assert_output --partial "nothing usable"
	assert_output --partial "skipped 24 of the 24 rows of lscpu's JSON"

	report alder-lake 'lscpu -J -e=cpu,core,socket' | sed 's/"cpu": 3,/"cpu": "x",/' >one-bad.txt
	run -0 pmufs capture one-bad.txt -o it.ini
	assert_output --partial "skipped 1 of the 24 rows of lscpu's JSON"
	assert_equal "$(pmufs run it.ini -- cat /sys/devices/system/cpu/online)" 0-23
}

@test "/proc/cpuinfo gives back itself, and the cores and sockets" {
	for machine in alder-lake skylake-sp rk3399 power9 riscv-sbi z15; do
		round_trip "$machine" 'cat /proc/cpuinfo'
	done
	report skylake-sp 'cat /proc/cpuinfo' | expand | pmufs capture - -o it.ini
	assert_equal "$(report it.ini 'lscpu -p=cpu,core,socket')" \
		"$(report skylake-sp 'lscpu -p=cpu,core,socket')"
}

@test "the listings of a PMU's directory, in their usual forms, give its names" {
	pmu=/sys/bus/event_source/devices/cpu
	names="ls $pmu/format $pmu/events"
	for command in "$names" "ls -l $pmu/format/ $pmu/events/" "ls -RC $pmu/" "find $pmu/"; do
		report nehalem "$command" | pmufs capture - -o it.ini
		assert_equal "$(report it.ini "$names")" "$(report nehalem "$names")"
	done
}
