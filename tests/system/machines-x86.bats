#!/usr/bin/env bats
# The x86 machines, as perf and lscpu see them. Expected codes and bytes
# are those of arch/x86/events in Linux 6.1.

load helpers

# Exports a machine and prints the directory that lists its PMUs.
pmus_of() {
	pmufs export "$1" "$BATS_TEST_TMPDIR/$1" &&
		echo "$BATS_TEST_TMPDIR/$1/bus/event_source/devices"
}

# The names in a directory, sorted, on one line.
names_in() {
	find "$1/" -mindepth 1 -maxdepth 1 -printf '%f\n' | LC_ALL=C sort | xargs
}

# The kinds of uncore box in a directory of PMUs.
families_in() {
	names_in "$1" | xargs -n 1 | sed -nE 's/_[0-9]+$//; s/^uncore_//p' | LC_ALL=C sort -u | xargs
}

# assert_bytes FILE TEXT: TEXT, with its backslash escapes, is all of FILE.
assert_bytes() {
	cmp "$1" <(printf '%b' "$2")
}

# Shows the attr that perf makes of an event, given a machine's directory of PMUs.
attr_of() {
	SYSFS_PATH=$1/../../.. run perf stat -vv -e "$2" true
}

@test "lscpu shows each processor, its cores and its last cache" {
	local machine cpus sockets cache name
	while read -r machine cpus sockets cache name; do
		pmufs export --root "$machine" "$BATS_TEST_TMPDIR/$machine"
		run -0 lscpu --sysroot "$BATS_TEST_TMPDIR/$machine"
		assert_line --regexp "^CPU\(s\): +$cpus$"
		assert_line --regexp "Socket\(s\): +$sockets$"
		assert_line --regexp "L[23]( cache)?: +$cache MiB"
		assert_line --regexp "Model name: .*$name"
	done <<-EOF
		pentium4 2 1 2 Pentium\(R\) 4
		nehalem 16 2 16 X5550
		sandybridge-ep 32 2 40 E5-2670
		skylake-sp 32 2 22 Silver 4110
		sapphire-rapids 128 2 120 Gold 6430
		alder-lake 24 1 30 i9-12900K
		zen4 32 1 64 EPYC 9124
		no-pmu 4 1 35.8 8259CL
	EOF
}

@test "pentium4 has escr, cccr and ht, and no named event" {
	pmus=$(pmus_of pentium4)
	assert_equal "$(names_in "$pmus/cpu/format")" "cccr escr ht"
	run -0 ls -A "$pmus/cpu/events"
	assert_output ""
}

@test "nehalem and sandybridge-ep have load latency beside the generic names" {
	pmus=$(pmus_of nehalem)
	assert_bytes "$pmus/cpu/events/mem-loads" 'event=0x0b,umask=0x10,ldlat=3\n'
	assert_bytes "$pmus/cpu/events/stalled-cycles-backend" 'event=0xb1,umask=0x3f,inv,cmask=0x01\n'
	pmus=$(pmus_of sandybridge-ep)
	assert_bytes "$pmus/cpu/events/mem-loads" 'event=0xcd,umask=0x1,ldlat=3\n'
	assert_bytes "$pmus/cpu/events/stalled-cycles-backend" 'event=0xb1,umask=0x01,inv,cmask=0x01\n'
}

@test "each Xeon and alder-lake has every uncore family of its driver" {
	assert_equal "$(families_in "$(pmus_of sandybridge-ep)")" "cbox ha imc pcu qpi r2pcie r3qpi ubox"
	assert_equal "$(families_in "$(pmus_of skylake-sp)")" \
		"cha iio iio_free_running imc irp m2m m2pcie m3upi pcu ubox upi"
	assert_equal "$(families_in "$(pmus_of sapphire-rapids)")" \
		"cha iio iio_free_running imc imc_free_running irp m2m m2pcie m3upi mdf pcu type_12 type_13 upi"
	assert_equal "$(families_in "$(pmus_of alder-lake)")" "arb cbox clock imc imc_free_running"
}

