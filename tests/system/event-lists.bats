load helpers

# intel FILE FIELDS...: a list in Intel's form, with an event for each FIELDS.
intel() {
	local events
	events=$(printf '{%s},' "${@:2}")
	printf '{"Header": {}, "Events": [\n%s\n]}\n' "${events%,}" >"$1"
}

# Prints config and config1 of each PMU that takes the event, each pair once.
configs() {
	pmufs encode "$@" | cut -d' ' -f3,4 | uniq
}

ONE='"EventName": "MADE.UP", "EventCode": "0x5A", "UMask": "0x21"'

@test "a core event goes through the PMU's fields, in encode and decode" {
	intel l.json "$ONE"', "CounterMask": "10", "Invert": "1", "EdgeDetect": "1", "AnyThread": "1"'
	run -0 configs skylake-sp --events l.json made.up
	assert_output 'config=0xaa4215a config1=0x0'
	run -0 pmufs decode skylake-sp --events l.json 4 0xaa4215a
	assert_output --regexp ' MADE.UP$'
	run -0 configs skylake-sp --events l.json --set cpu:format/umask=config:40-47 cpu/MADE.UP/
	assert_output 'config=0x21000aa4005a config1=0x0'
}

@test "offcore, load-latency and frontend registers go to config1" {
	intel l.json \
		'"EventName": "O", "EventCode": "0xB7, 0xBB", "UMask": "1", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x3F00000001"' \
		'"EventName": "L", "EventCode": "0xCD", "UMask": "1", "MSRIndex": "0x3F6", "MSRValue": "0x40"' \
		'"EventName": "F", "EventCode": "0xC6", "UMask": "1", "MSRIndex": "0x3F7", "MSRValue": "0x13"'
	run -0 configs skylake-sp --events l.json O L F
	assert_output - <<-'EOF'
		config=0x1b7 config1=0x3f00000001
		config=0x1cd config1=0x40
		config=0x1c6 config1=0x13
	EOF
}

@test "events of fixed counters get the configs that Linux takes for them" {
	intel l.json \
		'"EventName": "INST_RETIRED.ANY", "EventCode": "0", "UMask": "1", "Counter": "Fixed counter 0"' \
		'"EventName": "CPU_CLK_UNHALTED.THREAD_ANY", "EventCode": "0", "UMask": "2", "AnyThread": "1", "Counter": "Fixed counter 1"' \
		'"EventName": "TSC_LIKE", "EventCode": "0", "UMask": "3", "Counter": "Fixed counter 2"' \
		'"EventName": "BOX_CLOCK", "Unit": "UBOX", "EventCode": "0", "UMask": "1", "Counter": "FIXED"'
	run -0 configs skylake-sp --events l.json inst_retired.any cpu_clk_unhalted.thread_any tsc_like box_clock
	assert_equal "$(cut -d' ' -f1 <<<"$output" | xargs)" 'config=0xc0 config=0x20003c config=0x300 config=0xff'
	run -0 configs skylake-sp --events l.json --set cpu:vendor.generic.tsc_like=branches tsc_like
	assert_output 'config=0xc4 config1=0x0'
	run -2 pmufs encode skylake-sp --events l.json --set cpu:vendor.generic.tsc_like=0xc4 tsc_like
	assert_output --partial "'0xc4' is no generic event"
}

@test "an uncore event goes to every box of its unit" {
	intel l.json "$ONE"', "Unit": "UPI LL", "UMaskExt": "0x5"' \
		'"EventName": "PORT", "Unit": "iio", "EventCode": "0x83", "PortMask": "2", "FCMask": "7", "UMaskExt": "0x70020"'
	run -0 pmufs encode skylake-sp --events l.json made.up
	assert_equal "$(cut -d' ' -f1,3 <<<"$output" | xargs)" \
		'uncore_upi_0 config=0x50000215a uncore_upi_1 config=0x50000215a'
	run -0 configs skylake-sp --events l.json port
	assert_output 'config=0x702000000083 config1=0x0'
}

