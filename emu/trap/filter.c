#include "emu/trap/filter.h"

#include <linux/bpf.h>
#include <linux/filter.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/missing.h"
#include "emu/cpu/patcher.h"
#include "emu/cpu/routines.h"
#include "emu/trap/call_bpf.h"
#include "emu/trap/call_cpu.h"
#include "emu/trap/call_ioctl.h"
#include "emu/trap/call_memory.h"
#include "emu/trap/call_open.h"
#include "emu/trap/call_task.h"
#include "emu/trap/task_place.h"

#define LISTENER_FLAGS (SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW)

struct trap {
	int64_t (*handler)(const struct call *call);
	int number;
	/* With a mask, the call is trapped only if this argument has this value under it. */
	unsigned int argument;
	uint64_t mask;
	uint64_t value;
	/* If set, the machines that need it. */
	bool (*is_needed)(const struct machine *machine);
};

static bool names_its_release(const struct machine *machine)
{
	return machine->release != NULL;
}

/* A trapped call can fail with EINTR, so no call that a program makes on its own files is here. */
static const struct trap traps[] = {
	{ .number = SCMP_SYS(perf_event_open), .handler = call_open },
	{ .number = DISGUISED_OPEN,
	  .handler = call_open,
	  .argument = DISGUISE_ARGUMENT,
	  .mask = UINT64_MAX,
	  .value = DISGUISE_VALUE },
	{ .number = SCMP_SYS(ioctl),
	  .handler = call_ioctl,
	  .argument = 1,
	  .mask = 0xff00,
	  .value = '$' << 8 },
	{ .number = SCMP_SYS(sched_getaffinity), .handler = call_get_affinity },
	{ .number = SCMP_SYS(sched_setaffinity), .handler = call_set_affinity },
	{ .number = SCMP_SYS(getcpu), .handler = call_getcpu },
	{ .number = SCMP_SYS(set_mempolicy),
	  .handler = call_set_mempolicy,
	  .is_needed = memory_calls_are_needed },
	{ .number = SCMP_SYS(get_mempolicy),
	  .handler = call_get_mempolicy,
	  .is_needed = memory_calls_are_needed },
	{ .number = SCMP_SYS(mbind), .handler = call_mbind, .is_needed = memory_calls_are_needed },
	{ .number = SCMP_SYS(prctl),
	  .handler = call_prctl,
	  .mask = UINT32_MAX,
	  .value = PR_TASK_PERF_EVENTS_DISABLE },
	{ .number = SCMP_SYS(prctl),
	  .handler = call_prctl,
	  .mask = UINT32_MAX,
	  .value = PR_TASK_PERF_EVENTS_ENABLE },
	{ .number = SCMP_SYS(bpf),
	  .handler = call_bpf,
	  .mask = UINT32_MAX,
	  .value = BPF_MAP_UPDATE_ELEM },
	{ .number = SCMP_SYS(bpf),
	  .handler = call_bpf,
	  .mask = UINT32_MAX,
	  .value = BPF_LINK_CREATE },
	{ .number = SCMP_SYS(uname), .handler = call_uname, .is_needed = names_its_release },
	{ .number = SCMP_SYS(arch_prctl),
	  .handler = call_set_thread_pointer,
	  .mask = UINT32_MAX,
	  .value = X86_SET_THREAD_POINTER,
	  .is_needed = place_can_patch },
	{ .number = SCMP_SYS(getpid),
	  .handler = call_marked,
	  .mask = MARK_MASK,
	  .value = MARK_CPUID & MARK_MASK,
	  .is_needed = patcher_is_needed },
};

int64_t filter_handle(const struct call *call)
{
	for (size_t i = 0; i < ARRAY_SIZE(traps); i++)
		if (traps[i].number == call->number)
			return traps[i].handler(call);
	return REPLY_CONTINUE;
}

static void release_filter(scmp_filter_ctx *filter)
{
	seccomp_release(*filter);
}

static int write_program(const struct machine *machine, int fd)
{
	AUTO(release_filter) scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (!filter)
		return -ENOMEM;

	/* A program of another ABI would otherwise die at its first call. */
	int r = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);

	if (r < 0)
		return r;
	for (const struct trap *trap = traps; trap < traps + ARRAY_SIZE(traps); trap++) {
		const struct scmp_arg_cmp condition = { .arg = trap->argument,
							.op = SCMP_CMP_MASKED_EQ,
							.datum_a = trap->mask,
							.datum_b = trap->value };

		if (trap->is_needed && !trap->is_needed(machine))
			continue;
		r = seccomp_rule_add_array(filter, SCMP_ACT_NOTIFY, trap->number,
					   trap->mask ? 1 : 0, &condition);
		if (r < 0)
			return r;
	}
	return seccomp_export_bpf(filter, fd);
}

bool filter_calls_can_be_interrupted(void)
{
	/* A kernel that knows the flag gets as far as the missing program, and says EFAULT. */
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
		       LISTENER_FLAGS | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, NULL) < 0 &&
	       errno == EINVAL;
}

/* libseccomp 2.5 can't ask that only a fatal signal ends a call which we have received. */
static int load(const struct sock_fprog *program)
{
	unsigned long flags = LISTENER_FLAGS;

	if (!filter_calls_can_be_interrupted())
		flags |= SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;

	const long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, program);

	return listener < 0 ? -errno : (int)listener;
}

int filter_install(const struct machine *machine)
{
	struct sock_filter code[BPF_MAXINSNS];
	AUTO_FD int fd = memfd_create("filter", MFD_CLOEXEC);

	if (fd < 0)
		return -errno;

	const int r = write_program(machine, fd);

	if (r < 0)
		return r;

	const ssize_t size = pread(fd, code, sizeof(code), 0);

	if (size <= 0)
		return -EIO;

	const struct sock_fprog program = { .len = (unsigned short)((size_t)size / sizeof(*code)),
					    .filter = code };
	const int listener = load(&program);

	/* no_new_privs disarms setuid programs, so it is set only where the kernel insists. */
	if (listener != -EACCES || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return listener;
	return load(&program);
}
