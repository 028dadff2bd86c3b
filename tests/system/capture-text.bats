#!/usr/bin/env bats
# pmufs capture of pastes and perf headers. The real tools write the texts.
# shellcheck disable=SC2154,SC2016 # run sets $stderr; the commands are for another shell.
load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cat >box.ini <<-'END'
		[machine]
		sockets = 2
		cores = 2
		threads = 2
		cpuid = GenuineIntel-6-55-4
		[pmu cpu]
		context = core
		type = 4
		format/event = config:0-7
		format/umask = config:8-15
		events/cpu-cycles = event=0x3c
		caps/max_precise = 3
		[pmu box]
		type = 23
		path = pci0000:00/0000:00:02.0/box
		format/event = config:0-7,32-35
		format/port = config1:4-6
		events/reads = event=0x1a5,port=3
		events/reads.unit = MiB/s
	END
}

# Prints a command after a prompt, and then what it prints on the machine.
typed() {
	echo "me@host:~\$ $1"
	pmufs run box.ini -- bash -c "$1" 2>&1 || true
}

# Asserts that the paste on standard input holds all of the PMU "box".
assert_has_box() {
	pmufs capture - -o it.ini
	run -0 pmufs encode it.ini box/reads/
	assert_output --partial 'box type=23 config=0x1000000a5 config1=0x30 '
	grep -x 'events/reads.unit = MiB/s' it.ini
}

BOX=/sys/bus/event_source/devices/box

@test "grep, from wherever it was run" {
	typed "grep -r . $BOX/" | assert_has_box
	typed "grep . $BOX/* $BOX/*/*" | assert_has_box
	typed 'grep -r . /sys/devices/pci0000:00/0000:00:02.0/box' | assert_has_box
	grep -x 'path = pci0000:00/0000:00:02.0/box' it.ini
	typed "cd $BOX && grep -r ." | assert_has_box
	typed "cd $BOX/.. && grep -r . box/" | tail -n +2 | assert_has_box
}

@test "tail and head, with and without blank lines" {
	typed "tail -n +1 $BOX/type $BOX/*/*" | assert_has_box
	typed "head $BOX/type $BOX/format/* $BOX/events/*" | grep . | assert_has_box
}

@test "cat, after prompts of any kind" {
	for file in type format/event format/port events/reads events/reads.unit absent; do
		typed "cat $BOX/$file"
	done >pasted
	assert_has_box <pasted
	sed 's/^me@host:~\$/[root@host ~]#/' pasted | assert_has_box
	sed 's/^me@host:~\$/% sudo/' pasted | assert_has_box
}

@test "cat of many files is skipped, since it does not say whose each value is" {
	{
		typed "cat $BOX/type"
		typed "cat $BOX/format/*"
	} >pasted
	run -0 pmufs capture pasted
	assert_output --partial "skipped 'cat $BOX/format/*'"
	refute_output --partial config:
}

@test "ls -l says which PMUs there are, and where" {
	typed 'ls -l /sys/bus/event_source/devices/' >pasted
	run -0 pmufs capture pasted
	assert_line '[pmu cpu]'
	assert_line 'path = pci0000:00/0000:00:02.0/box'
	assert_line '# guessed: the type of: box'
}

@test "mail and Markdown around a paste change nothing" {
	typed "grep -r . $BOX/" >pasted
	pmufs capture pasted -o plain.ini
	{
		printf '\xef\xbb\xbfSubject: Re: box is broken\r\n\r\nOn Monday, you wrote:\r\n'
		sed 's/^/> > /; s/$/ \r/' pasted
	} | pmufs capture - | cmp - plain.ini
	{
		printf 'Here it is:\n\n```console\n'
		sed 's/^/\xc2\xa0   /; s/\(event\|port\|type\|reads\):/& /' pasted
		printf '```\nThanks!\n'
	} | pmufs capture - | cmp - plain.ini
}

@test "prose about a file is not its value" {
	{
		typed "grep -r . $BOX/"
		echo "$BOX/format/port: this one looks wrong to me"
	} | assert_has_box
}

@test "of two sources that disagree, the later wins, and it is said" {
	typed "grep -r . $BOX/" >old
	echo "$BOX/type:31" >new
	run -0 pmufs capture old new
	assert_line 'type = 31'
	assert_line '# box/type is given twice, and differs; the later one is used'
}

