load ../system/helpers

LISTS=$PMUFS_DUMPS/event-lists

# Prints "NAME PMU/TERMS/" for each event of the list that perf's own table has.
perf_table() {
	pmufs export skylake-sp sys
	jq -r '.Events[].EventName | ascii_downcase' "$1" >names
	PERF_CPUID=GenuineIntel-6-55-4 SYSFS_PATH=$PWD/sys perf list --details --deprecated |
		awk 'NR == FNR { listed[$1]; next }
			/^  [^ ]/ { name = tolower($1) }
			/^        [a-z0-9_]+\/.*\/ *$/ && name in listed && !seen[name]++ { print name, $1 }' names -
}

# Prints the events that encode otherwise than in perf's table, which has at least $2 of them.
differences() {
	local names terms name event ours theirs
	perf_table "$1" | sed -E 's/ (uncore_[a-z0-9]+)(_[0-9]+)?\// \1_0\//; s/ default_core\// cpu\//' >table
	mapfile -t names < <(sed -E 's|(.*) (.*)/.*/|\2/\1/|' table)
	mapfile -t terms < <(cut -d' ' -f2 table)
	[ "${#names[@]}" -ge "$2" ] || echo "perf knows only ${#names[@]} of the events"
	pmufs encode skylake-sp --events "$1" "${names[@]}" | cut -d' ' -f3,4 >ours
	pmufs encode skylake-sp "${terms[@]}" | cut -d' ' -f3,4 >theirs
	paste -d' ' table ours theirs | while read -r name event config ours perf_config theirs; do
		ours=${ours#*=} theirs=${theirs#*=}
		# perf 6.1 prints only 32 bits of offcore_rsp. Most perfs put a CHA's Filter1 in Filter0.
		[[ $event != *offcore_rsp* ]] || ((theirs >> 32)) || ours=$((ours & 0xffffffff))
		[[ $event != uncore_cha* ]] || ((theirs >> 32)) || theirs=$((theirs << 32))
		[[ -n $config && $config == "$perf_config" ]] && ((ours == theirs)) || echo "$name"
	done
}

@test "Intel's core list encodes as perf's table has it" {
	run -0 differences "$LISTS/skylakex_core.json" 450
	assert_output ''
}

@test "Intel's uncore list encodes as perf's table has it" {
	run -0 differences "$LISTS/skylakex_uncore.json" 260
	assert_output ''
}

@test "every event of Arm's list encodes to its code" {
	mapfile -t events < <(jq -r '.events[] | "armv8_pmuv3_0/\(.name)/"' "$LISTS/neoverse-n1.json")
	run -0 pmufs encode neoverse-n1 --events "$LISTS/neoverse-n1.json" "${events[@]}"
	assert_equal "$(cut -d' ' -f3 <<<"$output")" \
		"$(jq '.events[].code' "$LISTS/neoverse-n1.json" | xargs printf 'config=0x%x\n')"
}

@test "published lists leave the machine clean" {
	run -0 pmufs check skylake-sp --set machine:publish_events=yes \
		--events "$LISTS/skylakex_core.json" --events "$LISTS/skylakex_uncore.json"
	assert_output ''
}
