load helpers

# Writes m.ini: a PMU with an 8-bit event field, and these lines from line 3 on.
pmu_with() {
	printf '%s\n' '[pmu box]' 'format/event = config:0-7' "$@" >m.ini
}

@test "every bundled machine is clean" {
	mapfile -t names < <(machines)
	run -0 pmufs check "${names[@]}"
	assert_output ''
}

@test "a quirk has findings just if it calls itself malformed" {
	for file in "$PMUFS_SOURCE"/profiles/quirks/*.ini; do
		expected=$(grep -c '^description = Malformed' "$file" || true)
		run "-$expected" pmufs check skylake-sp --with "$file"
	done
}

@test "what real kernels show is no finding" {
	pmu_with 'format/all = config:0-63' 'format/split = config1:32-35,0-7,18-18' \
		'events/a = !exact "event=0x01"' 'events/a.scale = !exact "6.103515625e-5"' \
		'events/a.unit = MiB' 'events/b = !exact "event=0x02\0\0\0"' 'events/c = event=?' \
		'events/d = config=0x100000' 'events/e = 0xc0' 'type = 4'
	run -0 pmufs check m.ini
	assert_output ''
}

@test "a bad format is told with its line, and not again for each event that uses it" {
	pmu_with 'format/a = config:15-8' 'format/b = config:60-64' 'format/c = conf:1' 'events/e = a=1'
	run -1 pmufs check m.ini
	assert_line -n 0 'm.ini:3: box/format/a: the range 15-8 runs backwards; write 8-15'
	assert_line -n 1 'm.ini:4: box/format/b: bit 64 is out of range (0-63)'
	assert_line -n 2 --partial "m.ini:5: box/format/c: 'conf' is no format"
	assert_equal "${#lines[@]}" 3
}

@test "an event may not use a missing term or too large a value" {
	pmu_with 'events/a = event=1,umask=2' 'events/b = event=0x100' 'events/c = !error EIO'
	run -1 pmufs check m.ini
	assert_line --regexp "^m.ini:3: box/events/a: .*'umask', which format/ lacks"
	assert_line --regexp '^m.ini:4: box/events/b: .*0x100 does not fit, the maximum is 255'
	assert_line 'm.ini:5: box/events/c: reading it fails with EIO'
}

@test "a scale must be a number" {
	for scale in 0,5 nan 1e999 '2 MiB'; do
		pmu_with 'events/a = event=1' "events/a.scale = $scale"
		run -1 pmufs check m.ini
		assert_output --partial "m.ini:4: box/events/a.scale: '$scale' is no number"
	done
}

@test "a cpumask may not list absent CPUs, however it is given" {
	for key in cpumask ./cpumask; do
		pmu_with "$key = 0,28"
		run -1 pmufs check m.ini
		assert_output --partial 'box/cpumask: lists 28, but the present CPUs are 0-3'
	done
}

@test "cpus may list CPUs that can be plugged in" {
	pmu_with 'cpus = 0-7'
	run -0 pmufs check m.ini --set machine:possible=0-7
	run -1 pmufs check m.ini
	assert_output --partial 'box/cpus: lists 4-7, but the possible CPUs are 0-3'
}

@test "the kernel's fixed types are not for drivers" {
	for type in 'type = 0' 'type = 3' './type = 1' './type = 2' './type = 5'; do
		pmu_with "$type"
		run -1 pmufs check m.ini
		assert_line --partial "box/type: ${type##* } is the kernel's type for"
	done
	pmu_with '[pmu software]' 'type = 9'
	run -1 pmufs check m.ini
	assert_output --partial 'software/type: is 9, but the kernel always gives software type 1'
}

@test "a type file must hold a number of its own" {
	pmu_with 'instances = 3' './type = !list 9 9 0x10'
	run -1 pmufs check m.ini
	assert_line -n 0 'm.ini:4: box_1/type: box_0 has type 9 too'
	assert_line -n 1 --partial "m.ini:4: box_2/type: '0x10' is no decimal number"
}

@test "a fault is told once for all instances, at the first that has it" {
	pmu_with 'instances = 4' 'events/a = nope=1' 'events/b = !list event=1 event=256'
	run -1 pmufs check m.ini
	assert_line -n 0 --partial 'box_0/events/a'
	assert_line -n 1 --partial 'box_1/events/b'
	assert_equal "${#lines[@]}" 2
}

@test "--json lists the findings" {
	pmu_with 'format/a = config:9-8'
	run -1 pmufs check --json no-pmu m.ini
	assert_equal "$(jq -c '.[] | [.profile, .file, .line, .kind, .pmu, .path]' <<<"$output")" \
		'["m.ini","m.ini",3,"format","box","format/a"]'
	run -0 pmufs check --json no-pmu
	assert_equal "$(jq length <<<"$output")" 0
}

@test "a profile that does not load is an error, and the others are still checked" {
	pmu_with 'format/a = config:9-8'
	run -2 pmufs check absent m.ini
	assert_line --partial absent
	assert_line --partial 'runs backwards'
	run -2 --separate-stderr pmufs check --json absent
	assert_output ''
}
