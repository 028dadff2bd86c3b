# The bats library of pmufs: bats_load_library pmufs. It needs pmufs and jq on the PATH.
#
# The mount and the trace belong to the test, or to the file if setup_file made them.

_pmufs_directory() {
	printf '%s\n' "${BATS_TEST_TMPDIR:-${BATS_FILE_TMPDIR:-$BATS_SUITE_TMPDIR}}"
}

# pmufs_mount PROFILE [OPTION]...
# Mounts the machine in place of the previous one, and exports its directory as SYSFS_PATH.
pmufs_mount() {
	local directory
	directory=$(_pmufs_directory)/pmufs-sys
	pmufs_unmount && mkdir "$directory" || return
	# bats waits for whoever holds its descriptor 3.
	if ! pmufs mount "$@" "$directory" 3>&-; then
		rmdir "$directory"
		return 1
	fi
	export SYSFS_PATH=$directory
}

# pmufs_unmount
# Undoes pmufs_mount. It does nothing if there is no mount, so it suits every teardown.
pmufs_unmount() {
	local directory
	directory=$(_pmufs_directory)/pmufs-sys
	# rmdir fails only on a mount, be its daemon alive or dead.
	mkdir -p "$directory" 2>/dev/null || true
	if ! rmdir "$directory" 2>/dev/null; then
		pmufs unmount "$directory" && rmdir "$directory" || return
	fi
	[ "${SYSFS_PATH-}" != "$directory" ] || unset SYSFS_PATH
}

# pmufs_run PROFILE [OPTION]... -- COMMAND...
# "pmufs run", with a trace for the assertions below.
pmufs_run() {
	rm -f "$(pmufs_trace)"
	pmufs run --trace "$(pmufs_trace)" "$@"
}

# pmufs_trace
# Prints the path of the trace.
pmufs_trace() {
	printf '%s\n' "$(_pmufs_directory)/pmufs-trace.jsonl"
}

# pmufs_assert_opened [--count N] [FIELD=VALUE]...
# Some perf_event_open that succeeded has all these values; or exactly N have.
pmufs_assert_opened() {
	_pmufs_assert opened "$@"
}

# pmufs_assert_refused [--count N] [FIELD=VALUE]...
# The same for the calls that failed.
pmufs_assert_refused() {
	_pmufs_assert refused "$@"
}

# A trace leaves out the members that are zero, so only this list can tell a typo from those.
_pmufs_is_field() {
	local member members=(type size config config1 config2 config3 sample_period sample_type
		read_format disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv
		exclude_idle exclude_host exclude_guest mmap comm freq inherit_stat enable_on_exec task
		watermark precise_ip mmap_data sample_id_all exclude_callchain_kernel
		exclude_callchain_user mmap2 comm_exec use_clockid context_switch write_backward
		namespaces ksymbol bpf_event aux_output cgroup text_poke build_id inherit_thread
		remove_on_exec sigtrap wakeup_events bp_type branch_sample_type sample_regs_user
		sample_stack_user sample_regs_intr aux_watermark sample_max_stack aux_sample_size sig_data
		config4 defer_callchain defer_output aux_action sample_simd_regs_enabled
		sample_simd_{pred,vec}_reg_{qwords,intr,user})
	for member in pmu event name caller pid cpu group_fd flags fd result why synthetic \
		"${members[@]/#/attr.}"; do
		[ "$1" != "$member" ] || return 0
	done
	return 1
}

# The shell would read a leading 0 as octal, and let a large number wrap.
_pmufs_is_number() {
	[[ $1 =~ ^(-[1-9][0-9]{0,17}|0[xX][0-9a-fA-F]{1,16})$ ]] ||
		{ [[ $1 =~ ^(0|[1-9][0-9]*)$ ]] && [ "$(printf %u "$(($1))")" = "$1" ]; }
}

# Prints a condition as a JSON array: the field, then each way that a trace may spell the value.
_pmufs_condition() {
	local field=${1%%=*} value=${1#*=} spellings=()
	if [[ $1 != *=* ]] || ! _pmufs_is_field "$field"; then
		echo "pmufs: '$1' is not FIELD=VALUE with a field of the trace, as in attr.config=0x3c" >&2
		return 2
	fi
	case $field in
	pmu | event | name | result | why | synthetic) spellings=("$value") ;;
	*)
		if ! _pmufs_is_number "$value"; then
			echo "pmufs: '$1' needs a 64-bit number: decimal with no leading 0, or hex with its 0x" >&2
			return 2
		fi
		spellings=("$((value))" "$(printf '0x%x' "$((value))")")
		[ "$((value))" != 0 ] || [[ $field != attr.* ]] || spellings+=('')
		;;
	esac
	jq -cn --arg a "${spellings[0]}" --arg b "${spellings[1]-${spellings[0]}}" \
		--arg c "${spellings[-1]}" --arg field "$field" '[$field, $a, $b, $c]'
}

_pmufs_assert() {
	local kind=$1 wanted='' conditions='' condition found trace
	trace=$(pmufs_trace)
	shift
	if [ "${1-}" = --count ]; then
		wanted=${2-}
		if [[ ! $wanted =~ ^[0-9]+$ ]]; then
			echo "pmufs: --count needs a whole number, not '$wanted'" >&2
			return 2
		fi
		shift 2
	fi
	for condition; do
		conditions+=${conditions:+,}$(_pmufs_condition "$condition") || return
	done
	if [ ! -f "$trace" ]; then
		echo "pmufs: there is no trace; call pmufs_run first" >&2
		return 2
	fi
	found=$(jq -n --arg kind "$kind" --argjson conditions "[$conditions]" '
		[inputs | select((.result == "ok") == ($kind == "opened")) | . as $call
		| select(all($conditions[]; . as $condition
			| ($call | getpath($condition[0] | split(".")) | if . == null then "" else tostring end)
			| IN($condition[1:][])))] | length' "$trace") || return
	if [ -n "$wanted" ]; then
		[ "$found" -ne "$wanted" ] || return 0
	else
		[ "$found" -eq 0 ] || return 0
	fi
	{
		echo "-- wanted ${wanted:-at least 1} $kind${*:+ with $*}, but found $found; the trace starts --"
		jq -rn 'limit(40; inputs) | "\(.result) \(.event) cpu=\(.cpu) \(.attr) \(.why // "")"' "$trace"
		echo "--"
	} >&2
	return 1
}
