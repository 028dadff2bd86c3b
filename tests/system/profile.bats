# Reading profiles: finding them, their layers, and bad input.
load helpers

# refused MESSAGE LINE...: an export of these lines gets exit 2 and that message, and leaves nothing.
refused() {
	printf '%s\n' "${@:2}" >bad.ini
	run -2 pmufs export bad.ini out
	assert_output --partial "$1"
	assert_equal "${#lines[@]}" 1
	[ ! -e out ]
}

@test "every bundled machine loads, alone and under every quirk" {
	local quirk
	run -0 pmufs list
	refute_output --partial warning
	for name in $(machines); do
		assert_line --regexp "^$name +[^ ]"
		pmufs encode "$name" task-clock
	done
	for quirk in "$PMUFS_SOURCE"/profiles/quirks/*.ini; do
		pmufs encode skylake-sp --with "$quirk" task-clock
	done
}

@test "the stored profile of version 1 loads, and means what it did" {
	pmufs export --root "$PMUFS_SOURCE/tests/data/version-1.ini" root
	cd root/sys
	run -0 cat devices/system/{cpu/online,node/online,node/node5/distance,cpu/cpu4/cache/index1/id} \
		bus/event_source/devices/box_7/{type,cpumask,where,turn} devices/cpu/caps/core \
		devices/system/cpu/cpu2/cpufreq/name ../proc/sys/kernel/perf_event_paranoid
	assert_output "$(printf '%s\n' 0-6 0,2,5 '40 40 10' 20 23 4 '2 4-7' b yes '2 4 0 0 4 2 7 {}' 1)"
	printf 'a\0\x80\t\r\n\\"' | cmp - class/hwmon/hwmon0/bytes
	[ ! -e devices/unwanted ]
	[ ! -e devices/cpu/events/old ]
	run -0 grep -c '0xd0[b56]$' ../proc/cpuinfo
	assert_output 7
}

@test "the stored profile with the later keys of driver rules opens" {
	run -0 pmufs show "$PMUFS_SOURCE/tests/data/version-1-rules.ini" rules
	assert_output --partial 'first,second config1'
	assert_output --partial '0,1,2,4,5,6'
}

@test "the stored profile with the later keys of samples, workloads and CPUID opens" {
	run -0 pmufs show "$PMUFS_SOURCE/tests/data/version-1-samples.ini"
	assert_line 'cpuid 1 leaf.0x1a: eax=0x20000003'
	assert_line 'workload ipc: 1.75'
	assert_line 'phase spike backend_bound: 80%'
	run -0 pmufs show "$PMUFS_SOURCE/tests/data/version-1-samples.ini" cpu
	assert_line --regexp '^ +branch_depth +24$'
	assert_line --regexp '^ +payload .*loads source weight'
}

@test "the stored profile of version 1 has every key that the manual lists" {
	local keys
	# shellcheck disable=SC2016
	mapfile -t keys < <(sed -n '/^## \[machine\]/,/^## LIMITS/p' "$PMUFS_SOURCE/docs/profile-format.md" |
		grep -E '^- (`[a-z_.]+`(, | \(repeats.*)?)+\\$' | grep -oP '`\K[a-z_.]+(?=`)')
	[ ${#keys[@]} -gt 60 ]
	for key in "${keys[@]}"; do
		grep -q "^$key =" "$PMUFS_SOURCE"/tests/data/version-1*.ini || fail "$key is missing"
	done
}

@test "indentation, line endings, a BOM, the case of keywords and comments change nothing" {
	cp "$PMUFS_SOURCE/profiles/wire-speed.ini" clean.ini
	{
		printf '\xef\xbb\xbf'
		sed -E '/^(description|source)/!s/[^=]$/& ; note # more/; s/^(\[[a-z]+|[a-z_]+ )/\U&/; s/^/ \t/; s/$/\r/' clean.ini
	} >typed.ini
	pmufs export --root clean.ini clean.tar
	pmufs export --root typed.ini typed.tar
	cmp clean.tar typed.tar
}

@test "a list of 4,096 CPUs on one line arrives whole" {
	printf '[machine]\ncores = 8192\noffline = %s\n' "$(seq -s, 1 2 8191)" >long.ini
	run -0 pmufs decode long.ini 1 1
	sed -i 's/8191$/8192/' long.ini
	run -2 pmufs decode long.ini 1 1
	assert_output --partial "long.ini:3: offline: the machine has no CPU 8192"
}

@test "include, --with and --set lie over each other in that order" {
	mkdir directory
	printf '%s\n' '[pmu x]' ./{a,b,c,d}=base >directory/base.ini
	printf '%s\n' '[pmu x]' ./{b,c,d}=main '[machine]' include=base.ini >directory/main.ini
	printf '%s\n' '[pmu x]' ./{c,d}=with >over.ini
	pmufs export --set x:./d=set directory/main.ini out --with over.ini
	run -0 cat out/devices/x/{a,b,c,d}
	assert_output $'base\nmain\nwith\nset'
}

@test "a name is looked up in PMUFS_PATH, and may build on the bundled one" {
	mkdir mine wire-speed
	printf '%s\n' '[machine]' 'include = wire-speed' '[pmu cpu]' 'type = 44' >wire-speed.ini
	run -0 pmufs encode wire-speed.ini cpu/event=1/
	assert_output --partial "type=44 "
	cp wire-speed.ini mine
	PMUFS_PATH=absent:mine run -0 pmufs encode wire-speed cpu/event=1/
	assert_output --partial "type=44 "
	run -0 pmufs encode wire-speed cpu/event=1/
	assert_output --partial "type=4 "
}

@test "a profile may come through a pipe" {
	run -0 pmufs encode <(printf '[pmu x]\ntype = 9\n') x/config=1/
	assert_output "x type=9 config=0x1 config1=0x0 config2=0x0 config3=0x0"
}

@test "an unknown key, section or profile gets the nearest known one" {
	refused "bad.ini:2: unknown key 'countres'; did you mean 'counters'?" '[pmu a]' 'countres = 2'
	refused "bad.ini:2: unknown section 'machnie'; did you mean 'machine'?" '' '[machnie]'
	refused "bad.ini:1: unknown section 'cpu'" '[cpu]'
	refused "bad.ini:2: no profile 'zem4'" '[machine]' 'include = zem4'
	assert_output --partial "did you mean 'zen4'?"
	run -2 pmufs encode zen4 --set cpo:counters=2 cycles
	assert_output --partial "no section 'cpo'; did you mean 'cpu'?"
}

@test "an include cycle is refused" {
	printf '[machine]\n\ninclude = bad.ini\n' >other.ini
	refused "other.ini:3: include: a cycle" '[machine]' 'include = other.ini'
	refused "bad.ini:2: include: a cycle" '[machine]' 'include = bad.ini'
}

@test "two PMUs with one name, type or path are refused" {
	refused "bad.ini:2: two PMUs have the name 'a'" '[pmu a]' '[pmu a]'
	refused "bad.ini:3: two PMUs have the name 'a'" '[pmu a]' '[pmu b]' 'name = a'
	refused "bad.ini:4: two PMUs have the type '9'" '[pmu a]' 'type = 9' '[pmu b]' 'type = 9'
	refused "bad.ini:2: two PMUs have the type '1'" '[pmu a]' 'type = 1'
	refused "bad.ini:3: two PMUs have the path 'a'" '[pmu a]' '[pmu b]' 'path = a'
	refused "bad.ini:1: devices/system/cpu is already in use" '[pmu a]' 'path = system/cpu'
}

@test "a path that leaves the tree is refused" {
	refused "bad.ini:2: the path '../../a' leaves the tree" '[pmu a]' 'path = ../../a'
	refused "bad.ini:2: the path '../a' leaves the tree" '[sys]' '../a = 1'
	refused "bad.ini:2: a: the link to '../..' leaves the tree" '[sys]' './a = !link ../..'
	assert_equal "$(ls -A)" bad.ini
}

@test "bad usage is exit 2, but 125 from run, where 2 may be the command's" {
	run -2 pmufs export zen4 out --rot
	assert_line --partial "did you mean '--root'?"
	run -125 pmufs run zen4 --cahce -- true
	run -125 pmufs run
}

@test "what is no profile is named as such" {
	printf '[machine]\n' | iconv -t UTF-16 >wide.ini
	run -2 pmufs export wide.ini out
	assert_output --partial "wide.ini:1: a NUL byte: the file is UTF-16"
	run -2 pmufs export . out
	assert_output --partial "not a profile but a directory"
	run -2 pmufs export /dev/zero out
	assert_output --partial "not a profile but a device"
}
