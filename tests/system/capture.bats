#!/usr/bin/env bats
# pmufs capture of folders, archives and the machine that it runs on.
# shellcheck disable=SC2154 # run sets $stderr.
load helpers

# put FILE TEXT: a file that holds TEXT and a newline.
put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "$2" >"$1"
}

# pmu FOLDER TYPE
pmu() {
	put "$1/type" "$2"
	put "$1/format/event" config:0-7
	put "$1/events/ticks" event=0x2a
}

# Exports a machine, captures that as it.ini, and compares the two machines' trees.
round_trip() {
	pmufs export "$@" first.tar --root
	pmufs capture first.tar -o it.ini
	pmufs export it.ini second.tar --root
	cmp first.tar second.tar
}

# Prints a file of it.ini's tree.
served() {
	pmufs export it.ini it.tar
	tar -xOf it.tar "$1"
}

@test "every bundled machine comes back from its export, with no warning" {
	for machine in $(machines); do
		echo "$machine"
		run -0 round_trip "$machine"
		refute_output --partial warning
	done
}

@test "every quirk comes back from its export" {
	for quirk in "$PMUFS_SOURCE"/profiles/quirks/*.ini; do
		echo "$quirk"
		round_trip nehalem --with "$quirk"
	done
}

@test "random machines come back from their exports" {
	for seed in {1..12}; do
		echo "seed $seed"
		pmufs generate --seed "$seed" >random.ini
		round_trip random.ini
	done
}

@test "an irregular topology comes back, and is said in a few terms" {
	cat >odd.ini <<-'END'
		[machine]
		offline = 5
		possible = 0-63
		[topology]
		core = 0-15%8 16-23/1
		socket = 0-3,8-11,16-19 4-7,12-15,20-23
		cluster = 0-15%8 16-23/4
		node = socket
		node_id = 8,2
		[node 250]
		memory = 1T
	END
	round_trip odd.ini
	run -0 cat it.ini
	assert_line 'offline = 5'
	assert_line 'node_id = 8,2'
	assert_line '[node 250]'
	assert_line --regexp '^core = .* [0-9,-]*16-23/1$'
}

@test "the script, run on each machine, gives back its tree" {
	pmufs capture --script >script
	for machine in $(machines); do
		echo "$machine"
		pmufs run --cache "$machine" -- sh script
		pmufs capture pmufs-dump.txt -o it.ini
		pmufs export "$machine" first.tar --root
		pmufs export it.ini second.tar --root
		cmp first.tar second.tar
	done
}

@test "the script's dump survives mail, and one that was cut is refused" {
	pmufs capture --script >script
	pmufs run nehalem -- sh script
	pmufs capture pmufs-dump.txt -o plain.ini
	sed 's/^/> /; s/$/\r/' pmufs-dump.txt | pmufs capture - -o mailed.ini
	pmufs diff plain.ini mailed.ini
	head -n 300 pmufs-dump.txt >cut.txt
	run -2 pmufs capture cut.txt
	assert_output --partial 'cut.txt: the dump is truncated'
}

@test "this machine's PMUs and CPUs are captured as they are" {
	pmufs capture -o it.ini
	pmufs export it.ini copy --root
	for file in /sys/bus/event_source/devices/*/{type,cpumask,format/*,events/*}; do
		[[ ! -e $file ]] || cmp "$file" "copy$file"
	done
	assert_equal "$(lscpu -p --sysroot copy)" "$(lscpu -p)"
}

@test "under run, capture gives back the machine that it runs on" {
	pmufs run alder-lake -- pmufs capture -o it.ini
	pmufs export alder-lake first.tar --root
	pmufs export it.ini second.tar --root
	cmp first.tar second.tar
}

@test "instances fold, and take their driver's rules" {
	round_trip skylake-sp
	run -0 grep -A3 -F '[pmu uncore_imc]' it.ini
	assert_line --regexp '^like = intel-imc'
	assert_line 'instances = 6'
	run -1 grep '^cpumask = [0-9]' it.ini
}

@test "PMUs that sit on nodes fold by node" {
	round_trip wire-speed
	run -0 cat it.ini
	assert_line 'per = node'
	assert_line 'path = system/node/node{node}/mem_ctlr{i}'
}

@test "numbers with gaps, types out of order and differing files fold too" {
	for each in 0:20 2:11 7:12; do
		pmu "sys/devices/box_${each%:*}" "${each#*:}"
		put "sys/devices/box_${each%:*}/alias" "unit${each#*:}"
	done
	run -0 pmufs capture sys
	assert_line 'numbers = 0,2,7'
	assert_line 'type = 20,11-12'
	assert_line './alias = !list unit20 unit11 unit12'
}

@test "a root is found at any depth, in any kind of archive" {
	pmu report/host/sys/devices/platform/soc:0/box 9
	put report/host/sys/devices/system/cpu/online 0-1
	put report/etc/acpi/events/lid close
	pmufs capture report -o folder.ini
	grep -x 'path = platform/soc:0/box' folder.ini
	tar -cJf report.tar.xz report
	python3 -m zipfile -c report.zip report
	pmufs capture report.tar.xz | cmp - folder.ini
	pmufs capture - <report.zip | cmp - folder.ini
}

@test "a folder of PMUs, and one PMU's folder, are roots too" {
	pmu pmus/box 9
	for source in pmus pmus/box; do
		pmufs capture "$source" -o it.ini
		run -0 pmufs encode it.ini box/ticks/
		assert_output --partial 'box type=9 config=0x2a '
	done
}

@test "tar's padding is dropped, and odd bytes and names are kept" {
	pmu sys/devices/box 9
	truncate -s 4096 sys/devices/box/{type,format/event}
	printf 'event=1' >sys/devices/box/events/bare
	printf ' a ; b # "c" \033[2J\0{n}\n\n' >'sys/devices/box/x = [y] #'
	put sys/devices/box/caps/word '!remove'
	pmufs capture sys -o it.ini
	assert_equal "$(served devices/box/type | wc -c)" 2
	for file in events/bare 'x = [y] #' caps/word; do
		tar -xOf it.tar --no-wildcards "devices/box/$file" | cmp - "sys/devices/box/$file"
	done
	run -1 grep $'\033' it.ini
}

@test "broken files are kept, each with a warning" {
	pmu sys/devices/box 9
	pmu sys/devices/twin 9
	put sys/devices/box/format/umask config:15-8
	put sys/devices/box/events/ticks.scale much
	put sys/devices/box/cpumask 0-
	run -0 pmufs capture sys -o it.ini
	assert_line --partial 'warning: box/format/umask is malformed'
	assert_line --partial 'warning: box/events/ticks.scale is no number'
	assert_line --partial 'warning: box/cpumask is no list'
	assert_line --partial 'warning: twin has the type of box'
	grep '^# warning: box/format/umask' it.ini
	assert_equal "$(served devices/box/cpumask) $(served devices/twin/type)" '0- 9'
}

@test "links and paths never lead out of a dump" {
	pmu private/outside 77
	put private/cpuinfo 'model name : private'
	pmu dump/sys/devices/box 9
	mkdir -p dump/proc dump/sys/bus/event_source/devices
	ln -s ../../../devices/box ../../../../../private/outside dump/sys/bus/event_source/devices
	ln -s "$PWD/private/outside" dump/sys/bus/event_source/devices/absolute
	ln -s ../../private/cpuinfo dump/proc/cpuinfo
	ln -s "$PWD/private/cpuinfo" dump/sys/devices/box/events/link
	mkfifo dump/sys/devices/box/pipe
	tar -cPf dump.tar dump dump/../private/outside
	for source in dump dump.tar; do
		run -0 --separate-stderr pmufs capture "$source"
		assert_line '[pmu box]'
		refute_output --regexp 'private|77'
		assert_regex "$stderr" 'skipped the link box/events/link'
	done
}

@test "no host name, serial number or command line is kept" {
	cat >pi.ini <<-'END'
		[cpuinfo]
		each = processor\t: {cpu}
		each = identification  : 5EC4E7
		line = Serial\t\t: 00005EC4E7
		[cpus all]
		topology/ppin = 0x5EC4E7
	END
	pmufs export pi.ini sosreport-5EC4E7 --root
	put sosreport-5EC4E7/proc/cmdline root=5EC4E7
	put sosreport-5EC4E7/proc/sys/kernel/hostname 5EC4E7
	pmufs capture sosreport-5EC4E7 -o it.ini
	pmufs run pi.ini -- sh -c "$(pmufs capture --script)"
	run -1 grep -i 5EC4E7 it.ini pmufs-dump.txt
	grep 'identification  : 000000' it.ini pmufs-dump.txt
}

@test "several roots are refused, with the way to choose" {
	pmu both/old/sys/devices/before 9
	pmu both/new/sys/devices/after 9
	tar -cf both.tar both
	run -2 pmufs capture both.tar -o it.ini
	assert_output 'both.tar: it holds 2 trees; choose with --root PATH, one of: both/new/sys both/old/sys'
	[[ ! -e it.ini ]]
	run -0 pmufs capture both.tar --root both/new
	assert_line '[pmu after]'
	refute_line '[pmu before]'
}

@test "an archive that was cut anywhere is refused" {
	pmufs export nehalem whole.tar
	gzip -k whole.tar
	head -c 2000 whole.tar.gz >cut.tar.gz
	head -c 2000 whole.tar >inside.tar
	head -c 1024 whole.tar >between.tar
	echo precious >it.ini
	for archive in cut.tar.gz inside.tar between.tar; do
		run -2 pmufs capture "$archive" -o it.ini
		assert_output --partial "$archive: the archive is truncated or damaged"
	done
	assert_equal "$(<it.ini)" precious
}

@test "an archive that unpacks past the limit is refused by its first header" {
	truncate -s 3G huge
	tar -cf - huge | head -c 10240 >huge.tar
	run -2 pmufs capture huge.tar
	assert_output --partial '2048 MiB unpacked'
}

@test "a source with nothing usable is refused by name" {
	mkdir folder
	: >empty
	echo 'It crashes on my machine.' >prose
	for source in folder empty prose; do
		run -2 pmufs capture "$source"
		assert_output --regexp "^$source: nothing usable: "
	done
	run -2 pmufs capture absent
	assert_output --partial "can't read absent: No such file"
}

@test "a source is never overwritten" {
	echo /sys/devices/box/type:9 >report
	run -2 pmufs capture report -o ./report
	assert_output --partial 'is a source'
}

@test "the layout of 2010 is understood, so its events encode" {
	pmufs export wire-speed-2010 tree --root
	pmufs capture tree -o it.ini
	run -0 pmufs encode it.ini mem_ctlr/partial_cacheline_read_retried/
	assert_equal "${#lines[@]}" 8
	assert_line --partial " config=$(cat tree/sys/devices/system/node/node3/mem_ctlr1/events/partial_cacheline_read_retried/config) "
}
