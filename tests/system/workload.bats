# Counts that follow from [workload]. tests/perf7/top-down.bats has the deeper levels of top-down.
# shellcheck disable=SC2154 # bats sets $stderr.
load helpers
load ../conformance/helpers
load counting

BUSY=(bash -c 'for ((i = 0; i < 5000; i++)); do :; done')

# count MACHINE [OPTION...] -- EVENTS: counts a busy task, and leaves perf's rows in $output.
count() {
	perf_stat "${@:1:$#-1}" -e "${*: -1}" "${BUSY[@]}"
	assert_success
}

# ratio EVENT EVENT: the quotient of their counts, as an expression for assert_near.
ratio() {
	echo "$(stat_field "$1" 1) / $(stat_field "$2" 1)"
}

# per_ns EVENT: its count in a nanosecond of the time for which it ran.
per_ns() {
	echo "$(stat_field "$1" 1) / $(stat_field "$1" 4)"
}

# metric NAME: the value that perf derived for it.
metric() {
	awk -F ';' -v name="$1" '$NF ~ "(^| )" name "$" { print $(NF - 1); exit }' <<<"$output"
}

# refused TEXT MESSAGE: a file with that text is refused as a layer on skylake-sp.
refused() {
	printf '%b' "$1" >mine.ini
	run ! pmufs show skylake-sp --with mine.ini
	assert_output --partial "$2"
}

@test "ipc = 2 holds on every machine that has a core PMU" {
	local machine
	for machine in $(machines | grep -vx no-pmu); do
		echo "$machine"
		run -0 pmufs run "$machine" --set workload:ipc=2 -- probe 'affinity 0' \
			'open a type=0 config=0 exclude_guest read_format=8 disabled' \
			'open b type=0 config=1 exclude_guest group=a' \
			'ioctl a enable' 'spin 5' 'ioctl a disable' 'read a'
		assert_near "$(value a 3) / $(value a 2)" 2 1
	done
}

@test "a machine's usual clock and IPC are those that its counts have always had" {
	local machine cycles instructions
	while read -r machine cycles instructions; do
		count "$machine" -- '{cycles,instructions}'
		assert_near "$(per_ns cycles)" "$cycles" 1
		assert_near "$(per_ns instructions)" "$instructions" 1
	done <<-EOF
		skylake-sp 2.8 3.36
		sapphire-rapids 2.8 4.48
		zen4 2.8 4.48
		pentium4 3 2.1
		neoverse-n1 2.6 4.16
		power9 3.8 4.9
		riscv-sbi 1.5 1.3
		z15 5.2 3.4
	EOF
}

@test "perf finds a staged back-end share in each generation's own events" {
	local machine
	for machine in sandybridge-ep broadwell-ep skylake-sp icelake-sp sapphire-rapids; do
		perf_stat "$machine" --set workload:backend_bound=70% -- -M TopdownL1 "${BUSY[@]}"
		assert_near "$(metric tma_backend_bound)" 70 1
	done
}

@test "the other architectures stall for the staged share of their cycles" {
	local machine
	for machine in neoverse-n1 graviton3 power9 riscv-sbi; do
		count "$machine" --set workload:backend_bound=70% -- '{cycles,stalled-cycles-backend}'
		assert_near "$(ratio stalled-cycles-backend cycles)" 0.7 1
	done
}

@test "each bundled workload has the bottleneck that its description names" {
	local name metric share
	while read -r name metric share; do
		perf_stat sapphire-rapids --with "workloads/$name" -- -M "$metric" "${BUSY[@]}"
		assert_near "$(metric "$metric")" "$share" 1
	done <<-EOF
		memory-bound tma_backend_bound 70
		frontend-bound tma_frontend_bound 55
		branch-bound tma_bad_speculation 42
		compute-bound tma_core_bound 43
	EOF
}

@test "a miss rate is the quotient of its events" {
	count skylake-sp --set workload:branch_miss_rate=12% -- '{branches,branch-misses}'
	assert_near "$(ratio branch-misses branches)" 0.12 1
	count zen4 --set workload:l1d_miss_rate=0.2 --set workload:store_share=0 -- \
		'{L1-dcache-loads,L1-dcache-load-misses}'
	assert_near "$(ratio L1-dcache-load-misses L1-dcache-loads)" 0.2 1
}

