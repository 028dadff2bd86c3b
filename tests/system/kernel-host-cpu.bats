#!/usr/bin/env bats
# What depends on the host's own CPU. The Arm guest of "./dev kernels" has a PMU, and an arm64 perf.
# shellcheck disable=SC2154 # bats sets $stderr.
load helpers
load ../conformance/helpers

@test "workloads/host counts the host's cycles in place of the workload's, if it has any" {
	local cycles='type=0 config=0 exclude_kernel'
	run -0 --separate-stderr pmufs run skylake-sp --with workloads/host --set workload:ghz=0.001 -- \
		probe "open a $cycles read_format=1" 'spin 50' 'read a'
	local per_microsecond=$(($(value a 1) * 1000 / $(value a 2)))
	if probe "try $cycles" | grep -q ': ok'; then
		refute_regex "$stderr" synthetic
		((per_microsecond > 20))
	else
		assert_regex "$stderr" 'the host refuses.*synthetic'
		((per_microsecond <= 1))
	fi
}

@test "the host's perf takes the machine's table of events" {
	if [ "$(uname -m)" = aarch64 ]; then
		# That is a Cortex-A53, in a revision that perf's table does not name.
		run -0 pmufs run neoverse-n1 --set machine:cpuid=0x00000000410fd034 -- perf list --raw-dump pmu
		assert_output --partial ext_mem_req
	else
		run -0 pmufs run skylake-sp -- perf list --raw-dump pmu
		assert_output --partial offcore_response.demand_data_rd
	fi
}
