/* Where the files that show a live count get it from. */
#pragma once

#include "emu/machine/machine.h"

struct count_reader {
	/* Appends "VALUE ENABLED RUNNING\n", or gives a negative errno. */
	int (*read)(void *data, const struct pmu *pmu, const struct named_event *event,
		    struct buf *out);
	void *data;
};
