# perf's own top-down formulas, on every x86 server and with every bundled workload.
load ../system/helpers

# assert_sound MACHINE GROUP...
assert_sound() {
	local workload options
	for workload in usual memory-bound frontend-bound branch-bound compute-bound idle; do
		options=()
		[ $workload = usual ] || options=(--with "workloads/$workload")
		run -0 --separate-stderr pmufs run "$1" "${options[@]}" -- "$BATS_TEST_DIRNAME/top-down.py" "$PERF7" "${@:2}"
		[[ $output =~ ^[1-9][0-9]+\ metrics$ ]] || fail "$1, $workload: $output"
	done
}

@test "Intel's big cores: to level 4, no share is out of range or above its parent" {
	local machine
	for machine in {sandybridge,broadwell}-ep {skylake,icelake}-sp {sapphire,emerald,granite}-rapids; do
		assert_sound "$machine" TopdownL{1..4}
	done
}

@test "Sierra Forest: the same for its three levels" {
	assert_sound sierra-forest TopdownL{1..3}
}

@test "AMD: the same for both levels" {
	assert_sound zen4 PipelineL{1,2}
	assert_sound zen5 PipelineL{1,2}
}
