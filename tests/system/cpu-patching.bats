#!/usr/bin/env bats
# Programs of every kind see the machine's CPUID, and come to no harm from the patches.
# shellcheck disable=SC2016,SC2154 # An inner shell expands its own words, and run sets $stderr.
load helpers
load rootless

DATA=$PMUFS_SOURCE/tests/data/cpu

# The machine's vendor is not the host's, so that an answer shows who gave it.
setup() {
	[ "$(uname -m)" = x86_64 ] || skip "only an x86-64 has the instruction"
	cd "$BATS_TEST_TMPDIR" || return
	host_vendor=$(awk '$1 == "vendor_id" { print $3; exit }' /proc/cpuinfo)
	machine=skylake-sp vendor=GenuineIntel
	[ "$host_vendor" != $vendor ] || machine=zen4 vendor=AuthenticAMD
}

on_machine() {
	pmufs run "$machine" -- "$@"
}

# address_of SYMBOL FILE
address_of() {
	printf '%#x' "0x$(nm "$2" | awk -v name="$1" '$3 == name { print $1 }')"
}

assert_same_as_outside() {
	local outside
	outside=$("$@" 2>&1)
	run -0 on_machine "$@"
	assert_output "$outside"
}

@test "dynamic, static, stripped, unoptimised and musl programs see the machine" {
	for build in 'cc -O2' 'cc -O0 -no-pie -s' 'cc -Os -static -s' 'cc -O2 -static-pie' \
		'cc -O2 -fno-asynchronous-unwind-tables' 'cc -O2 -fcf-protection -Wl,-z,noseparate-code' \
		"musl-gcc -O2 -idirafter /usr/include -idirafter /usr/include/$(cc -print-multiarch)"; do
		$build -o vendor "$DATA/vendor.c"
		run -0 pmufs run "$machine" --explain -- ./vendor
		assert_output "$vendor"
	done
}

@test "so does a Go program, in each of its goroutines" {
	cp "$DATA"/vendor{.go,_amd64.s} .
	echo 'module asker' >go.mod
	GOCACHE=$PWD/cache GOPATH=$PWD/go go build -ldflags='-s -w' -o program
	run -0 on_machine ./program
	assert_output "$vendor"
}

@test "so does one that is deleted, started by its loader, run without privilege or traced by pmufs" {
	cc -O2 -o vendor "$DATA/vendor.c"
	run -0 on_machine /lib64/ld-linux-x86-64.so.2 ./vendor
	assert_output "$vendor"
	run -0 --separate-stderr pmufs run "$machine" --no-namespaces -- ./vendor
	assert_output "$vendor"
	need_user_namespaces
	run -0 --separate-stderr rootless run "$machine" -- /proc/self/fd/5 5<vendor
	assert_output "$vendor"
	run -0 on_machine sh -c 'exec 5<vendor && rm vendor && /proc/self/fd/5'
	assert_output "$vendor"
}

@test "--host-cpuid, and a machine that is no x86, leave the host's" {
	run -0 pmufs run "$machine" --host-cpuid -- self-counter vendor
	assert_output "$host_vendor"
	run -0 --separate-stderr pmufs run neoverse-n1 -- self-counter vendor
	assert_output "$host_vendor"
}

@test "every path through awkward code works, and --explain names the site that is left" {
	for flags in -pie -no-pie -static; do
		cc $flags -o shapes "$DATA"/shapes.{c,S}
		run -0 --separate-stderr pmufs run "$machine" --explain -- ./shapes
		assert_output "$(./shapes | sed "/^without_room/!s/${host_vendor:0:4}/${vendor:0:4}/g")"
		assert_equal "$(grep -c " ${vendor:0:4} ${vendor:0:4}\$" <<<"$output")" 12
		assert_regex "$stderr" "the CPUID at $(address_of without_room_site shapes) in $PWD/shapes stays the host's: there is no room"
	done
	run -0 --separate-stderr on_machine ./shapes
	assert_equal "$stderr" ''
}

@test "code that nothing shows to be a function is left, and named" {
	cc -O2 -s -fno-asynchronous-unwind-tables -o vendor "$DATA/vendor.c"
	run -0 pmufs run "$machine" --explain -- ./vendor
	assert_line "$host_vendor"
	assert_line --regexp "the CPUID at 0x[0-9a-f]+ in $PWD/vendor stays the host's: no symbol or unwind table"
}

