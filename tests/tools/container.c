/*
 * container PROGRAM [ARGUMENT]...: runs a program under the limits of a default Docker container.
 * The calls for namespaces, mounts, events and other processes' descriptors fail with EPERM, and
 * root keeps only the capabilities that Docker leaves it.
 */
#include <errno.h>
#include <linux/capability.h>
#include <sched.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static const char *const refused_calls[] = {
	"bpf",         "fsconfig",   "fsmount",       "fsopen",     "fspick",    "io_uring_setup",
	"kcmp",        "mount",      "mount_setattr", "move_mount", "open_tree", "perf_event_open",
	"pidfd_getfd", "pivot_root", "setns",         "umount2",    "unshare",   "userfaultfd",
};

static const scmp_datum_t refused_clone_flags[] = { CLONE_NEWNET, CLONE_NEWNS, CLONE_NEWPID,
						    CLONE_NEWUSER };

static const int kept_capabilities[] = {
	CAP_AUDIT_WRITE, CAP_CHOWN,   CAP_DAC_OVERRIDE,     CAP_FOWNER,     CAP_FSETID,
	CAP_KILL,        CAP_MKNOD,   CAP_NET_BIND_SERVICE, CAP_NET_RAW,    CAP_SETFCAP,
	CAP_SETGID,      CAP_SETPCAP, CAP_SETUID,           CAP_SYS_CHROOT,
};

static int refuse_calls(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	for (size_t i = 0; i < COUNT(refused_calls); i++)
		seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM),
				 seccomp_syscall_resolve_name(refused_calls[i]), 0);
	for (size_t i = 0; i < COUNT(refused_clone_flags); i++)
		seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
				 SCMP_A0(SCMP_CMP_MASKED_EQ, refused_clone_flags[i],
					 refused_clone_flags[i]));
	/* A filter can't see the flags of this one. With ENOSYS, libc falls back on clone. */
	seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);

	const int r = seccomp_load(filter);

	seccomp_release(filter);
	return r;
}

static bool is_kept(int capability)
{
	for (size_t i = 0; i < COUNT(kept_capabilities); i++)
		if (kept_capabilities[i] == capability)
			return true;
	return false;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		fprintf(stderr, "usage: container PROGRAM [ARGUMENT]...\n");
		return 2;
	}
	for (int capability = 0; prctl(PR_CAPBSET_READ, capability) >= 0; capability++)
		if (!is_kept(capability))
			prctl(PR_CAPBSET_DROP, capability);
	errno = -refuse_calls();
	if (errno == 0)
		execvp(argv[1], argv + 1);
	perror("container");
	return 127;
}
