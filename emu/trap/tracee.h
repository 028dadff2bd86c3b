/* A traced task, and the ways to change the call at which it has stopped. */
#pragma once

#include <limits.h>

#include "emu/backing/notices.h"
#include "emu/trap/path_view.h"
#include "emu/trap/registers.h"

enum {
	CALL_ARGUMENTS = 6,
	/* The kernel's own results for a call that a signal has interrupted. */
	RESTART_IF_HANDLER_ALLOWS = -512,
	RESTART_ALWAYS = -513,
};

/* The stop that the tracer must see next. With none, the task runs until a filter stops it. */
enum awaited_stop {
	AWAITS_NOTHING,
	AWAITS_OPEN,     /* The start of a perf_event_open that is made again. */
	AWAITS_OPEN_END, /* The end of that call. */
	AWAITS_PAGE,     /* The end of the mmap for its page. */
	AWAITS_END,      /* The end of a call with a changed path. */
	AWAITS_SEEK,     /* The end of the lseek for a getdents, whose result is @answer. */
	AWAITS_MAPPING,  /* The end of the mmap for a counter, whose ring has @answer bytes. */
};

struct tracee {
	pid_t id;
	pid_t process;
	enum awaited_stop awaits;
	int64_t answer;
	/* As the program had them at its call. It relies on their being the same afterwards. */
	struct registers registers;
	/* Where its changed paths go, or 0. Its stack won't do: a goroutine's may be full. */
	uint64_t page;

	/* Its first stop has come before its creator's report, which it waits for. */
	bool is_held;
	pid_t held_for; /* The creator's process. */
	int held_status;
};

/* What the handlers of all tasks' calls share. */
struct trace_context {
	struct path_view view;
	bool (*is_counter)(void *data, pid_t task, int fd);
	void *data;
	struct notices notices;
	bool has_seen_chroot;
	bool has_lost_sight; /* Of the task at hand, whose paths it can't lead to the machine. */
};

/* These five are for a task that stands at the start of a call. */

uint64_t tracee_argument(const struct tracee *tracee, int index);
/* The call gives @result, and is not made. */
void tracee_answer(const struct tracee *tracee, int64_t result);
/* The task makes the call @number with @value as its argument @index. */
void tracee_change_call(const struct tracee *tracee, int number, int index, uint64_t value);
/* The task makes another call altogether, and then comes to the stop @end. */
void tracee_replace_call(struct tracee *tracee, int number,
			 const uint64_t arguments[CALL_ARGUMENTS], enum awaited_stop end);
/* The call gets @path as its argument @index. A task with no page first gets one. */
void tracee_change_path(struct tracee *tracee, int index, const struct buf *path);

/* At the end of a changed call: puts the program's own registers back. */
void tracee_end_call(struct tracee *tracee);

/* The host's path of the task's file @fd, which may be AT_FDCWD. False if it has none. */
bool tracee_find_file(const struct tracee *tracee, int fd, char path[PATH_MAX]);
/* All of it, or -EFAULT. */
int tracee_write(const struct tracee *tracee, uint64_t address, const void *data, size_t size);
