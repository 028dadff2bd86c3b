# shellcheck disable=SC2016 # The scripts in single quotes are for the shell that verify starts.
load helpers
load waiting

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cat >m.ini <<-END
		[pmu box]
		instances = 2
		type = 20
		format/edge = config:18
		format/event = config:0-7,32-35
		format/filter = config1:0-63
		format/low = config1:0-3
		events/reads = event=0x1c2,edge
		events/tagged = event=17,filter=?
	END
}

# finds HABIT FAULT: the parser with that habit fails, and only with that fault.
finds() {
	run -1 pmufs verify m.ini --json -- event-parser "$1" {}
	assert_equal "$(jq -r '.faults | keys | join(" ")' <<<"$output")" "$2"
}

@test "the cases cover each field, their combinations and each event" {
	run -0 pmufs verify m.ini --cases
	assert_equal "$(sed 's/^m.ini //; s/\t\(box_. \)\?/ /; s/ config[123]=0x0\b//g' <<<"$output")" \
		'box_0/edge=1/ type=20 config=0x40000
box_1/edge=0x2/ refused
box_0/event=1/ type=20 config=0x1
box_1/event=0xfff/ type=21 config=0xf000000ff
box_0/event=0xd12/ type=20 config=0xd00000012
box_1/event=0x1000/ refused
box_0/filter=1/ type=20 config=0x0 config1=0x1
box_1/filter=0xffffffffffffffff/ type=21 config=0x0 config1=0xffffffffffffffff
box_0/filter=0x87ef3ae369961512/ type=20 config=0x0 config1=0x87ef3ae369961512
box_1/filter=0x10000000000000000/ refused
box_0/low=1/ type=20 config=0x0 config1=0x1
box_1/low=0xf/ type=21 config=0x0 config1=0xf
box_0/low=0xa/ type=20 config=0x0 config1=0xa
box_1/low=0x10/ refused
box_0/event=19/ type=20 config=0x13
box_1/edge=1,event=0xd12,filter=0x87ef3ae369961512/ type=21 config=0xd00040012 config1=0x87ef3ae369961512
box_0/filter=0xffffffffffffffff,low=1/ type=20 config=0x0 config1=0xffffffffffffffff
box_1/reads/ type=21 config=0x1000400c2
box_0/tagged,filter=0x87ef3ae369961512/ type=20 config=0x11 config1=0x87ef3ae369961512'
}

@test "the cases and an export test a parser without pmufs" {
	pmufs export m.ini sys
	pmufs verify m.ini --cases --json >cases.json
	jq -r '.[] | select(.valid) | .event' cases.json |
		SYSFS_PATH=sys xargs -n 1 event-parser --print correct >actual
	jq -r '.[] | select(.valid) | "\(.pmu) type=\(.type) config=\(.config) config1=\(.config1)" +
		" config2=\(.config2) config3=\(.config3)"' cases.json | diff - actual
	assert_equal "$(wc -l <actual)" 15
}

@test "a correct parser passes, in TAP" {
	run -0 pmufs verify m.ini -- event-parser correct {}
	assert_line 1..19
	assert_line 'ok 18 - m.ini box_1/reads/'
	assert_line '# m.ini: 19 of 19 passed'
}

@test "a correct parser passes on bundled and generated machines" {
	run -0 pmufs verify power9-lpar nehalem-2012 --generate 10 --jobs 2 -- event-parser correct {}
}

@test "the program's own probes are ignored" {
	run -0 pmufs verify m.ini -- event-parser probing {}
}

@test "a parser that fills only the first range is diagnosed" {
	finds first-range first-range
}

@test "a parser that starts with the last range is diagnosed" {
	finds last-range-first range-order
}

@test "a parser that truncates is diagnosed" {
	finds truncation truncation
	finds 32-bit-values truncation
}

@test "a parser that ignores config1 is diagnosed" {
	finds no-config1 config1-ignored
	finds one-word wrong-word
}