@test "uncore and SMT-dependent events lack a final newline" {
	pmus=$(pmus_of skylake-sp)
	assert_bytes "$pmus/uncore_imc_5/events/cas_count_read.scale" '6.103515625e-5'
	assert_bytes "$pmus/cpu/events/topdown-total-slots" 'event=0x3c,umask=0x0,any=1'
	assert_bytes "$pmus/cpu/events/topdown-slots-issued" 'event=0xe,umask=0x1\n'
}

@test "alder-lake has two core PMUs, and NULs after the events that they share" {
	pmus=$(pmus_of alder-lake)
	assert [ ! -e "$pmus/cpu" ]
	assert_bytes "$pmus/cpu_core/cpus" '0-15\n'
	assert_bytes "$pmus/cpu_atom/cpus" '16-23\n'
	assert_bytes "$pmus/cpu_core/events/mem-stores" 'event=0xcd,umask=0x2'
	cmp "$pmus/cpu_atom/events/mem-stores" \
		<(printf 'event=0xd0,umask=0x6' && printf ';event=0xcd,umask=0x2' | tr -c '' '\0')
}

@test "zen4 has a data fabric on its socket and an L3 PMU on each core complex" {
	pmus=$(pmus_of zen4)
	assert_bytes "$pmus/amd_df/cpumask" '0\n'
	assert_bytes "$pmus/amd_l3/cpumask" '0,4,8,12\n'
	assert [ ! -e "$pmus/ibs_op/cpumask" ]
}

@test "dual-gpu has a PMU with its own type under each card" {
	pmus=$(pmus_of dual-gpu)
	cards=$pmus/../../pci/devices
	assert [ "$cards/0000:07:00.0/gpu0" -ef "$pmus/gpu0" ]
	assert [ "$cards/0000:17:00.0/gpu1" -ef "$pmus/gpu1" ]
	assert_not_equal "$(<"$pmus/gpu0/type")" "$(<"$pmus/gpu1/type")"
	diff -r "$pmus/gpu0/events" "$pmus/gpu1/events"
}

@test "nehalem-2012 has ten events, each a bare value" {
	pmus=$(pmus_of nehalem-2012)
	assert_equal "$(names_in "$pmus/cpu/events")" "$(xargs <<-EOF
		branch_instructions branch_misses bus_cycles cache_misses cache_references
		cycles instructions ref_cycles stalled_cycles_backend stalled_cycles_frontend
	EOF
	)"
	assert_bytes "$pmus/cpu/events/instructions" '0xc0\n'
}

@test "perf encodes escr and cccr on pentium4" {
	attr_of "$(pmus_of pentium4)" cpu/escr=0x4c000a00,cccr=0x8000/
	assert_line --regexp '^ +config +0x4c000a0000008000$'
}

@test "perf puts offcore_rsp and ldlat in config1" {
	for machine in nehalem sandybridge-ep; do
		pmus=$(pmus_of "$machine")
		attr_of "$pmus" cpu/event=0xb7,umask=1,offcore_rsp=0xf701/
		assert_line --regexp 'config1 } +0xf701$'
		attr_of "$pmus" cpu/mem-loads/
		assert_line --regexp 'config1 } +0x3$'
	done
}

@test "perf finds slots and mem-loads-aux on sapphire-rapids" {
	pmus=$(pmus_of sapphire-rapids)
	attr_of "$pmus" cpu/slots/
	assert_line --regexp '^ +config +0x400$'
	attr_of "$pmus" cpu/mem-loads-aux/
	assert_line --regexp '^ +config +0x8203$'
}

@test "perf finds a discovered box of sapphire-rapids by its alias" {
	pmus=$(pmus_of sapphire-rapids)
	attr_of "$pmus" uncore_type_6_3/event=0x05,umask=0xcf/
	assert_line --regexp "^ +type +$(<"$pmus/uncore_imc_3/type")$"
}

@test "perf puts the top of an event code in bits 32-35 on zen4" {
	attr_of "$(pmus_of zen4)" cpu/event=0x1a0,umask=1/
	assert_line --regexp '^ +config +0x1000001a0$'
}