@test "the memory controllers of a socket add up to its bandwidth, and reads and writes to all" {
	perf_stat skylake-sp --set workload:bandwidth=64 --set workload:write_share=25% -- \
		-C 0 -e unc_m_cas_count.rd,unc_m_cas_count.wr,unc_m_cas_count.all sleep 0.1
	# Six channels, and one line of 64 bytes in a nanosecond.
	assert_near "6 * $(per_ns unc_m_cas_count.all)" 1 1
	assert_near "6 * $(per_ns unc_m_cas_count.rd)" 0.75 1
	assert_near "6 * $(per_ns unc_m_cas_count.wr)" 0.25 1
}

@test "the latency of a miss is its queue's occupancy over its entries" {
	local cha='pmu=uncore_cha_0 pid=-1 cpu=0'
	run -0 pmufs run sapphire-rapids --set workload:memory_latency=200ns -- probe \
		"open a $cha config=0x01 read_format=9 disabled" \
		"open b $cha config=0xc817fe00000136 group=a" "open c $cha config=0xc817fe00000135 group=a" \
		'ioctl a enable' 'sleep 20' 'ioctl a disable' 'read a'
	assert_near "$(value a 4) / $(value a 5) / ($(value a 3) / $(value a 2))" 200 1
}

@test "AMD's data fabric sees the same traffic" {
	local machine config channels
	while read -r machine config channels; do
		run -0 pmufs run "$machine" --set workload:bandwidth=64 --set workload:write_share=0 -- probe \
			"open a pmu=amd_df pid=-1 cpu=0 config=$config read_format=1" 'sleep 20' 'read a'
		assert_near "$channels * $(value a 1) / $(value a 2)" 1 1
	done <<-EOF
		zen3 0x3807 8
		zen4 0x700fe1f 12
		zen5 0x20f00fedf 12
	EOF
}

@test "user and kernel counts add up to the whole, and no guest runs" {
	count skylake-sp --set workload:kernel_share=20% -- '{cycles,cycles:u,cycles:k,cycles:G}'
	assert_near "$(ratio cycles:u cycles)" 0.8 1
	assert_near "$(ratio cycles:k cycles)" 0.2 1
	assert_equal "$(stat_field cycles:G 1)" 0
}

@test "a CPU counts the tasks that run on it, and an idle one only its idle load" {
	needs_cpu_wide_events
	run -0 pmufs run skylake-sp --set workload:idle_load=0.1% -- probe \
		'open busy type=0 pid=-1 cpu=5 read_format=1' 'open idle type=0 pid=-1 cpu=4 read_format=1' \
		'affinity 5' 'spin 200' 'read busy' 'read idle'
	assert_near "$(value idle 1) / $(value idle 2)" '2.8 * 0.001' 1
	assert_near "$(value busy 1)" '2.8 * 200e6' 20
}

@test "a profile's own count wins over the workload" {
	count neoverse-n1 --set workload:ipc=2 --set '@core:count.instructions=13 * task-clock' -- \
		'{cycles,instructions}'
	assert_near "$(ratio instructions cycles)" '13 / 2.6' 1
}

@test "a PMU of one's own: names, unit masks, qualifiers and other events" {
	cat >mine.ini <<-EOF
		[machine]
		[pmu cpu]
		context = core
		counters = 8
		format/event = config:0-7
		format/umask = config:8-15
		format/half = config:16
		events/ticks = event=1
		usual.ghz = 2
		let.base = max(ghz, 1) * 50%
		rate.ticks = ghz
		rate.r0102 = base
		rate.r0202 = (base + 2) * ipc
		rate.* = 0
		qualifier.half = count / 2
	EOF
	run -0 pmufs run mine.ini --set workload:ipc=3 -- probe \
		'open a pmu=cpu config=1 read_format=9 disabled' 'open b pmu=cpu config=0x302 group=a' \
		'open c pmu=cpu config=0x10302 group=a' 'open d pmu=cpu config=3 group=a' \
		'ioctl a enable' 'spin 10' 'ioctl a disable' 'read a'
	assert_near "$(value a 3) / $(value a 2)" 2 1
	assert_near "$(value a 4) / $(value a 2)" 10 1
	assert_near "$(value a 5) / $(value a 2)" 5 1
	assert_equal "$(value a 6)" 0
}

# watts [OPTION...] -- COMMAND...: the package's power between one "read a" and the next, one a line.
watts() {
	local options=()
	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	pmufs run skylake-sp "${options[@]}" -- probe 'open a pmu=power config=2 pid=-1 cpu=0 read_format=1' "${@:2}" |
		awk '$1 == "read" { printf "%.1f\n", ($4 - energy) / ($5 - time) / 4.294967296; energy = $4; time = $5 }'
}

