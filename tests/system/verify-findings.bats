# How verify groups failures, runs repeated cases once, and keeps known bugs from failing CI.
# shellcheck disable=SC2016 # The scripts in single quotes are for the shell that verify starts.
load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cat >m.ini <<-END
		[pmu box]
		instances = 2
		format/edge = config:18
		format/event = config:0-7,32-35
		format/filter = config1:0-15
		events/reads = event=0x1c2,edge
		events/WRITES = event=0x2,filter=0x3
		events/tagged = event=0x11,filter=?
	END
	# Two bugs: it fills only a field's first range, and it refuses names with capitals.
	buggy=(sh -c 'case $1 in *[[:upper:]]*) exit 1 ;; esac; exec event-parser first-range "$1"' sh {})
}

# Runs --all with the machines of this test, and only the cases of their PMU.
all_with_box() {
	PMUFS_PATH=$PWD/machines pmufs verify --all --filter ' box_' "$@"
}

@test "each bug is one finding, with its cause and a small example" {
	run -1 pmufs verify m.ini --json -- "${buggy[@]}"
	run -0 jq -r '.findings[] | "\(.count) \(.fault) \(.example.event): \(.cause)"' <<<"$output"
	assert_output '4 first-range box/event=0xfff/: a field that is split into ranges
1 nothing-opened box/WRITES/: a named event; a name with capitals'
}

@test "--brief shows only the findings, whose examples and commands fail too" {
	run -1 pmufs verify m.ini --brief -- event-parser first-range {}
	assert_line --index 0 'FAILED m.ini box_1/event=0xfff/ and 3 more'
	assert_line '1 finding'
	refute_line --partial 'ok '
	sed -n 's/^    //p' <<<"$output" >small.ini
	run -1 sh -c "$(sed -n 's/^  repeat: //p' <<<"$output")"
	assert_line 1..1
	run -1 pmufs verify small.ini --filter box/event=0xfff/ -- event-parser first-range {}
	assert_equal "$(cat small.ini)" $'[pmu box]\nformat/event = config:0-7,32-35'
}

@test "a failure that needs one PMU's name says so" {
	printf '[pmu odd]\nformat/event = config:0-7\n' >>m.ini
	run -1 pmufs verify m.ini --brief -- \
		sh -c 'case $1 in odd/*) exit 1 ;; esac; exec event-parser correct "$1"' sh {}
	assert_line "  cause: the PMU 'odd'"
	assert_line '1 finding'
}

@test "a case that repeats another is run once, and has its result" {
	sed 's/^instances.*/&\ntype = 50/' m.ini >same.ini
	run -0 pmufs verify m.ini same.ini --kind maximum --json -- \
		sh -c 'echo "$1" >>ran; exec event-parser correct "$1"' sh {}
	assert_equal "$(jq -c '[.cases, .repeated]' <<<"$output") $(wc -l <ran)" '[4,2] 2'
	run -1 pmufs verify m.ini same.ini --filter event=0xfff/ -- event-parser first-range {}
	assert_line '#   not run, since it repeats m.ini box_1/event=0xfff/'
	assert_line --partial 'actual: box_1 type=51 config=0xff '
}

@test "a case with other bits or other neighbours repeats nothing" {
	sed 's/0-7,32-35/0-7,40-43/' m.ini >moved.ini
	sed 's/filter=?/filter=1/' m.ini >plain.ini
	run -0 pmufs verify m.ini moved.ini plain.ini --filter event=0xfff/ --json -- event-parser correct {}
	assert_equal "$(jq -c '[.cases, .repeated]' <<<"$output")" '[3,0]'
}

@test "--all leaves out the layouts that no kernel has" {
	run -0 pmufs verify --all --cases --kind event
	assert_line --regexp '^nehalem cpu/'
	refute_line --regexp '^(nehalem-2012|wire-speed-2010) '
}

@test "--expect can name a kind" {
	echo too-large >known
	run -0 pmufs verify m.ini --expect known -- event-parser truncation {}
	run -1 pmufs verify m.ini --expect known -- event-parser first-range {}
	echo 'box_1/* truncation too-large' >known
	run -0 pmufs verify m.ini --expect known --filter edge -- event-parser truncation {}
	echo 'too-large overflow' >known
	run -1 pmufs verify m.ini --expect known --filter edge -- event-parser truncation {}
}

@test "a machine that joins --all fails only for a bug that is not yet expected" {
	mkdir machines
	cp m.ini machines/old.ini
	run -1 all_with_box --save-failures known -- "${buggy[@]}"
	sed 's/0-7,32-35/0-7,20-23/' m.ini >machines/a-new.ini
	run -0 all_with_box --expect known -- "${buggy[@]}"
	assert_line --partial '5 failures on machines that --expect does not name are excused'
	sed -i /WRITES/d machines/old.ini
	run -1 all_with_box --expect known --brief -- "${buggy[@]}"
	assert_line 'FAILED a-new box_0/WRITES/'
	assert_line '1 finding'
}

@test "a known cause does not excuse a new failure on a machine that the file names" {
	mkdir machines
	cp m.ini machines/old.ini
	echo 'old box_1/event=0xfff/ first-range' >known
	run -1 all_with_box --expect known -- event-parser first-range {}
}

@test "the command that repeats a case keeps --kernel, and config4 is diagnosed" {
	run -1 pmufs verify m.ini --kernel 7.3 --set box:format/more=config4:0-7 --filter more=1/ \
		--stdout -- sh -c 'echo type=$(cat /sys/bus/event_source/devices/$1/type) config=0' sh '{pmu}'
	assert_line --partial 'config4-ignored: '
	assert_line --regexp 'repeat: pmufs verify m.ini .*--kernel 7.3 '
}

@test "where a sandbox hides perf_event_open, the parser is not blamed" {
	run -2 event-parser --forbid-opens pmufs verify m.ini -- event-parser correct {}
	assert_line --partial "can't see what a program opens, since a sandbox answers perf_event_open"
	refute_line --partial 'not ok'
	run -0 event-parser --forbid-opens pmufs verify m.ini --stdout -- event-parser --print correct {}
}

@test "a bug that fails every case does not hide one with another message" {
	cat >two.ini <<-END
		[pmu a]
		format/event = config:0-7
		format/umask = config:8-15
		[pmu b]
		format/event = config:0-7,32-35
		format/umask = config:8-15
	END
	cat >parser <<-'END'
		cd /sys/bus/event_source/devices/$1/format
		for field in *; do
			! grep -q , $field || { echo "can't parse '$field' of $1"; exit 1; }
		done
		for field in *; do
			case $2 in *$field=*) ;; *) echo "no value for $field"; exit 1 ;; esac
		done
		exec event-parser correct "$1/$2/"
	END
	run -1 pmufs verify two.ini --filter ' [ab]/' --brief --json -- sh "$PWD/parser" '{pmu}' '{terms}'
	assert_equal "$(jq -r '.findings[].cause' <<<"$output")" \
		$'a format field elsewhere in the PMU\na field that is split into ranges elsewhere in the PMU'
}
