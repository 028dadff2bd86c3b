/* What "run" tells of each open: --trace and --explain. */
#pragma once

#include "emu/kernel/observer.h"
#include "emu/machine/machine.h"

struct trace {
	const struct machine *machine;
	const char *path;
	int fd;                           /* -1 for no trace. */
	void (*notice)(const char *text); /* Takes a line for the user. */
	bool explain;
	bool warn_synthetic; /* Say once that counts are not real. */
};

void trace_open(struct trace *trace, const struct open_record *record);