@test "a parser that reads decimal as hex is diagnosed" {
	finds decimal-as-hex decimal-as-hex
}

@test "a parser that takes the wrong instance or PMU is diagnosed" {
	finds first-instance wrong-instance
	finds two-instances wrong-instance
	finds always-raw wrong-type
}

@test "a parser that lets the last term win is diagnosed" {
	finds last-wins overwritten
}

@test "a program that opens nothing passes no case" {
	run -1 pmufs verify m.ini -- true {}
	assert_line '# total: 0 of 19 passed, 4 skipped, 15 failed (nothing-opened 15)'
	assert_line 'ok 2 - m.ini box_1/edge=0x2/ # SKIP box_0/edge=1/ failed'
}

@test "a refusal counts only if the same field opens at 1, whatever ran before" {
	local parser=(sh -c 'case $1 in *edge*) ;; *) event-parser correct "$1" ;; esac' sh {})
	run -0 pmufs verify m.ini --filter event=0x1000/ -- "${parser[@]}"
	run -1 pmufs verify m.ini --filter edge=0x2/ -- "${parser[@]}"
}

@test "a failure shows the bits by field, and its command repeats it" {
	mv m.ini "it's #1 [a].ini"
	run -1 pmufs verify it*.ini --set box:type=30 --filter reads -- event-parser first-range {}
	assert_line "not ok 1 - it's \\#1 [a].ini box_1/reads/"
	assert_line '#   wanted: box_1 type=31 config=0x1000400c2 config1=0x0 config2=0x0 config3=0x0'
	assert_line '#     event (config:0-7,32-35): wanted 0x1c2, actual 0xc2'
	assert_line '#     edge (config:18): 0x1, as wanted'
	local first=$output
	run -1 sh -c "$(sed -n 's/^#   repeat: //p' <<<"$first")"
	assert_output "$first"
}

@test "--stdout judges printed lines" {
	run -0 pmufs verify m.ini --stdout -- event-parser --print correct {}
	run -1 pmufs verify m.ini --stdout -- event-parser --print no-config1 {}
	assert_line --regexp '^# total: .*\(config1-ignored [0-9]+\)$'
	run -0 pmufs verify m.ini --stdout --filter reads -- printf '%s\r\ntype=21 config=0x1000400c2\r\n' {}
}

@test "placeholders are filled into arguments, and no shell sees them" {
	run -0 pmufs verify m.ini --set 'box:events/$(true)=edge' -- event-parser correct '{pmu}/{terms}/'
	assert_line --partial '/$(true)/'
	run -1 pmufs verify m.ini --filter reads -- echo '{{}} {terms}@{pmu} {other}'
	assert_line '#     {box_1/reads/} reads@box_1 {other}'
}

@test "--jobs changes nothing in the report" {
	run -1 pmufs verify m.ini -- event-parser first-range {}
	local alone=$output
	run -1 pmufs verify m.ini --jobs 3 -- event-parser first-range {}
	assert_output "$alone"
}

@test "a hang and a crash fail their case, and leave nothing running" {
	run -1 pmufs verify m.ini --filter reads --timeout 1 -- \
		sh -c 'setsid sleep 600 & echo $! >pid; wait' {}
	assert_line --partial '(timeout 1)'
	wait_until is_gone "$(cat pid)"
	run -1 pmufs verify m.ini --filter reads -- sh -c 'kill -KILL $$' {}
	assert_line --partial '(crash 1)'
}

@test "ending verify ends the program" {
	pmufs verify m.ini --timeout 600 -- sh -c 'echo $$ >pid; exec sleep 600' {} >/dev/null 3>&- &
	wait_until test -s pid
	kill $!
	wait_until is_gone "$(cat pid)"
}