@test "a library is patched each time that it is loaded, under signals, and leaks nothing" {
	cc -shared -o shapes.so "$DATA/shapes.S"
	for compiler in cc musl-gcc; do
		$compiler -O2 -pthread -o reload "$DATA/reload.c"
		run -0 on_machine ./reload ./shapes.so entered_by_addresses
		assert_output "${vendor:0:4} grown=0"
	done
}

@test "a program that is rebuilt during a run is scanned anew, and no file changes" {
	cc -O2 -o first "$DATA/vendor.c"
	cc -O0 -o second "$DATA/vendor.c"
	run -0 on_machine sh -c 'for file in first second; do
		cp $file program && touch -d 2020-01-01 program && ./program && cmp $file program || exit
	done'
	assert_output "$vendor"$'\n'"$vendor"
}

@test "a program whose own sandbox refuses the question gets the host's answer" {
	cc -O2 -o vendor "$DATA/vendor.c"
	run -0 on_machine ./vendor sandboxed
	assert_output "$host_vendor"
}

@test "a program with damaged tables runs as it does outside" {
	cc -O2 -o vendor "$DATA/vendor.c"
	python3 - <<-'EOF'
		import os, random, struct
		whole = open("vendor", "rb").read()
		sections = struct.unpack_from("<Q", whole, 0x28)[0]
		for seed in range(40):
		    random.seed(seed)
		    data = bytearray(whole)
		    for _ in range(100):
		        data[random.randrange(sections, len(data))] = random.choice([0, 1, 0x7f, 0xff])
		    open(f"damaged-{seed}", "wb").write(data[:len(data) - seed % 2 * 100])
		    os.chmod(f"damaged-{seed}", 0o755)
	EOF
	run -0 on_machine sh -c 'for program in damaged-*; do ./$program || exit; done'
	assert_equal "$(grep -cxE "$vendor|$host_vendor" <<<"$output")" 40
}

@test "gdb, strace, valgrind and the sanitizers work inside" {
	cc -g -O0 -o vendor "$DATA/vendor.c"
	run -0 on_machine gdb -nx -batch -ex 'break main' -ex run -ex 'stepi 200' -ex continue ./vendor
	assert_line "$vendor"
	assert_line --partial 'exited normally'
	run -0 on_machine strace -f -o /dev/null ./vendor
	assert_output "$vendor"
	# Valgrind has a CPU of its own.
	assert_same_as_outside valgrind -q --error-exitcode=1 ./vendor
	for sanitizers in address,undefined thread; do
		cc -fsanitize=$sanitizers -o sanitized "$DATA/vendor.c"
		run -0 on_machine setarch -R ./sanitized
		assert_output "$vendor"
	done
}

@test "a site under a debugger's breakpoint is left, and the breakpoint is hit" {
	cc -g -o shapes "$DATA"/shapes.{c,S}
	run -0 pmufs run "$machine" --explain -- gdb -nx -batch -ex 'break *after_long_instruction+6' \
		-ex run -ex delete -ex continue ./shapes
	assert_line --partial 'Breakpoint 1, '
	assert_line --partial 'is there a breakpoint?'
	assert_line "after_long_instruction ${host_vendor:0:4} ${host_vendor:0:4}"
	assert_line "jumped_to ${vendor:0:4} ${vendor:0:4}"
}

@test "programs that choose their code by CPUID compute what they do outside" {
	seq 200000 >input
	for other in skylake-sp zen4; do
		machine=$other assert_same_as_outside sh -ec '
			for digest in sha1 sha256 sha512 sha3-256; do openssl dgst -$digest input; done
			for cipher in aes-256-ctr chacha20; do
				openssl enc -$cipher -k secret -nosalt -pbkdf2 -in input | cksum
			done
			python3 -c "import hashlib, ssl; print(hashlib.scrypt(b\"a\", salt=b\"b\", n=1024, r=8, p=1).hex())"
			xz -1 <input | cksum
			git hash-object input'
	done
}

@test "without Zydis a program runs unpatched, with one notice" {
	for library in /usr/lib/x86_64-linux-gnu/libZydis.so.*; do : >"${library##*/}"; done
	run -0 --separate-stderr env LD_LIBRARY_PATH="$PWD" pmufs run "$machine" -- \
		sh -c 'self-counter vendor; self-counter vendor'
	assert_output "$host_vendor"$'\n'"$host_vendor"
	assert_equal "$(grep -c "programs see the host's CPUID: can't load Zydis" <<<"$stderr")" 1
}
