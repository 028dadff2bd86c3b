#!/usr/bin/env bats
# However a reporter spells the same facts, the machine is the same; and what is no fact is not read.
# shellcheck disable=SC2016 # The prompts are text.
load helpers
load pasting

BOX=/sys/devices/box

# like PLAIN SPELLING...: each spelling gives the profile that the first does. \n ends a line.
like() {
	printf '%b\n' "$1" | pmufs capture - -o plain.ini 2>/dev/null
	for spelling in "${@:2}"; do
		printf '%b\n' "$spelling" | pmufs capture - -o it.ini 2>notes || true
		diff plain.ini it.ini || fail "with these notes: $(<notes), on: $spelling"
		rm it.ini
	done
}

@test "a command may be wrapped, commented, or use a variable" {
	like "$BOX/type:12" \
		"C:\\\\> adb shell cat $BOX/type\n12" \
		"\$ docker run --rm debian cat $BOX/type\n12" \
		"❯ cat $BOX/type # its number       12:00:01\n12" \
		"\$ P=$BOX\n\$ cat \${P}/type\n12" \
		"[me@host box]# pwd\n$BOX\n[me@host box]# cat type\n12" \
		"me@host:$BOX# cat type\n12\nme@host:~/src# cat type\n33" \
		"me@host:~# cat $BOX/type\n12me@host:~# exit"
}

@test "a sentence, a list or a table may hold a command and its output" {
	like "$BOX/type:12" \
		"\`cat $BOX/type\` gives \`12\`." \
		"cat $BOX/type -> 12" \
		"Output of cat $BOX/type:\n12" \
		"\$ cat $BOX/type\nOutput:\n12" \
		"<details><summary><b>cat $BOX/type</b></summary>\n<p>\n\n\`\`\`\n12\n\`\`\`" \
		"[code]\$ cat $BOX/type\n12[/code]" \
		"- \`$BOX/type\`: \`12\`" \
		"| file | value |\n|---|---|\n| $BOX/type | 12 |"
}

@test "what a log puts before each line changes nothing" {
	for prefix in 'Fri, 02 Jan 2026 03:04:05 GMT ' 'Jan  2 03:04:05 host job[12]: ' '[   12.345678] ' \
		'[Fri Jan  2 03:04:05 2026] ' 'web-1  | ' '2026/01/02 03:04:05 INFO '; do
		spellings+=("$prefix+ cat $BOX/type\n${prefix}12")
	done
	like "$BOX/type:12" "${spellings[@]}"
}

@test "the numbers of an editor or of bat are no values, and those of a table are no line numbers" {
	like "$BOX/type:12\n$BOX/cpumask:3" \
		"7 \$ cat $BOX/type\n8 12\n9 \$ cat $BOX/cpumask\n10 3" \
		" 1: $BOX/type:12\n 2: $BOX/cpumask:3" \
		"───┬───\n   │ File: $BOX/type\n───┼───\n 1 │ 12\n───┴───\n$BOX/cpumask:3"
	like 'CPU SOCKET CORE\n0 0 0\n1 0 0\n2 0 1' 'CPU\tSOCKET\tCORE\n0\t0\t0\n1\t0\t0\n2\t0\t1'
}

@test "a script's commands may all come before their output" {
	like "$BOX/type:12\n$BOX/cpumask:3" \
		"##[group]Run cat $BOX/type\ncat $BOX/type\ncat $BOX/cpumask\nshell: /usr/bin/bash -e {0}\nenv:\n  CC: gcc\n##[endgroup]\n12\n3"
}

@test "one command may go on for several lines, and one line may hold several" {
	like "$BOX/type:12\n$BOX/cpumask:3" \
		"\$ cat $BOX/type \\\\\n>   $BOX/cpumask\n12\n3" \
		"\$ cat $BOX/type && echo --- && cat $BOX/cpumask\n12\n---\n3"
}

@test "what follows a request to run a command again replaces no value" {
	for reply in '$ cat FILE\n\n42' '    $ cat FILE\n7'; do
		printf '%b\n' "$BOX/cpumask:0\nCould you run this?\n${reply/FILE/$BOX/cpumask}" | capture
		assert_file $BOX/cpumask 0
		assert_note 'which may be prose'
	done
}

@test "a loop or a glob over the PMUs gives a file of each" {
	like "\$ grep . $BUS/*/type\n$BUS/box/type:12\n$BUS/breakpoint/type:5\n$BUS/software/type:1\n$BUS/tracepoint/type:2" \
		"\$ for d in $BUS/*; do echo \$(basename \$d) \$(cat \$d/type); done\nbox 12\nbreakpoint 5\nsoftware 1\ntracepoint 2" \
		"\$ ls $BUS\nbox  breakpoint  software  tracepoint\n\$ cat $BUS/*/type\n12\n5\n1\n2"
	like "$BUS/cpu_atom/cpus:4-7\n$BUS/cpu_core/cpus:0-3" '$ cat /sys/devices/cpu_*/cpus\n4-7\n0-3'
}

