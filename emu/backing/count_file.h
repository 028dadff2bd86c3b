/* The live counts in a mount's .pmufs/counts: a backing for each event whose file is read. */
#pragma once

#include "emu/backing/host.h"
#include "emu/machine/machine.h"

/* All zero but for @machine. */
struct meters {
	const struct machine *machine;
	struct host *host;
	struct map by_event;
	VEC(struct meter *) all;
};

/* Appends "VALUE ENABLED RUNNING\n". @data is a struct meters. The first read starts the count. */
int meter_read(void *data, const struct pmu *pmu, const struct named_event *event, struct buf *out);
void meters_free(struct meters *meters);
