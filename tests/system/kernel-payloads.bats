#!/usr/bin/env bats
# Branch stacks, data addresses and IBS's registers, as perf reads them. See docs/samples.md.
load helpers
load ../conformance/helpers
load hosts

# record PMUFS-ARGUMENT... -- PERF-ARGUMENT...
record() {
	local machine=()
	while [ "$1" != -- ]; do
		machine+=("$1")
		shift
	done
	needs_rings
	pmufs run "${machine[@]}" -- perf record -q -N -m 64 --no-bpf-event -o perf.data "${@:2}"
}

needs_decoder() {
	[ "$(uname -m)" = x86_64 ] || skip "the kernel does not run x86-64's instructions"
}

# samples FIELDS: those of the samples in inner().
samples() {
	perf script -i perf.data --symbols inner -G -F "$1"
}

# The different entries of all branch stacks, as "FROM TO TYPE", without offsets.
branches() {
	samples brstacksym | tr -s ' ' '\n' | sed 's/+0x[0-9a-f]*//g' |
		awk -F/ 'NF > 1 { print $1, $2, $7 }' | sort -u
}

# place_addresses START SIZE: "inside" or "outside" for each sample's data address.
place_addresses() {
	local address
	samples addr | while read -r address; do
		if ((0x$address >= $1 && 0x$address < $1 + $2)); then echo inside; else echo outside; fi
	done
}

