#include "emu/trap/filter.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/trap/supervisor.h"

enum {
	USUAL_FLOOR = 512,
	NO_FD = -1,
	WAIT_KILLABLE_RECV = 1 << 5, /* SECCOMP_FILTER_FLAG_..., from Linux 5.19. */
};

/* A filter can only compare numbers, so calls on descriptors are trapped from a floor up. */
static const struct trap {
	int number;
	int fd_argument;
	call_handler handler;
	unsigned int argument; /* With a mask, this argument must have this value too. */
	uint64_t mask;
	uint64_t value;
} traps[] = {
	{ SCMP_SYS(read), 0, call_read, 0, 0, 0 },
	{ SCMP_SYS(ioctl), 0, call_ioctl, 1, 0xff00, '$' << 8 },
	{ SCMP_SYS(perf_event_open), NO_FD, call_open, 0, 0, 0 },
	{ SCMP_SYS(readv), 0, call_readv, 0, 0, 0 },
	{ SCMP_SYS(preadv2), 0, call_readv, 3, UINT32_MAX, UINT32_MAX },
	{ SCMP_SYS(dup), 0, call_dup, 0, 0, 0 },
	{ SCMP_SYS(dup2), 0, call_dup_onto, 0, 0, 0 },
	{ SCMP_SYS(dup3), 0, call_dup_onto, 0, 0, 0 },
	{ SCMP_SYS(fcntl), 0, call_fcntl, 1, UINT32_MAX, F_DUPFD },
	{ SCMP_SYS(fcntl), 0, call_fcntl, 1, UINT32_MAX, F_DUPFD_CLOEXEC },
	{ SCMP_SYS(mmap), 4, call_mmap, 3, MAP_SHARED | MAP_ANONYMOUS, MAP_SHARED },
	{ SCMP_SYS(sched_getaffinity), NO_FD, call_get_affinity, 0, 0, 0 },
	{ SCMP_SYS(sched_setaffinity), NO_FD, call_set_affinity, 0, 0, 0 },
};

call_handler filter_handler(int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(traps); i++)
		if (traps[i].number == number)
			return traps[i].handler;
	return NULL;
}

int filter_floor(void)
{
	struct rlimit files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	return (int)MIN(files.rlim_cur / 2, USUAL_FLOOR);
}

static int write_program(int floor, int fd)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	/* A program of another ABI would otherwise die at its first call. */
	int r = filter ? seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW)
		       : -ENOMEM;

	for (const struct trap *trap = traps; r == 0 && trap < traps + ARRAY_SIZE(traps); trap++) {
		const struct scmp_arg_cmp conditions[] = {
			{ (unsigned int)trap->fd_argument, SCMP_CMP_GE, (uint64_t)floor, 0 },
			{ trap->argument, SCMP_CMP_MASKED_EQ, trap->mask, trap->value },
		};

		if (trap->number >= 0)
			r = seccomp_rule_add_array(
				filter, SCMP_ACT_NOTIFY, trap->number,
				trap->fd_argument == NO_FD ? 0U : 1U + (trap->mask != 0),
				conditions);
	}
	r = r ?: seccomp_export_bpf(filter, fd);
	seccomp_release(filter);
	return r;
}

/* libseccomp 2.5 can't ask that only a fatal signal ends a call which we have received. */
static int load(const struct sock_fprog *program)
{
	const unsigned long flags =
		SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
	long listener =
		syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE_RECV, program);

	if (listener < 0 && errno == EINVAL)
		listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, program);
	return listener < 0 ? -errno : (int)listener;
}

int filter_install(int floor)
{
	struct sock_filter code[BPF_MAXINSNS];
	AUTO_FD int fd = memfd_create("filter", MFD_CLOEXEC);
	const int r = fd < 0 ? -errno : write_program(floor, fd);
	const ssize_t size = r < 0 ? 0 : pread(fd, code, sizeof(code), 0);

	if (size <= 0)
		return r ?: -EIO;

	const struct sock_fprog program = { (unsigned short)((size_t)size / sizeof(*code)), code };
	const int listener = load(&program);

	/* no_new_privs disarms setuid programs, so it is set only where the kernel insists. */
	if (listener != -EACCES || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return listener;
	return load(&program);
}