@test "a perf header gives the topology, the PMUs and their capabilities" {
	pmufs run box.ini -- perf record -q -e cpu-clock -o perf.data true
	perf report -i perf.data --header-only -I >header
	run -0 pmufs capture header -o it.ini
	grep -x 'caps/max_precise = 3' it.ini
	run -1 grep -E "$(hostname)|perf record" it.ini
	pmufs export box.ini real --root
	pmufs export it.ini copy --root
	assert_equal "$(lscpu -p=cpu,core,socket,node --sysroot copy)" \
		"$(lscpu -p=cpu,core,socket,node --sysroot real)"
	cmp {real,copy}/sys/bus/event_source/devices/box/type

	typed "grep . $BOX/format/* $BOX/events/*" | cat header - | assert_has_box
	pmufs capture header -o it.ini
	fold -s -w 60 header | sed 's/^/> /' | pmufs capture - | grep -x 'type = 23'
}

@test "a binary perf.data names the command that makes text of it" {
	pmufs run box.ini -- perf record -q -e cpu-clock -o perf.data true
	run -2 pmufs capture perf.data
	assert_output --partial 'perf report --header-only -I'
}

@test "a bundled profile with the same CPU is suggested, and fills the gaps" {
	cat >header <<-'END'
		# nrcpus avail : 2
		# cpuid : GenuineIntel,6,85,7
		# sibling sockets : 0-1
		# sibling threads : 0-1
		# pmu mappings: cpu = 4, software = 1, uncore_imc_0 = 40, tool = 4294967294
	END
	run -0 pmufs capture header
	assert_output --partial "'--base skylake-sp'"
	refute_line '[pmu tool]'
	run -0 pmufs capture header --base skylake-sp -o it.ini
	assert_line --partial 'filled in from the base: missing files of: cpu, uncore_imc_0'
	run -0 pmufs encode it.ini uncore_imc/cas_count_read/
	assert_output --regexp '^uncore_imc_0 type=40 config=0x304 [^
]*$'
	run -0 pmufs run it.ini -- nproc --all
	assert_output 2
}

@test "a base adds nothing to a directory that was shown whole" {
	typed 'grep . /sys/devices/cpu/format/*' >whole
	typed 'cat /sys/devices/cpu/format/umask' >part
	run -0 pmufs capture whole --base skylake-sp
	assert_line 'sockets = 2'
	assert_line '[pmu uncore_imc]'
	refute_line --partial 'format/cmask'
	run -0 pmufs capture part --base skylake-sp
	assert_line 'format/cmask = config:24-31'
}

@test "PMUs that come from a base keep its rules and rates" {
	echo /sys/devices/box/type:90 >pasted
	pmufs capture pasted --base zen4 -o it.ini
	run -1 pmufs diff zen4 it.ini
	refute_output --partial cpu/
	grep -x 'usual.power = 130' it.ini
}

@test "what only a base has comes with its generic events, its verdicts and its devices" {
	echo /sys/devices/box/type:900 >pasted
	printf '%s\n' '[machine]' 'attr_size = 128' '[pmu odd]' 'context = core' 'sampling = EINVAL' \
		'exclude = EPERM:user,idle' 'generic = cycles=0x11, LLC-loads=0x12/3, *=EINVAL' >odd.ini
	for base in rk3399 nehalem-2012 dual-gpu wire-speed odd.ini; do
		pmufs capture pasted --base "$base" -o it.ini
		run -1 pmufs diff "$base" it.ini
		assert_equal "$(grep -vE '^\+ (pmu box|file /proc/cpuinfo):|/scope: ' <<<"$output")" ''
	done
	pmufs capture pasted --base wire-speed-2010 -o it.ini
	assert_equal "$(pmufs encode it.ini cpu/instructions/)" "$(pmufs encode wire-speed cpu/instructions/)"
}

@test "UTF-16 is refused with the fix" {
	echo "$BOX/type:9" | iconv -t UTF-16 >pasted
	run -2 pmufs capture pasted
	assert_output --partial 'save a text as UTF-8'
}

@test "the report in the manual is reproduced as the manual shows" {
	page=$PMUFS_SOURCE/docs/capture.md
	sed -n '/^#!/,/^printf/p' "$page" >evcode
	chmod +x evcode
	sed -n '/^```text/,/^```$/{/^```/!p}' "$page" >report.md
	sed -n '/^```console/,/^```$/{/^```/!p}' "$page" >session
	sed -n 's/^\$ //p' session >commands
	assert_equal "$(bash -e commands 2>&1)" "$(grep -v '^\$ ' session)"
}
