# Fields and layouts of newer event lists. The lists are made up; the expected configs follow from
# the format files of Linux's drivers.
load helpers

# list FILE FIELDS...: a list in perf's form, with an event for each FIELDS.
list() {
	local events
	events=$(printf '{%s},' "${@:2}")
	mkdir -p "$(dirname "$1")"
	echo "[${events%,}]" >"$1"
}

# gives WORDS ARGUMENT...: encode prints just these config and config1, and no warning.
gives() {
	run -0 pmufs encode "${@:2}"
	assert_equal "$(cut -d' ' -f3,4 <<<"$output" | sed 's/ config1=0x0//' | uniq | xargs)" "$1"
}

@test "Intel's newest fields need no vendor key" {
	printf '%s\n' '[pmu cpu]' 'context = core' 'format/event = config:0-7' 'format/cmask = config:24-31' \
		'format/umask = config:8-15,40-47' 'format/eq = config:36' 'format/offmodule_rsp = config1:0-63' >m.ini
	list l.json '"EventName": "WIDE", "EventCode": "0x11", "UMask": "0x20", "UMaskExt": "0x01"' \
		'"EventName": "EXACT", "EventCode": "1", "CounterMask": "2", "Equal": "1"' \
		'"EventName": "FAR", "EventCode": "0xD6", "UMask": "1,2", "MSRIndex": "0x3E0,0x3E1", "MSRValue": "0xED1"' \
		'"EventName": "LAST", "EventCode": "0xD6", "UMask": "8", "MSRIndex": "0x3E3", "MSRValue": "5"'
	gives 'config=0x10000002011 config=0x1002000001' m.ini --events l.json wide exact
	gives 'config=0x1d6 config1=0xed1 config=0x8d6 config1=0x5' m.ini --events l.json far last
}

@test "a core with a narrow unit mask leaves out an event that needs a wide one" {
	list l.json '"EventName": "WIDE", "EventCode": "0x11", "UMask": "0x20", "UMaskExt": "0x01"'
	run -2 pmufs encode skylake-sp --events l.json wide
	assert_line "  the value needs more than the 8 bits of cpu's 'umask': WIDE"
}

@test "AMD's L3 events select their cores, slices and threads" {
	list l.json '"EventName": "near", "EventCode": "0xac", "UMask": "0x01", "Unit": "L3PMC",
		"EnAllCores": "0x1", "EnAllSlices": "0x1", "SliceId": "0x3", "ThreadMask": "0x3"'
	gives config=0x303c000000001ac zen4 --events l.json near
}

@test "an unknown field with a number keeps its event out, and one with a text is named" {
	list l.json '"EventName": "A", "EventCode": "1", "Novel": "0x2"' \
		'"EventName": "B", "EventCode": "2", "Novel": "0", "Remark": "made up"' \
		'"EventName": "C", "EventCode": "3", "Flag": true'
	run -0 pmufs encode skylake-sp --events l.json B
	assert_line '  cpu has no vendor.field.Novel: A'
	assert_line '  cpu has no vendor.field.Flag: C'
	assert_line --partial 'unknown fields were taken for comments: Remark;'
	gives 'config=0x201 config=0x2 config=0x3' skylake-sp --events l.json --set cpu:vendor.field.Novel=umask \
		--set 'cpu:vendor.field.Remark=!ignore' --set 'cpu:vendor.field.Flag=!ignore' A B C
}

@test "a directory is one list, without its metrics and other files" {
	list model/a.json '"EventName": "PM_MADE_UP", "EventCode": "0x2c052"'
	list model/b.json '"EventName": "PM_OTHER", "EventCode": "0x4080"' '"MetricName": "m", "MetricExpr": "1"'
	list model/counter.json '"Unit": "core", "CountersNumFixed": "2", "CountersNumGeneric": "4"'
	echo '{"group": "A group of metrics"}' >model/metricgroups.json
	echo 'not JSON' | tee model/README >model/._a.json
	gives 'config=0x2c052 config=0x4080' power9 --events model pm_made_up pm_other
	echo '[{' >model/c.json
	run -2 pmufs encode power9 --events model pm_other
	assert_output --partial 'model/c.json:2: not valid JSON'
	mkdir empty
	run -2 pmufs encode power9 --events empty cycles
	assert_output --partial 'empty: not an event list'
}

@test "ArchStdEvent is looked up above the list" {
	list arm64/recommended.json '"EventName": "MADE_UP", "EventCode": "0x7b"'
	list arm64/sbsa.json '"MetricName": "bound", "MetricExpr": "1"'
	list arm64/maker/model/l.json '"ArchStdEvent": "made_up"' '"ArchStdEvent": "bound"'
	gives config=0x7b neoverse-n1 --events arm64/maker/model/l.json MADE_UP
	cd arm64/maker/model
	gives config=0x7b neoverse-n1 --events . MADE_UP
	cd "$BATS_TEST_TMPDIR"
	rm arm64/*.json
	run -2 pmufs encode neoverse-n1 --events arm64/maker/model MADE_UP
	assert_output --partial 'at or above the list defines this ArchStdEvent: made_up'
}

@test "RISC-V's firmware events are whole configs, and s390's codes are decimal" {
	list riscv.json '"EventName": "FW", "ConfigCode": "0x8000000000000006"' '"EventName": "HW", "EventCode": "0x102"'
	gives 'config=0x8000000000000006 config=0x102' riscv-sbi --events riscv.json FW HW
	list s390.json '"Unit": "CPU-M-CF", "EventName": "MADE_UP", "EventCode": "247"'
	gives config=0xf7 z15 --events s390.json made_up
}

@test "a unit finds its PMUs by name, a missing code is zero, and Compat picks by identifier" {
	printf '%s\n' '[pmu amd_umc]' 'instances = 2' 'format/event = config:0-7' 'format/rdwrmask = config:8-9' \
		'[pmu hisi_sccl1_l3c2]' './identifier = 0x00000030' >m.ini
	list l.json '"Unit": "UMCPMC", "EventName": "reads", "RdWrMask": "0x1"' \
		'"Unit": "hisi_sccl,l3c", "EventName": "hits", "ConfigCode": "0x20", "Compat": "0x0+(21|30)"'
	gives 'config=0x100 config=0x20' m.ini --events l.json reads hits
	run -0 pmufs encode m.ini --events l.json --set hisi_sccl1_l3c2:./identifier=0x000000301 reads
	assert_line '  Compat does not match the identifier of hisi_sccl1_l3c2: hits'
}
