/* The live counts of a mount: one host event for each of the machine's that is asked for. */
#pragma once

#include "emu/backing/host.h"

/* All zero but for @machine. */
struct meters {
	const struct machine *machine;
	struct host host;
	struct map by_event;
	VEC(int) descriptors;
};

/* Appends "VALUE ENABLED RUNNING\n". @data is a struct meters. The first read starts the count. */
int meter_read(void *data, const struct pmu *pmu, const struct named_event *event, struct buf *out);
void meters_free(struct meters *meters);
