load helpers

generate_many() {
	for seed in $(seq "$1"); do
		pmufs generate --seed "$seed" >"$seed.ini"
	done
}

@test "a seed gives the same machine everywhere" {
	# Users keep seeds in their CI, so this sum may never change.
	generate_many 20
	run -0 cksum < <(cat {1..20}.ini)
	assert_output '3676468094 11880'
}

@test "generated machines are legal" {
	generate_many 100
	run -0 pmufs check ./*.ini
}

@test "generated machines are awkward in every way" {
	generate_many 40
	grep -q '^format/.* = config.\?:.*,.*,' ./*.ini
	grep -q '^format/.* = config3:' ./*.ini
	grep -q '^format/.*:0-63$' ./*.ini
	grep -q '^events/.*=?' ./*.ini
	grep -q '^numbers = 1,10,11' ./*.ini
	grep -q '^path = platform/' ./*.ini
	grep -q '^offline = ' ./*.ini
	grep -q '^core = 0-1/1 [0-9][0-9]' ./*.ini
	pmufs verify ./*.ini --cases --json | jq -e 'any(.kind == "overlap")'
}

@test "verify --generate tests the machines that generate prints" {
	pmufs generate --seed 18446744073709551615 >seed-18446744073709551615
	run -0 pmufs verify seed-18446744073709551615 --cases
	assert_output "$(pmufs verify --generate 1 --seed 18446744073709551615 --cases)"
}

@test "a missing or bad seed is refused" {
	run -2 pmufs generate
	assert_line --partial '--seed is missing'
	run -2 pmufs generate --seed -1
	assert_output --partial "not '-1'"
}
