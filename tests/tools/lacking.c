/*
 * lacking FEATURE PROGRAM [ARGUMENT]...: runs a program as on a host that lacks one feature.
 *
 *   thread-pidfds   pidfd_open() refuses PIDFD_THREAD, as before Linux 6.9
 *   killable-waits  seccomp() refuses WAIT_KILLABLE_RECV, as before Linux 5.19
 *   host-events     perf_event_open() refuses PERF_FLAG_FD_CLOEXEC, which pmufs always sets and
 *                   probe does not. To pmufs that is a host that allows no events
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The call fails if any of these bits is set in that argument. */
struct refusal {
	const char *feature;
	uint32_t call;
	uint32_t argument;
	uint32_t bits;
	uint32_t error;
};

static const struct refusal refusals[] = {
	{ .feature = "thread-pidfds",
	  .call = SYS_pidfd_open,
	  .argument = 1,
	  .bits = O_EXCL,
	  .error = EINVAL },
	{ .feature = "killable-waits",
	  .call = SYS_seccomp,
	  .argument = 1,
	  .bits = 1 << 5,
	  .error = EINVAL },
	{ .feature = "host-events",
	  .call = SYS_perf_event_open,
	  .argument = 4,
	  .bits = 8,
	  .error = EACCES },
	{ 0 },
};

static int install(const struct refusal *refusal)
{
	const uint32_t low_half = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0;
	const uint32_t argument =
		offsetof(struct seccomp_data, args) + 8 * refusal->argument + low_half;
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ, refusal->call, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, argument),
		BPF_JUMP(BPF_JMP | BPF_JSET, refusal->bits, 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | refusal->error),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = { .len = sizeof(code) / sizeof(*code), .filter = code };

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

int main(int argc, char **argv)
{
	for (const struct refusal *refusal = refusals; argc > 2 && refusal->feature; refusal++) {
		if (strcmp(refusal->feature, argv[1]) != 0)
			continue;
		if (install(refusal) == 0)
			execvp(argv[2], argv + 2);
		perror("lacking");
		return 1;
	}
	fprintf(stderr, "usage: lacking FEATURE PROGRAM [ARGUMENT]...\n");
	return 2;
}
