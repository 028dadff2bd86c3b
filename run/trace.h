/* What "run" tells of each open: --trace and --explain. */
#pragma once

#include <stdatomic.h>

#include "emu/kernel/observer.h"
#include "emu/machine/machine.h"

/* Fill in the first block, and leave the rest zero. */
struct trace {
	const struct machine *machine;
	const char *path;
	int fd;                           /* -1 for no trace. */
	void (*notice)(const char *text); /* Writes a line for the user... */
	int notice_fd;                    /* ...to this descriptor. */
	bool explain;
	bool warn_synthetic; /* Say once that counts are not real. */
	bool has_warned_of_counts;
	bool has_warned_of_fields;

	/* For session_options. Once it is set, output that nobody reads is dropped. */
	atomic_bool is_ending;
	atomic_bool drops_notices;
};

void trace_open(struct trace *trace, const struct open_record *record);
/* Passes a line to trace->notice, unless that would keep the run from ending. */
PRINTF_LIKE(2, 3) void trace_notice(struct trace *trace, const char *format, ...);
