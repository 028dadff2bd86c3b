/* A run with no namespaces: pmufs traces the program, and leads its paths to a copy of the tree. */
#pragma once

#include "emu/kernel/observer.h"
#include "fs/serve/overlay_view.h"

struct supervisor;

struct tracing {
	struct overlay_view *view;
	struct supervisor *supervisor; /* NULL if there is no emulated kernel. */
	struct observer observer;
	void (*lost_sight)(void *data); /* As in session.h. It gets the observer's data. */
	struct tracer *tracer;
};

/* In the program's process. From here on it may name no path until tracing_start() is done. */
int tracing_enter(bool with_events, struct error *err);

/* In pmufs, which has filled in all of @tracing but the tracer. */
int tracing_start(struct tracing *tracing, pid_t program, struct error *err);
/* Waits for the last task to end, and removes the copy. It does nothing if @tracing is all zero. */
void tracing_stop(struct tracing *tracing);
