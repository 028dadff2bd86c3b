#include "emu/trap/traced_calls.h"

#include <fcntl.h>
#include <limits.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/missing.h"
#include "base/text.h"
#include "emu/trap/filter.h"
#include "emu/trap/program_memory.h"
#include "emu/trap/traced_files.h"

enum {
	/* si_code of a SIGSYS that a filter has sent. */
	SENT_BY_FILTER = 1
};

/* What a call does with its path. */
enum path_use {
	USE_NONE,
	USE_FILE,        /* It follows a link at the end. */
	USE_LINK,        /* It doesn't. */
	USE_AT_FLAGS,    /* AT_SYMLINK_NOFOLLOW decides. */
	USE_WATCH_FLAGS, /* IN_DONT_FOLLOW does. */
	USE_OPEN_FLAGS,
	USE_OPEN_HOW,
	USE_CREATE,
	USE_READ_LINK,
};

struct traced_call {
	int number;
	enum path_use use;
	bool takes_directory; /* As its first argument. */
	int path;             /* Which argument that is, and likewise the flags. */
	int flags;
	/* With a mask, the task stops only if the flags have this value under it. */
	uint64_t mask;
	uint64_t value;
	void (*handler)(struct trace_context *context, struct tracee *tracee);
};

static bool read_link(const char *path, char target[PATH_MAX])
{
	const ssize_t length = readlink(path, target, PATH_MAX - 1);

	target[MAX(length, 0)] = '\0';
	return length > 0;
}

static void note_chroot(struct trace_context *context, struct tracee *tracee)
{
	(void)tracee;
	context->has_seen_chroot = true;
}

static void warn_of_ptrace(struct trace_context *context, struct tracee *tracee)
{
	(void)tracee;
	notice_once(&context->notices,
		    "without namespaces pmufs traces every process, so a debugger or strace can't");
}

/* SCMP_SYS() is negative for a call that this architecture lacks. */
static const struct traced_call traced_calls[] = {
	{ .number = SCMP_SYS(open), .use = USE_OPEN_FLAGS, .flags = 1 },
	{ .number = SCMP_SYS(creat), .use = USE_CREATE },
	{ .number = SCMP_SYS(stat), .use = USE_FILE },
	{ .number = SCMP_SYS(lstat), .use = USE_LINK },
	{ .number = SCMP_SYS(access), .use = USE_FILE },
	{ .number = SCMP_SYS(readlink), .use = USE_READ_LINK },
	{ .number = SCMP_SYS(chdir), .use = USE_FILE },
	{ .number = SCMP_SYS(statfs), .use = USE_FILE },
	{ .number = SCMP_SYS(getxattr), .use = USE_FILE },
	{ .number = SCMP_SYS(lgetxattr), .use = USE_LINK },
	{ .number = SCMP_SYS(listxattr), .use = USE_FILE },
	{ .number = SCMP_SYS(llistxattr), .use = USE_LINK },
	{ .number = SCMP_SYS(inotify_add_watch), .use = USE_WATCH_FLAGS, .path = 1, .flags = 2 },
	{ .number = SCMP_SYS(openat),
	  .use = USE_OPEN_FLAGS,
	  .takes_directory = true,
	  .path = 1,
	  .flags = 2 },
	{ .number = SCMP_SYS(openat2),
	  .use = USE_OPEN_HOW,
	  .takes_directory = true,
	  .path = 1,
	  .flags = 2 },
	{ .number = SCMP_SYS(newfstatat),
	  .use = USE_AT_FLAGS,
	  .takes_directory = true,
	  .path = 1,
	  .flags = 3,
	  /* With this flag it is fstat, which is frequent and names no path. */
	  .mask = AT_EMPTY_PATH },
	{ .number = SCMP_SYS(statx),
	  .use = USE_AT_FLAGS,
	  .takes_directory = true,
	  .path = 1,
	  .flags = 2 },
	{ .number = SCMP_SYS(faccessat), .use = USE_FILE, .takes_directory = true, .path = 1 },
	{ .number = SCMP_SYS(faccessat2),
	  .use = USE_AT_FLAGS,
	  .takes_directory = true,
	  .path = 1,
	  .flags = 3 },
	{ .number = SCMP_SYS(readlinkat),
	  .use = USE_READ_LINK,
	  .takes_directory = true,
	  .path = 1 },
	{ .number = SCMP_SYS(getcwd), .handler = traced_getcwd },
	{ .number = SCMP_SYS(getdents), .handler = traced_getdents },
	{ .number = SCMP_SYS(getdents64), .handler = traced_getdents },
	{ .number = SCMP_SYS(mmap),
	  .handler = traced_mmap,
	  .flags = 3,
	  .mask = MAP_SHARED | MAP_ANONYMOUS,
	  .value = MAP_SHARED },
	{ .number = SCMP_SYS(chroot), .handler = note_chroot },
	{ .number = SCMP_SYS(ptrace), .handler = warn_of_ptrace },
};