@test "Arm's lists are read, as an array or by name" {
	echo '{"events": [{"code": 193, "name": "MADE_UP"}, {"code": 17, "name": "CPU_CYCLES"}]}' >a.json
	echo '{"events": {"MADE_UP": {"code": "0x00C1"}}}' >b.json
	for list in a.json b.json; do
		run -0 configs neoverse-n1 --events $list made_up
		assert_output 'config=0xc1 config1=0x0'
	done
}

@test "with two core PMUs, the list's must be named" {
	intel l.json "$ONE"
	run -2 pmufs encode alder-lake --events l.json made.up
	assert_output --partial 'cpu_core=FILE or cpu_atom=FILE'
	run -0 pmufs encode alder-lake --events cpu_atom=l.json made.up
	assert_output --regexp '^cpu_atom type=[0-9]+ config=0x215a [^/]*config3=0x0$'
	run -2 pmufs encode alder-lake --events cpu_atmo=l.json made.up
	assert_output --partial "did you mean 'cpu_atom'?"
}

@test "one warning names each event that can't be expressed, and why" {
	intel l.json "$ONE" \
		'"EventName": "A", "EventCode": "1", "Equal": "1"' \
		'"EventName": "B", "EventCode": "2", "Equal": "1"' \
		'"EventName": "C", "EventCode": "0x100"' \
		'"EventName": "D", "EventCode": "1", "Unit": "NOVEL"' \
		'"EventName": "E", "EventCode": "1", "MSRIndex": "0x123", "MSRValue": "1"' \
		'"EventName": "F", "EventCode": "3C"' \
		'"EventName": "../G", "EventCode": "1"' \
		'"EventName": "H", "EventCode": "0", "Counter": "Fixed counter 3"' \
		'"EventName": "I", "EventCode": "0", "Unit": "IIO", "CounterType": "FREERUN"' \
		'"EventName": "instructions", "EventCode": "1"' \
		'"EventName": "J"' '"EventCode": "1"'
	run -0 --separate-stderr pmufs encode skylake-sp --events l.json made.up
	assert_output --partial config=0x215a
	# shellcheck disable=SC2154
	output=$stderr
	assert_output - <<-'EOF'
		pmufs: warning: l.json: 12 of 13 events can't be expressed:
		  cpu has no vendor.field.Equal: A, B
		  the value needs more than the 8 bits of cpu's 'event': C
		  no PMU has vendor.unit = NOVEL: D
		  cpu has no vendor.msr.0x123: E
		  EventCode is no number in decimal or with 0x: F
		  the name can't stand in an event string: ../G
		  cpu has no fixed counter 3: H
		  the list has no code for a free-running counter: I
		  cpu already has another event of that name: instructions
		  the list gives no code: J
		  the list gives no name: entry 13
	EOF
	run -2 pmufs encode skylake-sp --events l.json cpu/A/
}

@test "a list for another vendor adds nothing" {
	echo '{"events": [{"code": 0, "name": "ZERO"}, {"code": 1, "name": "ONE"}]}' >l.json
	run -2 pmufs encode skylake-sp --events l.json zero
	assert_line '  cpu has no vendor.field.code: ZERO and 1 more'
}

@test "a profile finds its list beside itself, and a later list wins" {
	mkdir there
	intel there/l.json "$ONE"
	intel 'v=2.json' '"EventName": "made.up", "EventCode": "7"'
	printf '%s\n' '[machine]' 'include = skylake-sp' 'events = cpu = l.json' '[pmu cpu]' \
		'count.MADE.UP = 42' >there/m.ini
	run -0 configs there/m.ini made.up
	assert_output 'config=0x215a config1=0x0'
	run -0 configs there/m.ini --events v=2.json made.up
	assert_output 'config=0x7 config1=0x0'
	run -0 configs skylake-sp --set machine:events=there/l.json made.up
	rm there/l.json
	run -2 pmufs check there/m.ini
	assert_output 'there/m.ini:3: events: there/l.json: No such file or directory'
}

@test "publish_events shows them in events/, where perf finds them" {
	intel l.json "$ONE"', "MSRIndex": "0x3F6", "MSRValue": "4"'
	pmufs export skylake-sp --events l.json plain
	assert [ ! -e plain/devices/cpu/events/MADE.UP ]
	pmufs export skylake-sp --events l.json --set machine:publish_events=yes sys
	assert_equal "$(cat sys/devices/cpu/events/MADE.UP)" 'event=0x5a,umask=0x21,ldlat=0x4'
	run env SYSFS_PATH="$PWD/sys" perf stat -vv -e cpu/MADE.UP/ true
	assert_line --regexp '^ +config +0x215a'
	run -0 pmufs check skylake-sp --events l.json --set machine:publish_events=yes
}

