#include "emu/backing/process.h"

#include <linux/kcmp.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/missing.h"
#include "base/text.h"

/* Fields of /proc/PID/stat as proc(5) numbers them, and the kernel's bits in the flags. */
enum {
	STAT_STATE = 3,
	STAT_FLAGS = 9,
	STAT_START_CODE = 26,
	STAT_START_STACK = 28,
	STAT_ENV_START = 50,
	STAT_FIELDS,

	FLAG_EXITING = 0x4,
	FLAG_FORKED_WITHOUT_EXEC = 0x40,
};

static int read_task_file(pid_t task, const char *name, struct buf *out)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/task/%d/%s", task, task, name);
	struct error ignored;

	if (io_read_file(path, MAX_FILE_SIZE, out, &ignored) < 0)
		return -ESRCH;
	return 0;
}

/* What follows @label in a status file; "" if this kernel has no such line. */
static const char *status_value(const struct buf *status, const char *label)
{
	const char *line = strstr(buf_text(status), label);

	if (!line)
		return "";
	return line + strlen(label);
}

int task_read_status(pid_t task, struct task_status *ret)
{
	AUTO_BUF struct buf status = { 0 };

	if (read_task_file(task, "status", &status) < 0)
		return -ESRCH;
	*ret = (struct task_status){
		.process = (pid_t)strtol(status_value(&status, "\nTgid:"), NULL, 10),
		.parent = (pid_t)strtol(status_value(&status, "\nPPid:"), NULL, 10),
		.tracer = (pid_t)strtol(status_value(&status, "\nTracerPid:"), NULL, 10),
		.caught_signals = strtoull(status_value(&status, "\nSigCgt:"), NULL, 16),
		.ids = { task },
	};

	const char *ids = status_value(&status, "\nNSpid:");

	for (int depth = 0; *ids == '\t' && depth < MAX_PID_NAMESPACES; depth++) {
		char *end;

		ret->ids[depth] = (pid_t)strtol(ids, &end, 10);
		ret->depth = depth;
		ids = end;
	}
	return 0;
}

bool task_exists(pid_t task)
{
	struct sched_param unused;

	return task > 0 && syscall(SYS_sched_getparam, task, &unused) == 0;
}

static bool read_stat(pid_t task, uint64_t fields[STAT_FIELDS])
{
	AUTO_BUF struct buf stat = { 0 };

	if (read_task_file(task, "stat", &stat) < 0 || stat.size == 0)
		return false;

	/* The command's name comes before the state, and may hold spaces and parentheses. */
	char *rest = strrchr(stat.data, ')');

	text_next(&rest, SPACES);
	for (int i = STAT_STATE; i < STAT_FIELDS; i++) {
		const char *word = text_next(&rest, SPACES);

		if (!word || !parse_u64(word, &fields[i]))
			fields[i] = 0;
	}
	return true;
}

bool task_runs_own_program(pid_t task)
{
	uint64_t fields[STAT_FIELDS];

	return read_stat(task, fields) &&
	       !(fields[STAT_FLAGS] & (FLAG_EXITING | FLAG_FORKED_WITHOUT_EXEC));
}

uint64_t task_program_stamp(pid_t task)
{
	uint64_t fields[STAT_FIELDS];

	if (!read_stat(task, fields))
		return 0;

	const uint64_t traces[] = { fields[STAT_FLAGS] & FLAG_FORKED_WITHOUT_EXEC,
				    fields[STAT_START_CODE], fields[STAT_START_STACK],
				    fields[STAT_ENV_START] };

	return text_hash(traces, sizeof(traces));
}

int task_open_handle(pid_t task)
{
	AUTO_FREE char *path = xasprintf("/proc/%d", task);

	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

bool task_handle_is_alive(int handle)
{
	return faccessat(handle, "stat", F_OK, 0) == 0;
}

static void list_ids(const char *directory, struct task_ids *ids)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };
	uint64_t id;

	io_list_directory(directory, &arena, &names);
	VEC_EACH(name, &names)
		if (parse_u64(*name, &id))
			VEC_PUSH(ids, (pid_t)id);
}

void task_list_threads(pid_t task, struct task_ids *threads)
{
	AUTO_FREE char *directory = xasprintf("/proc/%d/task", task);

	list_ids(directory, threads);
}

void task_list_children(pid_t task, struct task_ids *children)
{
	AUTO_BUF struct buf list = { 0 };
	uint64_t id;

	read_task_file(task, "children", &list);
	for (char *rest = list.data, *word; (word = text_next(&rest, SPACES));)
		if (parse_u64(word, &id))
			VEC_PUSH(children, (pid_t)id);
}

/* The inode of the PID namespace that is @steps above @task's, or 0. */
static ino_t namespace_above(pid_t task, int steps)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/ns/pid", task);
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	for (; steps > 0 && fd >= 0; steps--) {
		const int parent = ioctl(fd, NS_GET_PARENT);

		close(fd);
		fd = parent;
	}
	if (fd < 0 || fstat(fd, &status) < 0)
		return 0;
	return status.st_ino;
}

/* The thread of @process that has @id in the namespace at @depth, or 0. */
static pid_t find_thread(pid_t process, int depth, ino_t namespace, pid_t id)
{
	AUTO_VEC struct task_ids threads = { 0 };
	struct task_status status;

	if (task_read_status(process, &status) < 0 || status.depth < depth)
		return 0;
	task_list_threads(process, &threads);
	VEC_EACH(thread, &threads)
		if (task_read_status(*thread, &status) == 0 && status.ids[depth] == id &&
		    namespace_above(*thread, status.depth - depth) == namespace)
			return *thread;
	return 0;
}

pid_t task_id_from_namespace(pid_t viewer, pid_t id)
{
	AUTO_VEC struct task_ids processes = { 0 };
	struct task_status own;

	if (id <= 0 || task_read_status(viewer, &own) < 0)
		return -ESRCH;
	if (own.ids[own.depth] == id)
		return viewer;
	if (own.depth == 0)
		return task_exists(id) ? id : -ESRCH;

	const ino_t namespace = namespace_above(viewer, 0);

	/* A program mostly names its own threads, so its process is searched first. */
	VEC_PUSH(&processes, own.process);
	list_ids("/proc", &processes);
	VEC_EACH(process, &processes) {
		const pid_t thread = find_thread(*process, own.depth, namespace, id);

		if (thread > 0)
			return thread;
	}
	return -ESRCH;
}

/* Before Linux 6.9 only a process has a pidfd, which reaches the files of its first thread. */
static int open_pidfd(pid_t task)
{
	struct task_status status;
	long pidfd = syscall(SYS_pidfd_open, task, PIDFD_THREAD);

	if (pidfd >= 0)
		return (int)pidfd;
	if (task_read_status(task, &status) < 0)
		return -ESRCH;
	if (status.process != task &&
	    syscall(SYS_kcmp, task, status.process, KCMP_FILES, 0, 0) != 0)
		return -EOPNOTSUPP;
	pidfd = syscall(SYS_pidfd_open, status.process, 0);
	return pidfd < 0 ? -errno : (int)pidfd;
}

int task_copy_fd(pid_t task, int fd)
{
	AUTO_FD int pidfd = open_pidfd(task);

	if (pidfd < 0)
		return pidfd;

	const long copy = syscall(SYS_pidfd_getfd, pidfd, fd, 0);

	return copy < 0 ? -errno : (int)copy;
}
