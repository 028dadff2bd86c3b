load helpers

@test "each PMU is drawn where it belongs" {
	printf '%s\n' '[machine]' 'sockets = 2' 'cores = 2' 'threads = 2' 'offline = 7' \
		'[pmu cpu]' 'context = core' 'type = 4' '[pmu mem]' 'per = node' 'instances = 2' \
		'[pmu link]' '[pmu gpu]' 'scope = machine' '[node 5]' 'memory = 1G' >m.ini
	run -0 pmufs show m.ini
	assert_equal "$(sed 's/─//g; s/  */ /g' <<<"$output" | grep -v L1d)" "$(
		cat <<-'EOF'
			m.ini
			2 sockets, 3 nodes, 4 cores, 8 CPUs (1 offline, marked *), 10 PMUs

			┌ socket 0 ┐
			│ ┌ node 0, 16G ┐ │
			│ │ [0,4] [1,5] │ │
			│ │ cpu type 4 CPUs 0-1,4-5 │ │
			│ │ mem_[0-1] type 6-7 CPU 0 │ │
			│ └┘ │
			│ link type 10 CPU 0 │
			└┘
			┌ socket 1 ┐
			│ ┌ node 1, 16G ┐ │
			│ │ [2,6] [3,7*] │ │
			│ │ cpu type 4 CPUs 2-3,6 │ │
			│ │ mem_[2-3] type 8-9 CPU 2 │ │
			│ └┘ │
			│ link type 10 CPU 2 │
			└┘
			┌ node 5, 1G ┐
			│ no CPUs │
			└┘
			┌ whole machine ┐
			│ software type 1 │
			│ tracepoint type 2 │
			│ breakpoint type 5 │
			│ gpu type 11 CPU 0 │
			└┘
		EOF
	)"
}

@test "the boxes of every machine are 80 columns wide" {
	for name in $(machines); do
		assert_equal "$(pmufs show "$name" | jq -Rnc '[inputs | select(test("^[┌│└]")) | length] | unique')" '[80]'
	done
}

@test "--json agrees with the exported tree" {
	pmufs export alder-lake sys
	pmufs show alder-lake --json >m.json
	assert_equal "$(jq -r '.pmus[] | "\(.name)/type:\(.type)"' m.json | sort)" \
		"$(cd sys/bus/event_source/devices && grep . ./*/type | cut -c3- | sort)"
	assert_equal "$(jq -r '.pmus[] | select(.name == "cpu_atom").cpus' m.json)" "$(cat sys/devices/cpu_atom/cpus)"
	assert_equal "$(jq -r '.cores[].cpus' m.json | sort)" \
		"$(sort -u sys/devices/system/cpu/cpu*/topology/core_cpus_list)"
}

@test "a PMU's fields are a diagram, split and overlapping ones too" {
	printf '%s\n' '[pmu box]' 'format/event = config:0-7,21' 'format/low = config:0-3' \
		'format/ldlat = config1:4-7' 'format/bad = config:9-8' 'events/reads = event=0x102' \
		'reject = low=1: EPERM no' >m.ini
	run -0 pmufs show m.ini box
	assert_output --partial - <<-'EOF'
		config           16        8        0
		  event    ..#..... ........ ########  0-7,21
		  low      ........ ........ ....####  0-3

		config1           0
		  ldlat    ####....  4-7

		malformed fields
		  bad

		events
		  reads  event=0x102
	EOF
	assert_line --regexp '^  reject +low=1: EPERM no$'
	run -0 pmufs show m.ini box --json
	assert_equal "$(jq -c '[.fields[1].mask, .events[0].config, .fields[0].word]' <<<"$output")" \
		'["0x2000ff","0x200002",null]'
}

@test "a PMU is named as for perf, and a slip gets a hint" {
	run -0 pmufs show skylake-sp imc
	assert_line -n 0 --regexp '^uncore_imc_0: .* one of 6 instances$'
	run -2 pmufs show skylake-sp uncore_pcx
	assert_output --partial "did you mean 'uncore_pcu'?"
}

@test "a name can't break the picture or steer the terminal" {
	printf '%s\n' '[pmu "a\x1b[2J\nb"]' >m.ini
	run -0 pmufs show m.ini
	assert_line --partial '│ a\x1b[2J\nb '
}
