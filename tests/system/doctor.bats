# Each fault is staged for real, and the commands themselves must agree with the diagnosis.
load helpers

field() {
	jq -r "$1" <<<"$report"
}

# examine STATUS [WRAPPER]...
examine() {
	run "-$1" --separate-stderr "${@:2}" pmufs doctor --json
	report=$output
	assert_equal "${stderr?}" ''
}

# without CALL COMMAND...: that system call fails with EPERM, as some do in a container.
without() {
	python3 -c '
import ctypes, os, sys
seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
ALLOW, EPERM = 0x7fff0000, 0x50001
rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
seccomp.seccomp_rule_add(rules, EPERM, seccomp.seccomp_syscall_resolve_name(sys.argv[1].encode()), 0)
seccomp.seccomp_load(rules)
os.execvp(sys.argv[2], sys.argv[2:])' "$@"
}

@test "on a host where the commands work, it says so and leaves nothing" {
	pmufs run zen4 -- true
	TMPDIR=$PWD examine 0
	assert_equal "$(field '[.commands[]] | all')" true
	assert_equal "$(field .checks.kernel.found)" "Linux $(uname -r)"
	assert_regex "$(field .checks.paranoid.found)" "is $(</proc/sys/kernel/perf_event_paranoid);"
	assert_equal "$(find . -name 'pmufs*')" ''
	run -0 pmufs doctor
	assert_line --regexp '^run +works$'
}

@test "without FUSE, mount fails with the same advice, and run still works" {
	# shellcheck disable=SC2016
	local host=(unshare --map-root-user --mount sh -c 'mount --bind /dev/null /dev/fuse && exec "$@"' -)
	examine 1 "${host[@]}"
	assert_equal "$(field '[.checks.fuse.status, .commands.mount, .commands.run] | join(" ")')" \
		'failed false true'
	mkdir sys
	run -2 "${host[@]}" pmufs mount zen4 sys
	assert_output --partial "$(field .checks.fuse.fix)"
	"${host[@]}" pmufs run zen4 -- true
}

@test "where a user could not unmount, it mounts nothing" {
	# shellcheck disable=SC2016
	examine 1 unshare --map-root-user --mount sh -c 'mount -t tmpfs none /etc && exec unshare --user "$@"' -
	assert_equal "$(field '[.checks.mtab.status, .checks.fuse.status, .commands.mount] | join(" ")')" \
		'failed skipped false'
}

# A user who is not mapped in their namespace may make no further one, and has no privilege.
@test "without namespaces, run works by tracing" {
	examine 1 unshare --user
	assert_equal "$(field '[.checks | .namespaces, .trial, .tracing | .status] | join(" ")')" 'failed skipped ok'
	assert_equal "$(field '[.commands.run, .commands["run --tree-only"]] | all')" true
	unshare --user pmufs run zen4 -- true
}

@test "a default container is told from a host that is only paranoid" {
	examine 1 container
	assert_equal "$(field '[.checks | .sandbox, .paranoid, .tracing | .status] | join(" ")')" 'failed skipped ok'
	run -1 container pmufs doctor
	assert_line --regexp '^mount +does not work'
	assert_line --regexp '^verify +works, as with --no-namespaces$'
}

@test "in a container that allows no ptrace, run fails with the same advice" {
	examine 1 without ptrace container
	assert_equal "$(field '[.checks.tracing.status, .commands.run] | join(" ")')" 'failed false'
	run -125 without ptrace container pmufs run zen4 -- true
	assert_output --partial "$(field .checks.namespaces.fix)"
	assert_output --partial "$(field .checks.tracing.fix)"
}

@test "where only perf_event_open is refused, it prescribes --no-namespaces, and so does run" {
	examine 1 without perf_event_open
	assert_equal "$(field '[.commands.run, .commands["run --no-namespaces"]] | join(" ")')" 'false true'
	assert_regex "$(field .checks.sandbox.fix)" --no-namespaces
	run -0 without perf_event_open pmufs run zen4 -- probe 'open a type=0'
	assert_line 'open a: EPERM'
	assert_line --partial 'give --no-namespaces'
	run -0 without perf_event_open pmufs run zen4 --no-namespaces -- probe 'open a type=0'
	assert_line 'open a: ok'
}

@test "under another seccomp listener, run fails with the same advice" {
	examine 1 pmufs run no-pmu --
	assert_equal "$(field .checks.seccomp.status)" failed
	run -125 pmufs run no-pmu -- pmufs run zen4 -- true
	assert_output --partial "$(field .checks.seccomp.fix)"
	run -1 pmufs run no-pmu -- pmufs doctor
	assert_line --regexp '^run +does not work; see seccomp$'
}

@test "without kcmp, run fails with the same advice, and --tree-only works" {
	examine 1 without kcmp
	assert_equal "$(field '[.checks.kcmp.status, .commands.run, .commands["run --tree-only"]] | join(" ")')" \
		'failed false true'
	run -125 without kcmp pmufs run zen4 -- true
	assert_output --partial "$(field .checks.kcmp.fix)"
	without kcmp pmufs run zen4 --tree-only -- true
}

@test "where pmufs can't reach a program's memory, the trial fails as perf does" {
	examine 1 without process_vm_readv
	assert_equal "$(field '[.checks.trial.status, .commands.run] | join(" ")')" 'failed false'
	run ! without process_vm_readv pmufs run zen4 -- perf stat -e cycles true
	assert_output --partial "can't reach the memory of a process"
}

@test "it warns of the paranoid level exactly where perf can't count on every CPU" {
	local wanted=ok
	unshare --map-root-user perf stat -a -e cpu-clock:u true || wanted=warning
	report=$(unshare --map-root-user pmufs doctor --json) || true
	assert_equal "$(field .checks.paranoid.status)" "$wanted"
}

@test "an old kernel and overriding variables are warnings" {
	examine 0 setarch --uname-2.6 env PERF_CPUID=x SYSFS_PATH=/y
	assert_regex "$(field .checks.kernel.found)" '^Linux 2\.6.* older than 5\.14$'
	assert_equal "$(field .checks.environment.status)" warning
	assert_regex "$(field .checks.environment.found)" 'SYSFS_PATH, PERF_CPUID'
}
