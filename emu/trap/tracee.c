#include "emu/trap/tracee.h"

#include <fcntl.h>
#include <linux/kcmp.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"

enum {
	PIDFD_FOR_THREAD = O_EXCL, /* PIDFD_THREAD, from Linux 6.9. */
	MARGIN = 256,
	WIDE_MARGIN = 1024,
	MANY_FILES = 128,
};

static void forget(struct target *target)
{
	if (target->thread)
		close(target->pidfd);
	target->thread = 0;
}

void targets_free(struct targets *targets)
{
	for (size_t i = 0; i < ARRAY_SIZE(targets->slots); i++)
		forget(&targets->slots[i]);
}

int lineage_read(pid_t thread, struct lineage *ret)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/status", thread);
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;
	const int r = io_read_file(path, 1 << 20, &text, &ignored);
	const char *process = strstr(buf_text(&text), "\nTgid:");
	const char *parent = strstr(buf_text(&text), "\nPPid:");
	const char *ids = strstr(buf_text(&text), "\nNSpid:");

	if (r < 0 || !process || !parent)
		return -ESRCH;
	*ret = (struct lineage){ .process = (pid_t)strtol(process + strlen("\nTgid:"), NULL, 10),
				 .parent = (pid_t)strtol(parent + strlen("\nPPid:"), NULL, 10) };
	while (ids && *++ids && *ids != '\n')
		ret->namespaces += *ids == '\t';
	return 0;
}

pid_t task_origin(pid_t thread)
{
	struct lineage lineage;

	if (thread == getpid() || lineage_read(thread, &lineage) < 0)
		return 0;
	return lineage.process == thread ? lineage.parent : lineage.process;
}

bool task_descends_from(pid_t thread, pid_t ancestor)
{
	while ((thread = task_origin(thread)))
		if (thread == ancestor)
			return true;
	return false;
}

bool task_exists(pid_t thread)
{
	return thread > 0 && sched_getscheduler(thread) >= 0;
}

struct target *target_find(struct targets *targets, pid_t thread)
{
	struct target *target = &targets->slots[(size_t)thread % ARRAY_SIZE(targets->slots)];

	if (target->thread == thread)
		return target;
	forget(target);
	if (lineage_read(thread, &target->lineage) < 0)
		return NULL;
	target->pidfd = (int)syscall(SYS_pidfd_open, thread, PIDFD_FOR_THREAD);
	if (target->pidfd < 0)
		target->pidfd = (int)syscall(SYS_pidfd_open, target->lineage.process, 0);
	if (target->pidfd < 0)
		return NULL;
	target->thread = thread;
	target->cursor = 0;
	return target;
}

static int transfer_result(ssize_t done, size_t size)
{
	if (done < 0)
		return -errno;
	return (size_t)done == size ? 0 : -EFAULT;
}

int target_read(pid_t thread, uint64_t address, void *data, size_t size)
{
	const struct iovec local = { data, size };
	const struct iovec remote = { (void *)(uintptr_t)address, size };

	return transfer_result(process_vm_readv(thread, &local, 1, &remote, 1, 0), size);
}

int target_write(pid_t thread, uint64_t address, const void *data, size_t size)
{
	const struct iovec local = { (void *)data, size };
	const struct iovec remote = { (void *)(uintptr_t)address, size };

	return transfer_result(process_vm_writev(thread, &local, 1, &remote, 1, 0), size);
}

int target_copy_fd(struct targets *targets, pid_t thread, int fd)
{
	/* The cached pidfd may be that of an earlier thread with the same number. */
	for (int attempt = 0; attempt < 2; attempt++) {
		struct target *target = target_find(targets, thread);

		if (!target)
			break;

		const long copy = syscall(SYS_pidfd_getfd, target->pidfd, fd, 0);

		if (copy >= 0 || errno != ESRCH)
			return copy < 0 ? -errno : (int)copy;
		forget(target);
	}
	return -ESRCH;
}

bool target_fd_is(struct targets *targets, pid_t thread, int fd, int copy)
{
	targets->self = targets->self ?: getpid();
	return syscall(SYS_kcmp, thread, targets->self, KCMP_FILE, fd, copy) == 0;
}

static bool is_free(pid_t thread, int fd)
{
	return syscall(SYS_kcmp, thread, thread, KCMP_FILE, fd, fd) < 0 && errno == EBADF;
}

/* 0 for a process with one thread: it is waiting for us, and so opens nothing meanwhile. */
static int count_rival_files(pid_t thread)
{
	AUTO_ARENA struct arena arena = { 0 };
	const char *files = arena_printf(&arena, "/proc/%d/fd", thread);
	struct strings names = { 0 };
	struct stat status;

	if (stat(arena_printf(&arena, "/proc/%d/task", thread), &status) == 0 &&
	    status.st_nlink == 3)
		return 0;
	/* From Linux 6.2, the directory's size is that count. */
	if (stat(files, &status) == 0 && status.st_size)
		return (int)status.st_size;
	io_list_directory(files, &arena, &names);
	return (int)names.n;
}

/*
 * Injection silently replaces an open descriptor. Other threads take the lowest free number, so
 * ours must lie well above the count of those that are open.
 */
int target_free_fd(struct target *target, int lowest)
{
	const int open_files = count_rival_files(target->thread);
	struct rlimit files = { 0 };

	prlimit(target->thread, RLIMIT_NOFILE, NULL, &files);

	const int limit = (int)MIN(files.rlim_cur, INT32_MAX);
	const bool wide = open_files > MANY_FILES && open_files + 2 * WIDE_MARGIN <= limit;

	if (open_files)
		lowest = MAX(lowest, open_files + (wide ? WIDE_MARGIN : MIN(MARGIN, limit / 4)));
	if (lowest < limit && is_free(target->thread, lowest))
		return lowest;
	for (int i = 0, start = MAX(target->cursor - lowest, 0); i < limit - lowest; i++) {
		target->cursor = lowest + (int)(((int64_t)start + i) % (limit - lowest));
		if (is_free(target->thread, target->cursor))
			return target->cursor;
	}
	return -EMFILE;
}