@test "counter constraints are read, for cores with SMT or without" {
	intel l.json '"EventName": "A", "EventCode": "1", "Counter": "0,2,3"' \
		'"EventName": "B", "EventCode": "2", "Counter": "0,1,2,3", "CounterHTOff": "0,1,2,3,4,5,6,7"' \
		'"EventName": "C", "EventCode": "3", "Counter": "0,1,2,3", "CounterHTOff": "0,1,2,3"'
	run -0 pmufs show skylake-sp cpu --events l.json --set cpu:counters=8
	assert_line --regexp '^  A +event=0x1 on counters 0,2-3 '
	assert_line --regexp '^  B +event=0x2 \(from a list\)$'
	assert_line --regexp '^  C +event=0x3 on counters 0-3 '
}

@test "a byte order mark, CRLF and a bare array change nothing" {
	printf '\xef\xbb\xbf[\r\n{%s}\r\n]\r\n\r\n' "$ONE" >l.json
	run -0 configs skylake-sp --events l.json made.up
	assert_output 'config=0x215a config1=0x0'
}

@test "spaces around a value and a whole number with a point change nothing" {
	intel l.json '"EventName": " MADE.UP ", "Unit": "PCU ", "EventCode": 90.0, "UMask": " 0x21"'
	run -0 configs skylake-sp --events l.json made.up
	assert_output 'config=0x215a config1=0x0'
}

@test "a file that is no list gets one error" {
	refused() {
		run -2 pmufs encode skylake-sp --events l.json cycles
		assert_output --regexp "^l.json$1"
		assert_equal "${#lines[@]}" 1
	}
	refused ': No such file'
	: >l.json && refused ': the file is empty'
	printf '{"Events": [\n{"EventName": "A"' >l.json && refused ':2: not valid JSON: it ends too early'
	printf '[\n\n{"EventName" "A"}]' >l.json && refused ':3: not valid JSON'
	printf '[{%s}]\n[]' "$ONE" >l.json && refused ':2: not valid JSON: more follows'
	echo '{"Metrics": []}' >l.json && refused ': not an event list'
	echo '[1, 2]' >l.json && refused ': not an event list'
	echo '[]' | iconv -t UTF-16 >l.json && refused ': holds a NUL byte; .* UTF-8'
	head -c 1000001 /dev/zero | tr '\0' '[' >l.json && refused ': more objects and arrays than the limit'
	truncate -s 65M l.json && refused ':1: the file grows past the limit of 64 MiB'
}

@test "a malformed vendor key is an error at its line" {
	intel l.json "$ONE"
	printf '%s\n' '[pmu cpu]' 'vendor.field.UMask = umask<<64' >bad.ini
	run -2 pmufs encode skylake-sp --with bad.ini --events l.json made.up
	assert_output --partial 'bad.ini:2: vendor.field.UMask: write FIELD or FIELD<<BITS'
}

@test "under run, a constraint limits a group, and a name has its count and is in the trace" {
	intel l.json '"EventName": "NARROW", "EventCode": "0x5a", "Counter": "2"' \
		'"EventName": "ALSO", "EventCode": "0x5b", "Counter": "2"' \
		'"EventName": "WIDE", "EventCode": "0x5c", "Counter": "0,1,2,3"'
	run -0 pmufs run skylake-sp --events l.json --set cpu:count.narrow=4242 --trace trace -- \
		probe 'open a pmu=cpu config=0x5a' 'open b pmu=cpu config=0x5b group=a' \
		'open c pmu=cpu config=0x5c group=a' 'spin 10' 'read a'
	assert_line 'open b: EINVAL'
	assert_line 'open c: ok'
	assert_line 'read a: 8 4242'
	run -0 grep -c NARROW trace
	run -0 pmufs run skylake-sp -- probe 'open a pmu=cpu config=0x5a' 'open b pmu=cpu config=0x5b group=a'
	assert_line 'open b: ok'
}