@test "phases follow each other and repeat, and a count never runs backwards" {
	needs_cpu_wide_events
	printf '[phase low]\nseconds = 0.2\npower = 10\n[phase high]\nseconds = 0.2\npower = 90 W\n' >phases.ini
	watts --with phases.ini -- 'repeat 100' 'sleep 15' 'read a' end >intervals
	run awk '$1 < 9.9 || $1 > 90.1' intervals
	assert_output ''
	run bash -c "grep -xE '(10|90)\.0' intervals | uniq | xargs"
	assert_output --partial '10.0 90.0 10.0 90.0'
}

@test "a read that spans many phases gives each its own rate" {
	needs_cpu_wide_events
	printf '[phase low]\nseconds = 0.003\npower = 10\n[phase high]\nseconds = 0.001\npower = 90\n' >phases.ini
	assert_near "$(watts --with phases.ini -- 'sleep 400' 'read a')" 30 2
}

@test "a task's events follow the phases too" {
	printf '[phase a]\nseconds = 0.1\nipc = 1\n[phase b]\nseconds = 0.1\nipc = 3\n' >phases.ini
	pmufs run skylake-sp --with phases.ini -- probe 'open a type=0 config=0 read_format=8' \
		'open b type=0 config=1 group=a' 'repeat 200' 'spin 2' 'read a' end |
		awk '$1 == "read" { if (c) printf "%.1f\n", ($6 - i) / ($5 - c); c = $5; i = $6 }' >intervals
	grep -qx 1.0 intervals
	grep -qx 3.0 intervals
}

@test "noise stays within its share, and a seed repeats it" {
	needs_cpu_wide_events
	local noisy=(--set workload:power=100 --set workload:noise=20%) first
	watts "${noisy[@]}" --set workload:noise_seconds=0.02 -- 'repeat 30' 'sleep 15' 'read a' end >intervals
	run awk '$1 < 79.9 || $1 > 120.1' intervals
	assert_output ''
	(($(sort -u intervals | wc -l) > 5))

	noisy+=(--set workload:noise_seconds=1000)
	first=$(watts "${noisy[@]}" --set workload:seed=1 -- 'sleep 20' 'read a')
	assert_equal "$(watts "${noisy[@]}" --set workload:seed=1 -- 'sleep 20' 'read a')" "$first"
	assert_not_equal "$(watts "${noisy[@]}" --set workload:seed=2 -- 'sleep 20' 'read a')" "$first"
}

@test "workloads/host takes the host's counts, or says that it has none" {
	run -0 --separate-stderr pmufs run skylake-sp --with workloads/host -- probe \
		'open a type=0 config=1 exclude_kernel read_format=1' 'spin 5' 'read a'
	(($(value a 1) > 0))
	if probe 'try type=0 config=1 exclude_kernel' | grep -q ': ok'; then
		assert_equal "$stderr" ''
	else
		assert_regex "$stderr" 'the host refuses.*synthetic'
		assert_near "$(value a 1) / $(value a 2)" '3.36 * 0.97' 1
	fi
}

@test "an impossible workload is refused, with its line" {
	refused '[workload]\nretiring = 60%\n\nbackend_bound = 70%\n' 'mine.ini:4: backend_bound: the top-down shares add up to 130%'
	refused '[workload]\nbackend_bound = 30%\nmemory_bound = 0.4\n' 'mine.ini:3: memory_bound: memory_bound (40%) is a part of'
	refused '[workload]\nload_share = 60%\nstore_share = 60%\n' 'mine.ini:3: store_share: the kinds of instruction add up to 120%'
	refused '[workload]\nbackend_bound = 70\n' 'did you mean 70%?'
	refused '[workload]\nipc = 1,5\n' "mine.ini:2: ipc: '1,5' is no number"
	refused '[workload]\nicp = 2\n' "did you mean 'ipc'?"
	refused '[phase one]\nipc = 2\n' 'mine.ini:1: [phase one] lacks its length'
}

@test "a wrong expression is refused, with its line" {
	refused '[pmu cpu]\nrate.cycles = gzh\n' "mine.ini:2: rate.cycles:"
	assert_output --partial "'ghz'"
	refused '[pmu cpu]\nlet.a = b\nlet.b = a\n' 'a cycle'
	refused '[pmu cpu]\nlet.ipc = 2\n' 'usual.NAME'
	refused '[pmu cpu]\nrate.cycles = (ghz\n' 'mine.ini:2: rate.cycles:'
}
