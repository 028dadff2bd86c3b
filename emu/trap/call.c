#include "emu/trap/call.h"

#include <linux/seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/missing.h"
#include "emu/backing/process.h"
#include "emu/trap/program_files.h"
#include "emu/trap/program_memory.h"
#include "emu/trap/workers.h"

struct memory_write {
	const struct call *call;
	struct iovec local;
	struct iovec remote;
	int result;
};

bool call_is_pending(const struct call *call)
{
	return ioctl(call->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) == 0;
}

static int tell_if_barred(const struct call *call, int result)
{
	if (result != -EPERM)
		return result;

	HOLD_LOCK(call->emulator);

	notice_once(
		&call->emulator->host->notices,
		"can't reach the memory of a process (it is not dumpable, or kernel.yama.ptrace_scope bars it); run pmufs as root");
	return -EACCES;
}

static int transfer_result(const struct call *call, ssize_t done, size_t size)
{
	if (done < 0)
		return tell_if_barred(call, -errno);
	return (size_t)done == size ? 0 : -EFAULT;
}

int call_read_memory(const struct call *call, uint64_t address, void *data, size_t size)
{
	return tell_if_barred(call, program_read(call->thread, address, data, size));
}

static void write_now(struct memory_write *write)
{
	const ssize_t done =
		process_vm_writev(write->call->thread, &write->local, 1, &write->remote, 1, 0);

	write->result = transfer_result(write->call, done, write->local.iov_len);
}

static bool is_traced_by_us(pid_t thread)
{
	struct task_status status;

	if (task_read_status(thread, &status) < 0 || status.tracer == 0)
		return false;
	return syscall(SYS_tgkill, getpid(), status.tracer, 0) == 0;
}

/*
 * The thread that served the caller's previous call may still trace it: pthread_join() returns
 * before the kernel lets a tracee go. That would refuse our trace, and then end during our write.
 */
static void start_tracing(const struct call *call)
{
	const useconds_t pause_us = 100;

	if (ptrace(PTRACE_SEIZE, call->thread, NULL, NULL) == 0)
		return;
	while (is_traced_by_us(call->thread) && call_is_pending(call))
		usleep(pause_us);
	ptrace(PTRACE_SEIZE, call->thread, NULL, NULL);
}

/*
 * A traced thread stops before it takes a signal, so it can't return from its call between our
 * check and our write. The end of this thread lets it go without ever having had to stop it. If a
 * debugger or our own tracer has it already, the check alone leaves only a very short gap.
 */
static void *write_while_tracing(void *data)
{
	struct memory_write *write = data;

	if (!write->call->emulator->is_traced)
		start_tracing(write->call);
	if (call_is_pending(write->call))
		write_now(write);
	return NULL;
}

int call_write_memory(const struct call *call, uint64_t address, const void *data, size_t size)
{
	struct memory_write write = {
		.call = call,
		.local = { .iov_base = (void *)data, .iov_len = size },
		.remote = { .iov_base = (void *)(uintptr_t)address, .iov_len = size },
		.result = -EINTR,
	};
	pthread_t tracer;

	if (!call->can_be_interrupted)
		write_now(&write);
	else if (thread_start(&tracer, write_while_tracing, &write) == 0)
		pthread_join(tracer, NULL);
	return write.result;
}

int call_read_string(const struct call *call, uint64_t address, size_t limit, struct buf *out)
{
	return tell_if_barred(call, program_read_string(call->thread, address, limit, out));
}

static int add_fd(const struct call *call, struct seccomp_notif_addfd request, bool cloexec)
{
	request.id = call->id;
	request.newfd_flags = cloexec ? O_CLOEXEC : 0;

	const int number = ioctl(call->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request);

	return number < 0 ? -errno : number;
}

int call_return_fd(const struct call *call, int fd, bool cloexec)
{
	const struct seccomp_notif_addfd request = { .flags = SECCOMP_ADDFD_FLAG_SEND,
						     .srcfd = (uint32_t)fd };

	return add_fd(call, request, cloexec);
}

int call_replace_fd(const struct call *call, int fd, int number)
{
	const struct seccomp_notif_addfd request = { .flags = SECCOMP_ADDFD_FLAG_SETFD,
						     .srcfd = (uint32_t)fd,
						     .newfd = (uint32_t)number };

	return add_fd(call, request, program_fd_closes_on_exec(call->thread, number));
}

pid_t call_task(const struct call *call, pid_t pid)
{
	/* The kernel reads pid 0 as "the caller", and here the caller would be us. */
	if (pid == 0)
		return call->thread;
	return task_id_from_namespace(call->thread, pid);
}
