/* What the handlers of trapped calls share. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "emu/kernel/kernel.h"

void kernel_notice(struct kernel *kernel, const char *format, ...)
{
	char text[sizeof(struct error)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (map_get(&kernel->notices, text))
		return;
	map_put(&kernel->notices, arena_strdup(&kernel->arena, text), kernel);
	if (kernel->observer.notice)
		kernel->observer.notice(kernel->observer.data, text);
}

bool call_is_pending(const struct kernel *kernel, const struct call *call)
{
	return ioctl(kernel->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) == 0;
}

int call_return_fd(struct kernel *kernel, const struct call *call, int fd, int lowest, bool cloexec)
{
	struct target *target = target_find(&kernel->targets, call->thread);
	const int number = target ? target_free_fd(target, MAX(lowest, kernel->floor)) : -ENOENT;
	const struct seccomp_notif_addfd request = {
		.id = call->id,
		.flags = SECCOMP_ADDFD_FLAG_SETFD | SECCOMP_ADDFD_FLAG_SEND,
		.srcfd = (uint32_t)fd,
		.newfd = (uint32_t)number,
		.newfd_flags = cloexec ? O_CLOEXEC : 0,
	};

	if (number < 0)
		return number;
	if (ioctl(kernel->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request) >= 0)
		return number;
	return errno == ESRCH ? -ENOENT : -errno;
}

static int explain_bar(struct kernel *kernel, int r)
{
	if (r != -EPERM)
		return r;
	kernel_notice(
		kernel,
		"can't reach the memory of a process (it is not dumpable, or kernel.yama.ptrace_scope bars it); run pmufs as root");
	return -EACCES;
}

int call_read_memory(struct kernel *kernel, const struct call *call, uint64_t address, void *data,
		     size_t size)
{
	return explain_bar(kernel, target_read(call->thread, address, data, size));
}

int call_write_memory(struct kernel *kernel, const struct call *call, uint64_t address,
		      const void *data, size_t size)
{
	return explain_bar(kernel, target_write(call->thread, address, data, size));
}

pid_t call_task(struct kernel *kernel, const struct call *call, pid_t pid)
{
	/* The kernel reads pid 0 as "the caller", and here the caller would be us. */
	if (!pid)
		return call->thread;

	const struct target *caller = target_find(&kernel->targets, call->thread);

	if (caller && caller->lineage.namespaces > kernel->namespaces) {
		kernel_notice(
			kernel,
			"a process in a PID namespace of its own can name only itself, as pid 0");
		return -ESRCH;
	}
	return task_exists(pid) ? pid : -ESRCH;
}
