#!/usr/bin/env bats
# Real kernels under QEMU answered the scripts in tests/conformance, and their twins must agree.
# bats file_tags=measures
load helpers
load ../conformance/helpers

conformance=$PMUFS_SOURCE/tests/conformance

# use_recording ARCH VERSION: Debian's 7.2 stands in for 7.3 where there is no later package.
use_recording() {
	needs_cpu_wide_events
	answers=$conformance/answers/$1-$2
	twin=("$conformance/qemu-$1.ini" --kernel "${2/7.2/7.3}")
	case $1 in
	arm64) event='pmu=armv8_pmuv3 config=0x11' ;;
	ppc64el) event='pmu=cpu config=0x1e' ;;
	riscv64) event='type=0 config=0' ;;
	esac
}

# as_recorded SCRIPT [ANSWERS [OPTION]...]
as_recorded() {
	sed "s/EVENT/$event/" "$conformance/$1.probe" | pmufs run "${twin[@]}" "${@:3}" -- probe |
		plain_link >twin
	"${adapt:-cat}" <"$answers/${2:-$1}.txt" | diff -U 4 -F '^#' - twin
}

files_as_recorded() {
	rm -rf sys
	pmufs export "${twin[@]}" sys
	(cd sys/bus/event_source/devices && grep -s . -- */caps/* */events/* */format/* | LC_ALL=C sort) >files
	diff "$answers/files.txt" files
}

# on_arm COMMAND...
on_arm() {
	local version
	for version in 6.1 6.12 7.3; do
		use_recording arm64 $version
		"$@"
	done
}

@test "Arm's PMU has the files that each Linux gives it" {
	on_arm files_as_recorded
}

@test "requests are answered as by each Linux on Arm" {
	on_arm as_recorded requests
}

@test "a descriptor behaves as in each Linux on Arm" {
	adapt=for_stand_in on_arm as_recorded descriptor
	on_arm as_recorded sampling
}

@test "events and groups are refused as by each version of Arm's driver" {
	on_arm as_recorded arm-refusals
	on_arm as_recorded arm-versions
}

@test "counters are shared as by each version of Arm's driver" {
	on_arm as_recorded arm-scheduling
}

@test "each level of paranoid refuses what it does in each Linux" {
	for level in -1 0 1 2; do
		on_arm as_recorded unprivileged "unprivileged$level" --unprivileged --set "machine:paranoid=$level"
	done
}

@test "power10 has the files and answers of each version of POWER's driver" {
	for version in 6.1 6.12 7.2; do
		use_recording ppc64el $version
		files_as_recorded
		as_recorded generic-events
		as_recorded power-refusals
	done
}

@test "RISC-V has the files and answers of each version of the SBI driver" {
	for version in 6.12 7.2; do
		use_recording riscv64 $version
		files_as_recorded
		as_recorded generic-events
		as_recorded riscv-refusals
	done
}