@test "ls has many forms, and the words below it are no names" {
	like "\$ ls $BUS\nbox\nbreakpoint\nsoftware\ntracepoint" \
		"\$ ls -m $BUS\nbox, breakpoint, software,\ntracepoint" \
		"\$ ls $BUS\nbox  breakpoint  software  tracepoint\nweird" \
		"\$ ls -1 $BUS\nbox\nbreakpoint\nsoftware\ntracepoint\nthanks" \
		"\$ ls $BUS\nbox  breakpoint  software  tracepoint\nRun \`ls $BUS\` again\n\nlater" \
		"\$ ls -l $BUS\ninsgesamt 0$(printf '\\nlrwxrwxrwx 1 root root 0 3. Jan 10:00 %s -> ../../../devices/%s' box{,} breakpoint{,} software{,} tracepoint{,})"
}

@test "a listing with dots in it is not whole" {
	printf '%s\n' "\$ ls $BUS" 'amd_df  breakpoint ... software tracepoint' | capture --base zen4
	[[ -d root$BUS/cpu ]]
}

@test "a name in /sys/devices that may be a PMU is not dropped in silence" {
	printf '%s\n' '$ ls /sys/devices' 'cpu  odd_0  platform  software  system' | capture
	assert_note 'may or may not be PMUs: odd_0'
}

@test "answers, advice and the files of other devices are not the machine's" {
	like "$BOX/type:12\nkernel.perf_event_paranoid = 4" \
		"$BOX/type:12\nkernel.perf_event_paranoid = 4\nTry this:\nkernel.perf_event_paranoid=1"
	like "$BOX/type:12" \
		"$BOX/type:12\nAnd \`cat $BOX/caps/pmu_name\`\nLater" \
		"$BOX/type:12\n$BOX/format/event:missing" \
		"$BOX/type:12\nI think it has software events only." \
		"$BOX/type:12\n/sys/devices/virtual/block/loop0/events:media_change\n/sys/devices/virtual/workqueue/cpumask:ff"
}

@test "lscpu is read in other languages" {
	like "$(x86_summary GenuineIntel 6 94 8 2 4 1)" \
		'架构： x86_64\nCPU: 8\n厂商 ID： GenuineIntel\n型号名称： Example CPU\nCPU 系列： 6\n型号： 94\n每个核的线程数： 2\n每个座的核数： 4\n座： 1' \
		'Architektur: x86_64\nByte-Reihenfolge: Little Endian\nCPU(s): 8\nAnbieterkennung: GenuineIntel\nModellname: Example CPU\nProzessorfamilie: 6\nModell: 94\nThread(s) pro Kern: 2\nKern(e) pro Sockel: 4\nSockel: 1'
}

@test "lscpu's labels may be in bold, or in a comment" {
	like 'CPU(s): 6\nVendor ID: ARM' '**CPU(s):** 6\n**Vendor ID**: ARM' '# CPU(s): 6\n# Vendor ID: ARM'
}

@test "words in the place of lines end no cpuinfo" {
	like "$(stanza 0 GenuineIntel 6 85)" \
		"$(stanza 0 GenuineIntel 6 85 | sed '3a [... skipped ...]')" \
		"$(stanza 0 GenuineIntel 6 85 | sed '3a (more of the same)')"
}

@test "the rows that lscpu's table leaves out are on the socket of their neighbours" {
	printf '%s\n' 'CPU SOCKET CORE' '0 0 0' '1 1 1' ... '4 1 4' | capture
	assert_file "$CPUS"/cpu1/topology/package_cpus_list 1-4
}

@test "numactl's lists may be shortened" {
	like 'node 0 cpus: 0 2 4 6\nnode 1 cpus: 1 3 5 7' 'node 0 cpus: 0 2 ... 6\nnode 1 cpus: 1, 3, 5, 7'
	like 'node 0 cpus: 0 1 2\nnode 1 cpus: 3 4' 'node 0 cpus: 0-2\nnode 1 cpus: 3-4'
	printf '%s\n' 'available: 2 nodes (0-1)' 'node 0 cpus: 0 1' | capture
	assert_note "skipped 1 of numactl's 2 nodes"
}

@test "the kernel's line about the core PMU may be broken in two" {
	like 'Performance Events: unsupported p6 CPU model 85 no PMU driver, software events only.' \
		'[ 0.1] Performance Events: unsupported p6 CPU model 85 no PMU\ndriver, software events only.'
	like 'Performance Events: Fam17h+ core perfctr, AMD PMU driver.' \
		'[ 0.1] Performance Events:\n[ 0.1] Fam17h+ core perfctr, AMD PMU driver.'
}

@test "a RISC-V PMU that logs that it can't sample counts, and refuses to sample" {
	printf 'riscv-pmu-sbi: %s\n' '16 firmware and 4 hardware counters' \
		'Perf sampling/filtering is not supported as sscof extension is not available' | capture
	counts cycles
	run ! pmufs run it.ini -- perf record -e r3 -o perf.data true
	assert_output --partial sampling
}

@test "the kernel's version may stand below its label, or after its command" {
	like 'Linux box 7.3.1 #1 SMP' '### Kernel version\n\n7.3.1' '`uname -r`: 7.3.1' 'Linux 7.3.1-arch1 x86_64'
}

@test "perf list names no PMU of perf's own" {
	printf '%s\n' 'msr/tsc/ [Kernel PMU event]' 'tool/duration_time/ [Kernel PMU event]' | capture
	assert_pmus msr
}
