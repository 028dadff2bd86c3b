/* The emulated kernel, as the rest of pmufs sees it. */
#pragma once

#include "emu/kernel/observer.h"
#include "emu/machine/knob.h"

struct supervisor_options {
	int listener; /* From filter_install(). The supervisor takes it over. */
	int floor;
	bool unprivileged;
	struct observer observer;
};

/* The lowest descriptor that an event may get, under this process's RLIMIT_NOFILE. */
int filter_floor(void);
/* Traps the calls of this process and its descendants. Gives the listener, or a negative errno. */
int filter_install(int floor);
/* Keeps this process to the host's CPUs that stand in for the machine's. */
void supervisor_pin_self(const struct machine *machine);
/* 0 if the host's kernel lets us follow descriptors, or else a negative errno. */
int supervisor_check_host(void);

/* Answers the trapped calls from a thread of its own. */
struct supervisor *supervisor_start(const struct machine *machine,
				    const struct supervisor_options *options);
/* knob_turn(), with the effect on open events. It waits for the call in progress. */
void supervisor_turn_knob(struct supervisor *supervisor, struct knob knob, int value);
/* @supervisor may be NULL. */
void supervisor_stop(struct supervisor *supervisor);