@test "saved failures are excused, and new ones are not" {
	run -1 pmufs verify m.ini --save-failures known -- event-parser first-range {}
	run -0 pmufs verify m.ini --expect known -- event-parser first-range {}
	assert_line 'not ok 18 - m.ini box_1/reads/ # TODO expected'
	run -1 pmufs verify m.ini --expect known -- event-parser first-instance {}
	run -0 pmufs verify m.ini --expect known -- event-parser correct {}
	assert_line "pmufs: warning: known:1: no failure matches 'm.ini box_1/event=0xfff/ first-range'"
}

@test "a file of expected failures may have patterns, comments and Windows's habits" {
	printf '\xef\xbb\xbf# Split fields\r\n\r\n  box_*/\tfirst-range  # soon\r\n' >known
	run -0 pmufs verify m.ini --expect known -- event-parser first-range {}
	iconv -t utf-16 known >wide
	run -2 pmufs verify m.ini --expect wide -- event-parser first-range {}
	assert_output --partial 'save it as UTF-8'
}

@test "--junit writes XML that holds any text" {
	echo reads >known
	run -1 pmufs verify m.ini --expect known --junit out.xml -- printf '<&"\033\377]]>%s' {}
	run -0 xmllint --xpath 'concat(count(//testcase), " ", count(//failure), " ", count(//skipped))' out.xml
	assert_output '19 14 5'
	run -0 xmllint --xpath 'string(//failure)' out.xml
	assert_line '  <&"\x1b\xff]]>box_0/edge=1/'
}

@test "a terminal gets a progress bar and the failures" {
	run -1 script -qec 'pmufs verify m.ini -- event-parser last-wins {}' /dev/null
	assert_output --partial '[##############################] 19/19, 1 failed'
	assert_output --partial 'FAILED m.ini box_0/filter=0xffffffffffffffff,low=1/'
	refute_output --partial 'ok 1'
}

@test "a failure on a generated machine is shrunk to one field" {
	pmufs verify --generate 1 --seed 2 --json -- event-parser first-range {} >report.json || true
	run -0 jq -j '.failures[0].smallest_profile' report.json
	assert_output $'[pmu box]\nformat/event_ext = config:14-16,31-32'
}

@test "perf passes" {
	run -0 pmufs verify m.ini -- perf stat -e {} true
}

@test "a value that a look-alike PMU takes is no case, as perf opens it there" {
	printf '[pmu twin]\nname = box\nformat/event = config:0-3\n' >twin.ini
	run -0 pmufs encode m.ini --with twin.ini box/event=0x10/
	assert_line --partial 'box_1 type=21 config=0x10 '
	run -0 pmufs verify m.ini --with twin.ini --filter ' box/' -- perf stat -e {} true
	assert_line 1..3
}

@test "a warning that every worker gives is shown once" {
	run -0 pmufs verify m.ini m.ini --set machine:shuffle=1 --no-fuse --jobs 2 -- event-parser correct {}
	assert_equal "$(grep -c 'listings are not shuffled' <<<"$output")" 1
}

@test "malformed files have no cases, with a warning" {
	run -0 pmufs verify m.ini --set box:format/edge=config:9-3 --cases
	assert_line --partial 'no cases for 2 of its fields and events'
	refute_line --partial edge=
}

@test "mistakes on the command line are refused" {
	run -2 pmufs verify -- true {}
	assert_line --partial 'name a profile'
	run -2 pmufs verify m.ini
	assert_line --partial 'the program to test is missing'
	run -2 pmufs verify m.ini -- true
	assert_line --partial 'no argument of the program has {}'
	run -2 pmufs verify m.ini --filter absent -- true {}
	assert_output --partial 'none matches --filter'
	run -2 pmufs verify m.ini --junit absent/out.xml -- true {}
	refute_line 1..19
	run -2 pmufs verify m.ini --junit out.xml -- ./absent {}
	assert_line --partial "can't run './absent'"
	assert [ ! -e out.xml ]
}