static void release_filter(scmp_filter_ctx *filter)
{
	seccomp_release(*filter);
}

static int add_rule(scmp_filter_ctx filter, const struct traced_call *call)
{
	const struct scmp_arg_cmp condition = { .arg = (unsigned int)call->flags,
						.op = SCMP_CMP_MASKED_EQ,
						.datum_a = call->mask,
						.datum_b = call->value };

	if (call->number < 0)
		return 0;
	return seccomp_rule_add_array(filter, SCMP_ACT_TRACE(0), call->number, call->mask ? 1 : 0,
				      &condition);
}

int traced_calls_install(bool with_events)
{
	AUTO(release_filter) scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int r;

	if (!filter)
		return -ENOMEM;
	seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
	seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
	seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1);
	for (size_t i = 0; i < ARRAY_SIZE(traced_calls); i++) {
		r = add_rule(filter, &traced_calls[i]);
		if (r < 0)
			return r;
	}
	/* A container's filter refuses this call, and only a signal outranks that refusal. */
	if (with_events) {
		r = seccomp_rule_add(filter, SCMP_ACT_TRAP, SCMP_SYS(perf_event_open), 0);
		if (r < 0)
			return r;
	}
	return seccomp_load(filter);
}

/* The start of struct open_how. */
struct open_wishes {
	uint64_t flags;
	uint64_t mode;
	uint64_t resolve;
};

static void describe_open(uint64_t flags, struct path_request *request)
{
	request->follows_link = !(flags & O_NOFOLLOW);
	request->opens = true;
	request->writes = !(flags & O_PATH) && (flags & (O_WRONLY | O_RDWR | O_TRUNC));
}

static void describe_use(const struct traced_call *call, uint64_t flags,
			 struct path_request *request)
{
	switch (call->use) {
	case USE_FILE:
		request->follows_link = true;
		break;
	case USE_AT_FLAGS:
		request->follows_link = !(flags & AT_SYMLINK_NOFOLLOW);
		break;
	case USE_WATCH_FLAGS:
		request->follows_link = !(flags & IN_DONT_FOLLOW);
		break;
	case USE_OPEN_FLAGS:
	case USE_OPEN_HOW:
		describe_open(flags, request);
		break;
	case USE_CREATE:
		describe_open(O_WRONLY, request);
		break;
	default:
		break;
	}
}

static bool has_own_root(const struct trace_context *context, const struct tracee *tracee)
{
	if (!context->has_seen_chroot)
		return false;

	AUTO_FREE char *link = xasprintf("/proc/%d/root", tracee->id);
	char root[PATH_MAX];

	return read_link(link, root) && !streq(root, "/");
}

/* Appends the call's path, made absolute. False if the call is best left to the host's kernel. */
static bool fetch_path(struct trace_context *context, const struct tracee *tracee,
		       const struct traced_call *call, struct buf *out)
{
	AUTO_BUF struct buf path = { 0 };
	const int r = program_read_string(tracee->id, tracee_argument(tracee, call->path), PATH_MAX,
					  &path);

	if (r == -EPERM) {
		context->has_lost_sight = true;
		notice_once(
			&context->notices,
			"can't reach the memory of a process (it is not dumpable, or has changed its user), so it sees the host's /sys; start pmufs as that user");
	}
	if (r < 0 || path.size == 0 || has_own_root(context, tracee))
		return false;
	if (*path.data != '/') {
		const int fd = call->takes_directory ? (int)tracee_argument(tracee, 0) : AT_FDCWD;
		char directory[PATH_MAX];

		if (!tracee_find_file(tracee, fd, directory))
			return false;
		buf_printf(out, "%s/", directory);
	}
	buf_puts(out, path.data);
	return true;
}

