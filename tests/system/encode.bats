# encode and decode, with perf as the judge.
load helpers

@test "encode prints a line for each matching PMU" {
	run -0 pmufs encode skylake-sp cpu/mem-loads/
	assert_output "cpu type=4 config=0x1cd config1=0x3 config2=0x0 config3=0x0"
	run -0 pmufs encode wire-speed mem_ctlr/partial_cacheline_write_retried/
	assert_equal "$(grep -c '^mem_ctlr_[0-7] type=[0-9]* config=0x2 ' <<<"$output")" 8
}

@test "decode gives the terms and the name" {
	run -0 pmufs decode skylake-sp 4 0x1cd 3
	assert_output --regexp '^cpu/event=0xcd,umask=0x1,[a-z_]+=0x3/ mem-loads$'
	run -0 pmufs decode wire-speed type=0 config=1
	assert_output "cpu/event=0x2/ instructions"
}

@test "JSON keeps all 64 bits" {
	run -0 jq -r '.[0].config1' <(pmufs encode --json wire-speed cpu/config1=18446744073709551615/)
	assert_output 0xffffffffffffffff
	run -0 jq -r .name <(pmufs decode --json wire-speed 4 0x111)
	assert_output branch-misses
}

@test "a field in config4 is encoded, decoded and traced" {
	local wide=(--set machine:attr_size=176 --set cpu:format/filter=config4:4-11)
	run -0 pmufs encode wire-speed "${wide[@]}" cpu/event=1,filter=3/
	assert_output "cpu type=4 config=0x1 config1=0x0 config2=0x0 config3=0x0 config4=0x30"
	run -0 pmufs decode wire-speed "${wide[@]}" 4 1 0 0 0 0x30
	assert_output "cpu/event=0x1,filter=0x3/"
	pmufs run wire-speed "${wide[@]}" --trace trace -- probe 'try type=4 config=1 size=144 config4=0x30'
	run -0 jq -r '[.attr.config4, .event, .result] | join(" ")' trace
	assert_output "0x30 cpu/event=0x1,filter=0x3/ ok"
}

@test "one bad event or number gives exit 2 and no result" {
	run -2 pmufs encode wire-speed cpu/event=1/ cpu/evnt=1/
	assert_output --regexp "^pmufs: cpu/evnt=1/: .*did you mean 'event'\?$"
	run -2 pmufs decode wire-speed 4 c0
	assert_output --partial "hex needs its 0x"
	run -2 pmufs decode wire-speed 999 0
	assert_output --partial "no PMU has type 999"
}

@test "encode agrees with perf on random formats and event strings, refusals included" {
	python3 "$BATS_TEST_DIRNAME/encode-against-perf.py" --seed 1 --machines 8
}

@test "a bundled machine encodes as a copy of it does, whose rules and rates are checked" {
	printf '[machine]\ninclude = alder-lake\n' >copy.ini
	local -a events=(cycles L1-dcache-loads:u cpu_core/mem-loads/pp uncore_clock/clockticks/)
	run -0 pmufs encode copy.ini --json "${events[@]}"
	local whole=$output
	run -0 pmufs encode alder-lake --json "${events[@]}"
	assert_output "$whole"

	printf '[pmu cpu_core]\nrate.cycles = 1 +\n' >>copy.ini
	run -2 pmufs encode copy.ini cycles
	assert_output --partial "copy.ini:4: "
	run -2 pmufs encode alder-lake --set 'cpu_core:reject=nonsense' cycles
	assert_output --partial "reject: "
}
