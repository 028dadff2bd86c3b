#!/usr/bin/env bats
# The templates of x86's core PMUs, as perf meets them. Each expected answer is that of Linux's own
# driver under the oracle, whose whole grids oracle.bats replays.

load helpers

# core FILE TEMPLATE [LINE]...: writes core.ini, a machine with that core PMU.
core() {
	printf '%s\n' '[machine]' "include = drivers/$1" '[pmu cpu]' "like = $2" 'type = 4' "${@:3}" >core.ini
}

# Counts the events, and leaves "EVENT;PERCENT" for each that ran in $output.
shares() {
	run -0 pmufs run core.ini -- perf stat -x ';' -o counts -e "$1" -- sleep 0.1
	# shellcheck disable=SC2016 # The fields are awk's.
	run -0 awk -F ';' '$1 ~ /^[0-9]/ { print $3 ";" int($5 + 0.5) }' counts
}

# capture_model VENDOR FAMILY MODEL PMU: captures a dump that shows little but the CPU's model.
capture_model() {
	rm -rf root model.ini
	mkdir -p root/proc "root/sys/bus/event_source/devices/$4"
	echo 4 >"root/sys/bus/event_source/devices/$4/type"
	printf 'processor\t: 0\nvendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\nstepping\t: 1\n' \
		"$1" "$2" "$3" >root/proc/cpuinfo
	pmufs capture root -o model.ini 2>/dev/null
}

@test "a group has two offcore registers, and separate events take turns on them" {
	core intel-skylake intel-skylake-files
	shares '{LLC-loads,LLC-load-misses}'
	assert_output $'LLC-loads;100\nLLC-load-misses;100'
	shares LLC-loads,LLC-load-misses,LLC-stores
	assert_equal "${#lines[@]}" 3
	refute_output --partial ';100'

	run pmufs run --explain core.ini -- perf stat -e '{LLC-loads,LLC-load-misses,LLC-stores}' true
	assert_line --regexp 'EINVAL.*needs the register offcore0 of cpu'
}

@test "Zen fits three events that take a pair of counters, and no fourth" {
	core amd-zen amd-zen2-files
	shares '{r103,r203,r403}'
	assert_output $'r103;100\nr203;100\nr403;100'
	run pmufs run --explain core.ini -- perf stat -e '{r103,r203,r403,r803}' true
	assert_line --regexp 'EINVAL.*these 4 events does not fit'
}

@test "a top-down metric can be in a group only once" {
	core intel-icelake intel-icelake-files
	run -0 pmufs run core.ini -- probe 'open s type=4 config=0x400' \
		'open a type=4 config=0x8000 group=s' 'open b type=4 config=0x8000 group=s'
	assert_output $'open s: ok\nopen a: ok\nopen b: EINVAL'
}

@test "the TSX bits mean nothing to a core without TSX" {
	local request='open e type=4 config=0x1000000c0 sample_period=100000 precise_ip=1'

	core intel-skylake intel-skylake-sp-files
	run -0 pmufs run core.ini -- probe "$request"
	assert_output 'open e: EOPNOTSUPP'
	core intel-skylake intel-skylake-files
	run -0 pmufs run core.ini -- probe "$request"
	assert_output 'open e: ok'
}

@test "Zen is precise only with IBS, and for one task only from Linux 6.12 on" {
	local request='open e type=0 config=0 sample_period=100000 precise_ip=2'

	core amd-zen amd-zen4-files
	run -0 pmufs run core.ini --kernel 6.12 -- probe "$request"
	assert_output 'open e: EOPNOTSUPP'
	core amd-zen amd-zen4-files '[pmu ibs_op]' 'like = amd-zen4-ibs-op-files'
	run -0 pmufs run core.ini --kernel 6.1 -- probe "$request"
	assert_output 'open e: EINVAL'
	run -0 pmufs run core.ini --kernel 6.12 -- probe "$request"
	assert_output 'open e: ok'
}

@test "capture finds a model's template from its number alone" {
	# The numbers are those of Linux's intel-family.h and of its list of Zen models.
	while read -r vendor family model pmu template; do
		capture_model "$vendor" "$family" "$model" "$pmu"
		grep -qE "^like = $template( |-files|\$)" model.ini || fail "$family $model is not $template"
	done <<-END
		GenuineIntel 6 0x0d cpu intel-p6
		GenuineIntel 6 0x0e cpu intel-yonah
		GenuineIntel 6 0x0f cpu intel-merom
		GenuineIntel 6 0x2a cpu intel-sandybridge
		GenuineIntel 6 0x3e cpu intel-ivybridge-ep
		GenuineIntel 6 0x56 cpu intel-broadwell
		GenuineIntel 6 0x75 cpu intel-silvermont
		GenuineIntel 6 0xa6 cpu intel-skylake
		GenuineIntel 6 0xa7 cpu intel-icelake
		GenuineIntel 6 0xae cpu intel-granite-rapids
		GenuineIntel 6 0xb6 cpu intel-sierra-forest
		GenuineIntel 6 0xb5 cpu_core intel-meteor-lake-core
		GenuineIntel 6 0xd5 cpu_core intel-panther-lake-core
		GenuineIntel 11 0x01 cpu intel-knights-corner
		AuthenticAMD 15 0x21 cpu amd-k7
		AuthenticAMD 23 0x71 cpu amd-zen2
		AuthenticAMD 25 0x61 cpu amd-zen4
		HygonGenuine 24 0x00 cpu amd-zen
	END
}

@test "capture gives eight counters to a Haswell whose files show no Hyper-Threading" {
	core intel-haswell intel-haswell-files 'events/topdown-total-slots = !exact "event=0x3c,umask=0x0"'
	pmufs export --root core.ini root
	pmufs capture root -o captured.ini
	run -0 pmufs show captured.ini cpu
	assert_line --regexp '^ +counters +8$'
}