/* /proc's links to a task's open files and working directory would give the copy away. */
static bool answer_read_link(const struct trace_context *context, const struct tracee *tracee,
			     const struct traced_call *call, const char *link)
{
	const int room = (int)tracee_argument(tracee, call->path + 2);
	char target[PATH_MAX];

	if (!startswith(link, "/proc/") || room <= 0 || !read_link(link, target))
		return false;

	const char *name = context->view.shown_name(context->view.data, target);

	if (!name)
		return false;

	const size_t size = MIN(strlen(name), (size_t)room);
	const int r = tracee_write(tracee, tracee_argument(tracee, call->path + 1), name, size);

	tracee_answer(tracee, r < 0 ? r : (int64_t)size);
	return true;
}

static void redirect(struct trace_context *context, struct tracee *tracee,
		     const struct traced_call *call)
{
	struct open_wishes wishes = { .flags = tracee_argument(tracee, call->flags) };
	AUTO_BUF struct buf path = { 0 };
	AUTO_BUF struct buf found = { 0 };

	if (!fetch_path(context, tracee, call, &path))
		return;
	if (call->use == USE_OPEN_HOW &&
	    program_read(tracee->id, tracee_argument(tracee, call->flags), &wishes,
			 sizeof(wishes)) < 0)
		return;

	struct path_request request = { .task = tracee->id, .path = path.data };

	describe_use(call, wishes.flags, &request);

	const int r = context->view.find(context->view.data, &request, &found);

	if (r == -EROFS)
		notice_once(
			&context->notices,
			"without namespaces the machine's files are read-only, so a write to one has failed");
	if (r < 0) {
		tracee_answer(tracee, r);
		return;
	}
	if (call->use == USE_READ_LINK && answer_read_link(context, tracee, call, buf_text(&found)))
		return;
	if (r == PATH_KEPT)
		return;
	/* Its limits on the look-up can't hold for another path. Callers fall back on openat. */
	if (wishes.resolve)
		tracee_answer(tracee, -ENOSYS);
	else
		tracee_change_path(tracee, call->path, &found);
}

void traced_calls_handle(struct trace_context *context, struct tracee *tracee)
{
	if (registers_read(tracee->id, &tracee->registers) < 0)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(traced_calls); i++) {
		const struct traced_call *call = &traced_calls[i];

		if (call->number != registers_number(&tracee->registers))
			continue;
		if (call->handler)
			call->handler(context, tracee);
		else
			redirect(context, tracee, call);
		return;
	}
	/* The program's own filter has asked for a tracer, and this is what it gets with none. */
	tracee_answer(tracee, -ENOSYS);
}

/*
 * The call is only made again here, and disguised at its start. If a signal's handler comes
 * between the two, it finds the program's own registers.
 */
bool traced_calls_take_signal(struct tracee *tracee)
{
	siginfo_t info;

	if (ptrace(PTRACE_GETSIGINFO, tracee->id, NULL, &info) < 0 ||
	    info.si_code != SENT_BY_FILTER || info.si_syscall != SYS_perf_event_open ||
	    registers_read(tracee->id, &tracee->registers) < 0)
		return false;
	registers_repeat_call(&tracee->registers);
	registers_write(tracee->id, &tracee->registers);
	tracee->awaits = AWAITS_OPEN;
	return true;
}

void traced_calls_step(struct tracee *tracee)
{
	if (tracee->awaits != AWAITS_OPEN) {
		tracee_end_call(tracee);
		return;
	}
	tracee->awaits = AWAITS_NOTHING;
	if (registers_read(tracee->id, &tracee->registers) < 0 ||
	    registers_number(&tracee->registers) != SYS_perf_event_open)
		return;
	tracee_change_call(tracee, DISGUISED_OPEN, DISGUISE_ARGUMENT, DISGUISE_VALUE);
	tracee->awaits = AWAITS_OPEN_END;
}