# assert_percent PATTERN LOW HIGH: that share of the lines of $output matches.
assert_percent() {
	local percent=$((100 * $(grep -c -- "$1" <<<"$output") / ${#lines[@]}))
	((percent >= $2 && percent <= $3)) || fail "$percent% match '$1', not $2 to $3%"
}

@test "a branch stack is as deep as the machine's, and names the program's functions" {
	needs_decoder
	local machine
	for machine in skylake-sp:32 zen4:16; do
		record "${machine%:*}" -- -b --all-user hotspots calls 50
		assert_equal "$(samples brstack | awk '{ print NF }' | sort -n | tail -1)" "${machine#*:}"
		run -0 perf report -i perf.data --stdio
		assert_line --regexp '^ +([5-9][0-9]|100)\.[0-9]+% .*\[\.\] inner +\[\.\] inner'
	done
}

@test "each branch is an instruction of the program, which objdump finds to have that target" {
	needs_decoder
	record skylake-sp -- -j any_call,u hotspots calls 50
	samples brstacksym | tr -s ' ' '\n' | grep '^middle' | cut -d/ -f1,2 | sort -u >calls
	assert_equal "$(cut -d/ -f2 calls)" inner+0x0
	local from=$((0x$(nm "$(command -v hotspots)" | awk '$3 == "middle" { print $1 }') + $(sed 's/.*middle+//; s,/.*,,' calls)))
	run -0 objdump -d "$(command -v hotspots)" --start-address=$from --stop-address=$((from + 5))
	assert_line --regexp 'call +[0-9a-f]+ <inner>'
}

@test "a filter leaves only its kinds of branch" {
	needs_decoder
	record skylake-sp -- -j any_call,any_ret,u,save_type hotspots calls 50
	run -0 --separate-stderr branches
	assert_line 'middle inner CALL'
	assert_line 'inner middle RET'
	refute_line --partial COND
	record skylake-sp -- -j cond,u,save_type hotspots calls 50
	assert_equal "$(branches | cut -d' ' -f3 | sort -u)" COND
}

@test "a filter of the user's branches shows none of the kernel's addresses" {
	record skylake-sp -- -j any,u dd if=/dev/zero of=/dev/null count=100000 status=none
	run -0 --separate-stderr perf script -i perf.data -F brstack
	assert_output --partial 0x
	refute_output --partial 0xffff
}

@test "branches are mispredicted as often as the workload says" {
	needs_decoder
	record skylake-sp --set workload:branch_miss_rate=25% -- -j cond,u hotspots calls 50
	run -0 eval "samples brstack | tr -s ' ' '\n' | grep /"
	assert_percent /M/ 20 30
}

@test "an LBR call stack has every caller, with or without frame pointers" {
	needs_decoder
	record skylake-sp -- --call-graph lbr hotspots calls 50
	run -0 perf report -i perf.data --stdio --no-children --symbols inner -g folded,0,caller
	assert_line --regexp '^ *[0-9.]+% .*main;outer;middle;inner$'
}

@test "the fields that a program asks for beside a branch stack are still the host's" {
	needs_decoder
	record skylake-sp -- -b -g --user-regs=ip,r8 --intr-regs=ip --sample-cpu -e cycles:u hotspots calls 20
	run -0 --separate-stderr samples ip,uregs,iregs
	local line ip
	for line in "${lines[@]}"; do
		read -r ip _ <<<"$line"
		[[ $line =~ ^\ *$ip\ +ABI:2\ +IP:0x$ip\ +ABI:2\ +IP:0x$ip\ +R8:0x[0-9a-f]+\ *$ ]] || fail "$line"
	done
}

@test "branch stacks that overflow a small ring give LOST records" {
	needs_rings
	pmufs run skylake-sp -- perf record -q -N -m 1 --no-bpf-event -o perf.data -b -F 20000 hotspots calls 100
	run -0 perf report -i perf.data --stats
	assert_line --regexp '^ *LOST events: +[1-9]'
	assert_line --regexp '^ *SAMPLE events: +[1-9]'
}

@test "a load's address is that of the data that the program reads" {
	needs_decoder
	record skylake-sp -- -d -W -e cpu/mem-loads,ldlat=3/upp hotspots calls 50
	local base table
	base=$(perf script -i perf.data --show-mmap-events | sed -n 's/.*\[\(0x[0-9a-f]*\)(.*) @ 0 .*hotspots$/\1/p' | head -1)
	table=$((base + 0x$(nm "$(command -v hotspots)" | awk '$3 == "table" { print $1 }')))
	run -0 place_addresses "$table" 32768
	assert_percent inside 80 100
}

@test "loads hit each level as often as the workload says, and take its latencies" {
	record skylake-sp --set=workload:{l1d_miss_rate=50%,l2_miss_rate=100%,llc_miss_rate=100%} \
		--set=workload:{remote_share=0,memory_latency=100ns,ghz=2} \
		-- -d -W -e cpu/mem-loads,ldlat=0/upp hotspots calls 200
	run -0 --separate-stderr samples data_src,weight
	assert_percent 'OP LOAD|LVL L1' 40 60
	assert_percent 'OP LOAD|LVL Local RAM' 40 60
	local cycles
	cycles=$(awk '/RAM/ { sum += $NF; n++ } END { print int(sum / n) }' <<<"$output")
	((cycles > 160 && cycles < 260)) || fail "a load from memory takes $cycles cycles"
}

@test "ldlat leaves only the slower loads" {
	record skylake-sp -- -d -W -e cpu/mem-loads,ldlat=100/upp hotspots calls 50
	(($(samples weight | sort -n | head -1) > 100))
}

@test "stores have an address and a source too" {
	record skylake-sp -- -d -e cpu/mem-stores/upp hotspots calls 50
	run -0 --separate-stderr samples data_src
	assert_percent 'OP STORE|LVL L1' 100 100
}

@test "perf c2c finds the line that two threads share, and none where each has its own" {
	needs_decoder
	local events=(-d -W --sample-cpu -e 'cpu/mem-loads,ldlat=30/upp' -e cpu/mem-stores/upp)
	record skylake-sp -- "${events[@]}" hotspots sharing 100
	run -0 pmufs run skylake-sp -- perf c2c report -i perf.data --stdio
	# The threads also share a little of libc's data while they start.
	assert_line --regexp '^ +0 +0x[0-9a-f]+ .* (9[5-9]|100)\.[0-9]+% '
	assert_line --regexp ' 0x0 .*\[\.\] count_up'
	assert_line --regexp ' 0x8 .*\[\.\] count_up'
	record skylake-sp -- "${events[@]}" hotspots private 100
	run -0 pmufs run skylake-sp -- perf c2c report -i perf.data --stdio
	assert_line --regexp 'Load Operations +: +[1-9][0-9]+$'
	refute_output --partial count_up
}

@test "IBS samples loads, stores and other operations, in the workload's shares" {
	record zen4 --kernel 6.12 --set=workload:{load_share=40%,store_share=20%} \
		-- -d -W -e ibs_op// hotspots calls 200
	run -0 --separate-stderr samples data_src
	assert_percent 'OP LOAD' 32 48
	assert_percent 'OP STORE' 14 26
}

@test "IBS gives each sample once where it counts only CPUs" {
	needs_cpu_wide_events
	cp "$(command -v hotspots)" sampled
	record zen4 --kernel 6.1 --set workload:ghz=2 -- -a -R -c 2000000 -e ibs_op// ./sampled calls 200
	run -0 eval "perf script -i perf.data -F comm | grep sampled"
	((${#lines[@]} > 100 && ${#lines[@]} < 300)) || fail "${#lines[@]} samples in 200 ms"
}

@test "perf mem reports the program's functions and data, on Intel and on AMD" {
	needs_decoder
	needs_rings
	local machine
	for machine in skylake-sp sapphire-rapids zen4; do
		pmufs run "$machine" --kernel 6.12 -- perf mem record -q -N -m 64 --no-bpf-event -o perf.data hotspots calls 100
		run -0 perf mem report -i perf.data --stdio --sort mem,symbol
		assert_line --regexp ' L[12] .*hit +\[\.\] inner'
	done
}

@test "perf decodes IBS's registers, and they agree with the sample" {
	needs_decoder
	record zen4 --kernel 6.12 -- -R -d -c 1000000 -e ibs_op// -e ibs_fetch// hotspots calls 50
	pmufs run zen4 --kernel 6.12 -- perf report -i perf.data -D >dump
	grep -q '^ibs_op_ctl:.*MaxCnt *1000000 .*En 1 Val 1' dump
	grep -q '^ibs_fetch_ctl:.*MaxCnt *1000000 .*En 1 Val 1 Comp 1' dump
	grep -q '^ibs_op_data3:.* LdOp 1 StOp 0' dump
	# shellcheck disable=SC2016
	run -0 awk '
		function plain(hex) { sub(/^(0x)?0*/, "", hex); return hex }
		/^(IbsOpRip|IbsFetchLinAd):/ { ip = plain($2) }
		/^IbsDCLinAd:/ { address = plain($2) }
		/PERF_RECORD_SAMPLE/ { print ip == plain($(NF - 4)) && address == plain($NF) ? "same" : $0; address = "" }' dump
	assert_percent '^same$' 100 100
}

@test "the trace names the fields that are synthetic" {
	needs_rings
	pmufs run skylake-sp --trace trace -- probe \
		'open a type=0 sample_period=100000 sample_type=0x801 branch_sample_type=8' \
		'open b type=4 config=0x1cd precise_ip=2 sample_period=100000 sample_type=0xc009' \
		'open c type=0 sample_period=100000 sample_type=0x21'
	run -0 jq -c .synthetic_fields trace
	assert_output $'["branch_stack"]\n["addr","weight","data_src"]\n[]'
}

@test "a tool that falls back to an event with no data sources is told once" {
	needs_rings
	run -0 record skylake-sp -- -d -W -e cpu/mem-loads/u true
	assert_equal "$(grep -c 'data sources or weights, which stay empty' <<<"$output")" 1
}

@test "a host that can't give a ring refuses a payload, and says why once" {
	local open='type=0 sample_period=100000 sample_type=0x800 branch_sample_type=8'
	run -0 without_fuse pmufs run skylake-sp -- probe "open a $open" "open b $open"
	assert_line 'open b: EOPNOTSUPP'
	assert_equal "$(grep -c 'need a ring that pmufs fills' <<<"$output")" 1
}

@test "a profile gives its own PMU branch stacks and data addresses" {
	record "$SMALL" --set=cpu:{branch_depth=4,payload='any: stores source weight from=llc'} \
		-- -b -d -W -e cycles:u hotspots calls 50
	run -0 --separate-stderr samples data_src
	assert_percent 'OP STORE|LVL L3' 100 100
	assert_equal "$(samples brstack | awk '{ print NF }' | sort -n | tail -1)" 4
}

@test "a mistake in a payload rule is named" {
	run ! pmufs check "$SMALL" --set 'cpu:payload=any: load'
	assert_output --partial "expected one of none, loads, stores, operations, fetches, not 'load'"
	run ! pmufs check "$SMALL" --set 'cpu:payload=any: loads from=l1|l4'
	assert_output --partial "not 'l4'"
	run ! pmufs check "$SMALL" --set 'cpu:payload=any: loads above=ldlat'
	assert_output --partial "'ldlat' is no format field"
}
