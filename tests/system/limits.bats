# A profile past a limit is refused at once, and a stranger's profile is only data.
load helpers

# refused LINE CAUSE: big.ini is refused there within 1.5 GiB and 20 seconds of CPU time.
refused() {
	run -2 prlimit --as=$((1536 << 20)) --cpu=20 pmufs export big.ini out
	assert_output --regexp "^big.ini:$1: .*$2"
	[ ! -e out ]
}

# repeat COUNT FORMAT: prints the format for each number from 1.
repeat() {
	awk -v count="$1" -v format="$2" 'BEGIN { for (i = 1; i <= count; i++) printf format, i }'
}

@test "the largest machine loads" {
	printf '[machine]\nsockets = 1024\ncores = 8\nthreads = 2\n[pmu a]\ninstances = 16381\n' >big.ini
	run -0 prlimit --as=$((1536 << 20)) --cpu=20 pmufs encode big.ini a_16380/config=1/
	assert_output --partial "type=16386 "
}

@test "too many CPUs, nodes, PMUs or counters" {
	printf '[machine]\nsockets = 16384\ncores = 16384\nthreads = 16384\n' >big.ini
	refused 4 "limit of 16384 CPUs"
	printf '[machine]\npossible = 0-4000000000\n' >big.ini
	refused 2 "limit of 0-16383"
	printf '[node 1024]\n' >big.ini
	refused 1 "limit of 1024"
	printf '[machine]\nsockets = 1024\n[pmu a]\nper = socket\ninstances = 16384\n' >big.ini
	refused 5 "limit of 16384"
	printf '[pmu a]\ncounters = 49\n' >big.ini
	refused 2 "limit of 0 to 48"
}

@test "too many sections or conditions" {
	repeat 70000 '[template t%d]\n' >big.ini
	refused 65537 "limit of 65536"
	repeat 257 '[cache c%d]\nlevel = 1\n' >big.ini
	refused 513 "limit of 256"
	repeat 1025 '[cpus %d]\n' >big.ini
	refused 1025 "limit of 1024"
	awk 'BEGIN { for (i = 0; i < 5000; i++) printf "[node %d,%d]\n", i / 100, i % 100 }' >big.ini
	refused 4097 "limit of 4096"
	{ printf '[pmu a]\nfault.zero = ' && repeat 1000000 'config,'; } >big.ini
	refused 2 "limit of 256"
}

@test "includes and likes that nest or multiply" {
	for i in {1..40}; do printf '[machine]\ninclude = %d.ini\n' $((i + 1)) >"$i.ini"; done
	run -2 pmufs export 1.ini out
	assert_output --partial "33.ini:2: include: nested deeper than the limit of 32"
	echo '[machine]' >41.ini
	{ echo '[machine]' && repeat 5000 'include = 41.ini\n'; } >big.ini
	refused 4098 "limit of 4096"
	for i in {1..30}; do printf '[pmu p%d]\nlike = p%d p%d\n' "$i" $((i + 1)) $((i + 1)); done >big.ini
	echo '[pmu p31]' >>big.ini
	refused '[0-9]+' "too much inherited"
}

@test "a profile or a file that is too large" {
	truncate -s 100G big.ini
	refused 1 "limit of 64 MiB"
	repeat 70000 '#%01022d\n' >big.ini
	refused 65537 "limit of 64 MiB"
	printf '[sys]\n./a = %01048576d\n' 0 >big.ini
	refused 2 "limit of 1 MiB"
	{ printf '[sys]\n./a = !list' && repeat 600000 ' a'; } >big.ini
	refused 2 "limit of 1 MiB"
}

@test "a small profile that would make a huge machine" {
	{ printf '[pmu a]\ninstances = 16000\n' && repeat 1000 './f%d = !remove\n'; } >big.ini
	refused 1 "limit of 4000000"
	printf '[pmu a]\ninstances = 16000\n./f = %01000000d\n' 0 >big.ini
	refused 3 "512 MiB"
	{ printf '[template t]\n./f = !list' && repeat 500000 ' a' && repeat 16000 '\n[pmu p%d]\nlike = t'; } >big.ini
	refused 2 "512 MiB"
	{ printf '[machine]\ncores = 16384\n' && repeat 256 '[cache c%d]\nlevel = 1\n'; } >big.ini
	refused '[0-9]+' "limit of 4000000"
	printf '[machine]\ncores = 16384\n[cpuinfo]\neach = %010000d\n' 0 >big.ini
	refused 4 "limit of 64 MiB"
}

