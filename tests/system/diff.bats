load helpers

# profile FILE LINE...: a PMU with two fields and an event, and then those lines.
profile() {
	printf '%s\n' '[pmu box]' 'format/event = config:0-7' 'format/umask = config:8-15' \
		'events/reads = event=0x04,umask=0x03' "${@:2}" >"$1"
}

@test "no bundled machine differs from itself" {
	for name in $(machines); do
		run -0 pmufs diff "$name" "$name"
		assert_output ''
	done
}

@test "every quirk is a difference" {
	for file in "$PMUFS_SOURCE"/profiles/quirks/*.ini; do
		run -1 pmufs diff nehalem nehalem --with "$file"
	done
}

@test "another spelling is no difference" {
	profile a.ini 'events/reads.scale = 0.5' 'caps/name = x' 'reject = event=1, umask>2: EINVAL why' \
		'count.reads = 5' '[machine]' 'description = one' 'cores = 2' 'threads = 2'
	profile b.ini 'format/event = config:4-7,0-3' 'events/reads = !exact "umask=3,event=4\0"' \
		'events/reads.scale = 5e-1' 'caps/name = !exact "x"' './cpumask = 0' \
		'reject = config&0xff00>0x200, config&0xff=1: EINVAL' \
		'COUNT.READS = 5' '[machine]' 'description = two' '[topology]' 'core = 0,2 1,3'
	run -0 pmufs diff a.ini b.ini
	assert_output ''
}

@test "folded instances equal the same PMUs written out" {
	profile a.ini 'instances = 2' './id = !each box{n}'
	profile b.ini 'name = box_0' './id = box0' '[pmu box_1]' 'like = box' './id = box1'
	run -0 pmufs diff a.ini b.ini
}

@test "fields and events are added, removed and changed" {
	profile a.ini 'events/old = event=1' 'events/hot = event=2' 'events/slow = event=3,period=5'
	profile b.ini 'format/edge = config:18' 'events/hot = event=2,edge' 'events/slow = event=3,period=6'
	run -1 pmufs diff a.ini b.ini
	assert_output - <<-'EOF'
		+ field box/edge: config:18
		~ event box/hot: event=2 -> event=2,edge
		- event box/old: event=1
		~ event box/slow: event=3,period=5 -> event=3,period=6
	EOF
}

@test "an event changes when its field moves, and instances tell it once" {
	profile a.ini 'instances = 3'
	run -1 pmufs diff a.ini a.ini --set box:format/umask=config:16-23
	assert_output - <<-'EOF'
		~ field box_[0-2]/umask: config:8-15 -> config:16-23
		~ event box_[0-2]/reads: config=0x304 -> config=0x30004
	EOF
}

@test "PMUs come and go, and their types move" {
	profile a.ini 'instances = 4' '[pmu last]'
	profile b.ini 'instances = 2' '[pmu last]' '[pmu new]'
	run -1 pmufs diff a.ini b.ini
	assert_output - <<-'EOF'
		- pmu box_[2-3]: 2 fields, 1 event
		~ file last/type: 10 -> 8
		+ pmu new: 0 fields, 0 events
	EOF
}

@test "rules differ, and so does their order" {
	profile a.ini 'counters = 4' 'place = event=1: 0' 'place = umask=1: 1'
	profile b.ini 'counters = 2' 'place = umask=1: 1' 'place = event=1: 0' 'reject = umask=9: EPERM'
	run -1 pmufs diff a.ini b.ini
	assert_output - <<-'EOF'
		~ rule box/counters: 4 -> 2
		~ rule box/place order: event=1: 0 | umask=1: 1 -> umask=1: 1 | event=1: 0
		+ rule box/reject: umask=9: EPERM
	EOF
}

@test "the topology differs" {
	printf '%s\n' '[machine]' 'cores = 2' 'threads = 2' '[cpus 0-3]' './cpu_capacity = 1024' >a.ini
	printf '%s\n' '[machine]' 'include = a.ini' 'numbering = adjacent' 'offline = 3' \
		'[cpus 2-3]' './cpu_capacity = 446' '[node 4]' 'memory = 1G' >b.ini
	run -1 pmufs diff a.ini b.ini
	assert_line '~ topology core: 2: 0,2 1,3 -> 2: 0-1 2-3'
	assert_line '~ topology online: 0-3 -> 0-2'
	assert_line '+ topology node4: 1G, distances 21 10'
	assert_line '~ file cpu*/cpu_capacity: 0-3: 1024 -> 0-1: 1024; 2-3: 446'
}

@test "a long value is shown from where it differs, and whole in JSON" {
	long=$(printf 'x%.0s' {1..300})
	profile a.ini "./text = ${long}old"
	profile b.ini "./text = ${long}new"
	run -1 pmufs diff a.ini b.ini
	assert_output --regexp '^~ file box/text: \.\.\.x{24}old -> \.\.\.x{24}new$'
	run -1 pmufs diff --json a.ini b.ini
	assert_equal "$(jq -c '.[]' <<<"$output")" \
		"{\"change\":\"changed\",\"kind\":\"file\",\"pmus\":[\"box\"],\"name\":\"text\",\"old\":\"${long}old\",\"new\":\"${long}new\"}"
}

@test "a change stays on its line and can't steer the terminal" {
	profile a.ini
	profile b.ini './text = !exact "a\nb\x1b[2J"'
	run -1 pmufs diff a.ini b.ini
	assert_output '+ file box/text: a\nb\x1b[2J'
}

@test "a profile that does not load is an error" {
	run -2 pmufs diff no-pmu absent
	assert_output --partial absent
}
