# perf 7 on the x86 machines and the newer others. "./dev perf7" unpacks that perf, and names it in $PERF7.
load ../system/helpers

x86_machines() {
	local machine
	for machine in $(machines); do
		if [ -e "$PMUFS_SOURCE/tools/oracle/machines/$machine.spec" ]; then echo "$machine"; fi
	done
}

@test "perf 7 lists and counts every event of every x86 machine" {
	local machine
	for machine in $(x86_machines); do
		run -0 --separate-stderr pmufs run "$machine" --kernel 7.3 -- bash "$BATS_TEST_DIRNAME/count-all.bash"
		[[ $output =~ ^([1-9][0-9]*)\ events,\ ([0-9]+)\ counted$ ]] || fail "$machine: $output"
		assert_equal "$machine: ${BASH_REMATCH[2]}" "$machine: ${BASH_REMATCH[1]}"
	done
}

@test "perf 7 lists and counts every event of the newer machines of other kinds" {
	local machine
	for machine in graviton{3,4} grace raspberry-pi-5 rk3588 power10 z16 cloud-guest; do
		run -0 --separate-stderr pmufs run "$machine" -- bash "$BATS_TEST_DIRNAME/count-all.bash"
		# Linux's drivers only let these two PMUs sample.
		output=$(grep -vE '^<not supported>: (vpa_dtl|cpum_cf_diag)/' <<<"$output")
		[[ $output =~ ^[1-9][0-9]*\ events,\ [1-9][0-9]*\ counted$ ]] || fail "$machine: $output"
	done
}

@test "perf 7 knows the vendor's events of each new model" {
	local machine event
	while read -r machine event; do
		run -0 pmufs run "$machine" -- "$PERF7" stat -x ';' -a -e "$event" sleep 0.02
		assert_line --regexp "^[1-9][0-9]*;[^;]*;[^;]*$event"
	done <<-EOF
		broadwell-ep unc_m_cas_count.rd
		icelake-sp unc_cha_clockticks
		emerald-rapids unc_m_cas_count.rd
		granite-rapids unc_m_cas_count_sch1.rd
		sierra-forest topdown_retiring.all_p
		raptor-lake inst_retired.any
		meteor-lake inst_retired.any
		lunar-lake inst_retired.any
		arrow-lake inst_retired.any
		arrow-lake-h inst_retired.any
		panther-lake inst_retired.any
		zen2 ex_ret_instr
		zen3 l3_lookup_state.all_l3_req_typs
		zen5 umc_cas_cmd.rd
	EOF
}