@test "placeholders that are many, or slow to fill" {
	{ printf '[pmu a]\ninstances = 16000\n./rdpmc = !each ' && repeat 300000 '{i}'; } >big.ini
	refused 3 "limit of 256"
	{ printf '[machine]\ncores = 16384\n[pmu a]\ninstances = 16000\n./f = !each ' && repeat 256 '{cpus}'; } >big.ini
	refused 5 "limit of 1000000"
	{ printf '[machine]\ncores = 16384\n[cpus all]\n./f = !each ' && repeat 256 '{node}' && repeat 1000 '\n[cpus %d]'; } >big.ini
	refused 4 "limit of 1000000"
	{ printf '[machine]\ncores = 16384\n[cpuinfo]\neach = ' && repeat 256 '{cpu}'; } >big.ini
	refused 4 "limit of 1000000"
}

@test "long runs of one byte take no quadratic time" {
	{ head -c 8000000 /dev/zero | tr '\0' '\r' && echo '[x]'; } >big.ini
	refused 8000001 "unknown section"
	{ printf '[node 0]\ndistances = 1' && head -c 8000000 /dev/zero | tr '\0' ' ' && echo x; } >big.ini
	refused 2 "no number"
}

@test "a pipe or a device that a profile names is refused, not waited for" {
	mkfifo pipe
	for name in pipe /dev/zero; do
		printf '[machine]\ninclude = %s\n' "$name" >big.ini
		refused 2 "no profile"
		printf '[machine]\nevents = %s\n' "$name" >big.ini
		refused 2 "not a regular file"
	done
}

@test "a profile's text never reaches the terminal as an escape sequence" {
	local escape=$'\e]0;x\a\xc2\x9b\x9b' command
	mkdir path
	printf '%s\n' '[machine]' "description = $escape" "source = $escape" "[pmu a$escape]" 'type = 9' \
		"format/f$escape = config:0-7" "events/e$escape = 1" "events/g = $escape" >path/odd.ini
	printf '[machine]\n%s = 1\n' "$escape" >bad.ini
	for command in list 'list --json' 'decode odd 9 1' 'decode odd 9 1 --json' 'encode odd a*/config=1/' \
		'show odd' 'check odd' 'diff odd no-pmu' 'export bad.ini out'; do
		read -ra words <<<"$command"
		PMUFS_PATH=path run pmufs "${words[@]}"
		assert_output --partial 'x1b]0;x'
		if LC_ALL=C grep -q $'[\e\a\x9b]' <<<"$output"; then fail "pmufs $command"; fi
	done
}

@test "what reaches a command's environment is a plain word" {
	printf '[machine]\ncpuid = x LD_PRELOAD=y\n' >big.ini
	refused 2 "letters, digits"
	printf '[machine]\nlibpfm = ../x\n' >big.ini
	refused 2 "letters, digits"
}

@test "under run, a profile can't replace what is no part of a machine" {
	local files=(/sys/class/net/lo/{mtu,address} /sys/devices/virtual/net/lo/type)
	printf '%s\n' '[sys]' 'class/net/lo/mtu = 1' 'devices/virtual/net/lo/type = 1' 'fs/cgroup/x = 1' >files.ini
	printf '%s\n' '[sys]' 'class/net = !link ../devices' >link.ini
	printf '%s\n' '[pmu virtual]' './net/lo/address = 1' >pmu.ini
	for profile in files.ini link.ini pmu.ini; do
		pmufs run "$profile" -- cat "${files[@]}" >seen 2>warnings
		cat "${files[@]}" | cmp - seen
		grep -q "stays the host's" warnings
	done
}
