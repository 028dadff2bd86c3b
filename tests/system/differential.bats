#!/usr/bin/env bats
# The same questions go to a real kernel and to its twin under pmufs, and the answers must agree.
load helpers
load ../conformance/helpers

conformance=$PMUFS_SOURCE/tests/conformance

# script NAME KEYS: the script, about the event that the keys describe.
script() {
	sed "s/EVENT/$2/" "$conformance/$1.probe"
}

# as_the_host NAME HOST-PMU TWIN-PMU CONFIG [PATTERN]: answers that match are not compared.
as_the_host() {
	local size except=${5:-^$}
	[ -d "/sys/bus/event_source/devices/$2" ] || skip "the kernel has no $2 PMU"
	needs_cpu_wide_events
	size=$(probe 'try size=1')
	script "$1" "pmu=$2 config=$4" | probe | "${adapt:-cat}" | grep -vE "$except" >host
	script "$1" "pmu=$3 config=$4" |
		pmufs run "$conformance/host-twins.ini" --set "machine:attr_size=${size##*=}" -- probe |
		sed "s/pmu=$3/pmu=$2/" | plain_link | grep -vE "$except" >twin
	grep -q ': ok' host
	diff -U 8 -F '^#' host twin
}

@test "requests are judged as by the host's msr PMU" {
	as_the_host requests msr msr 0
}

@test "requests are judged as by the host's software PMU" {
	# No rule describes a PMU that never runs in an NMI, and so takes more clocks.
	as_the_host requests software software_twin 1 'clockid=(0|7|11):'
}

@test "requests that pass to the host's software PMU get its answers" {
	as_the_host requests software software 1
}

@test "a descriptor behaves as the host's msr PMU's" {
	adapt=for_stand_in as_the_host descriptor msr msr 0
}

@test "a descriptor behaves as the host's software PMU's" {
	adapt=for_stand_in as_the_host descriptor software software_twin 1
	# The real task-clock forgets that it was given a frequency.
	as_the_host sampling software software_twin 1 '^ioctl rate'
}

@test "a descriptor that passes to the host behaves as without pmufs" {
	as_the_host descriptor software software 1
	as_the_host sampling software software 1
}
