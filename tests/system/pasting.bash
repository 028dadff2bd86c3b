# What the tests of pastes share.
# shellcheck disable=SC2034 # The tests use these.
BUS=/sys/bus/event_source/devices
CPUS=/sys/devices/system/cpu
NODES=/sys/devices/system/node

# Captures standard input as it.ini, with the notes in "notes" and the machine's files in "root".
capture() {
	pmufs capture - "$@" -o it.ini 2>notes || fail "$(<notes)"
	rm -rf root
	pmufs export it.ini root --root
}

# assert_file PATH LINE
assert_file() {
	assert_equal "$(<"root$1")" "$2"
}

# Asserts that these are the machine's PMUs, besides those that every kernel has.
assert_pmus() {
	assert_equal "$(find "root$BUS" -mindepth 1 -printf '%f\n' |
		grep -vxE 'software|tracepoint|breakpoint' | sort | xargs)" "$*"
}

assert_note() {
	grep -F -- "$1" notes || fail "no note has '$1' among: $(<notes)"
}

# Says whether perf counts every one of these events on the captured machine.
counts() {
	pmufs run it.ini -- perf stat -x, -o counted -e "$1" true &&
		grep '^[0-9]' counted && ! grep 'not supported' counted
}

# stanza CPU VENDOR FAMILY MODEL [SOCKET CORE SIBLINGS CORES]: a block of x86's /proc/cpuinfo.
stanza() {
	printf 'processor\t: %s\nvendor_id\t: %s\ncpu family\t: %s\nmodel\t\t: %s\n' "${@:1:4}"
	printf 'model name\t: Example CPU\nstepping\t: 1\n'
	if (($# > 4)); then
		printf 'physical id\t: %s\ncore id\t\t: %s\nsiblings\t: %s\ncpu cores\t: %s\n' "${@:5}"
	fi
	echo
}

# arm_stanza CPU PART
arm_stanza() {
	printf 'processor : %s\nCPU implementer : 0x41\nCPU variant : 0x0\nCPU part : %s\n' "$@"
}

# x86_summary VENDOR FAMILY MODEL CPUS THREADS CORES SOCKETS: the start of lscpu's output.
x86_summary() {
	printf '%-24s%s\n' Architecture: x86_64 'CPU(s):' "$4" 'Vendor ID:' "$1" \
		'  Model name:' 'Example CPU' '    CPU family:' "$2" '    Model:' "$3" \
		'    Thread(s) per core:' "$5" '    Core(s) per socket:' "$6" '    Socket(s):' "$7"
}
