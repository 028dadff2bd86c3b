/*
 * The emulated kernel: its parts, and an event's life in them. It makes no system calls of its
 * own, and its caller keeps two threads from entering it at once.
 *
 * open.h, control.h, affinity.h and catch_up.h have what a program's calls ask of it.
 */
#pragma once

#include "emu/kernel/context.h"
#include "emu/kernel/cpu_load.h"
#include "emu/kernel/sampler.h"
#include "emu/machine/knob.h"

/* A task that waits for an exec which the host won't tell us of. */
struct exec_poll {
	struct task *task;
	uint64_t program_stamp;
	uint64_t checked_at;
};

struct kernel {
	struct machine_state state;
	struct host *host;
	bool applies_paranoid;
	bool can_fill_rings; /* RECORDS_BY_PMUFS is possible on this host. */

	struct tasks *tasks;
	struct contexts *contexts;
	struct cpu_claims *claims;
	struct samplers *samplers;
	struct cpu_load *load;
	size_t workload_state; /* The timeline's, as of the last tick. */

	struct map events; /* By id. */
	struct event_list all_events;
	struct event_list passing_through; /* Nobody tells us when one of these is closed. */
	size_t next_to_check;
	uint64_t last_id;
	VEC(struct exec_poll) exec_polls;
	struct map fault_counts;           /* By rule: how many opens it has matched. */
	struct bound_ranges *bound_ranges; /* NULL until the first mbind(). */
	struct arena arena;
};

/* @machine and @host must outlive it. */
struct kernel *kernel_new(const struct machine *machine, struct host *host,
			  const struct record_sink *sink);
void kernel_free(struct kernel *kernel);

uint64_t kernel_now(const struct kernel *kernel);
/* NULL if there is none. The result is valid until the next function that may close events. */
struct open_event *kernel_find_event(const struct kernel *kernel, uint64_t id);

/* Enters an event that has its id, its group and its count. */
void kernel_add_event(struct kernel *kernel, struct open_event *event);
/* Frees an event, whether or not it was entered. Its siblings become groups of their own. */
void kernel_close_event(struct kernel *kernel, struct open_event *event);
/* Gives the host's descriptor of @event, for the program to have; or a negative errno. */
int kernel_pass_through(struct kernel *kernel, struct open_event *event);
/* The program has closed the event's stand-in. It lives on if it has the host's descriptor too. */
void kernel_release_stand_in(struct kernel *kernel, struct open_event *event);
/* Closes those of some @most events that pass through which the program has closed. */
void kernel_reap(struct kernel *kernel, size_t most, const struct open_event *spared);

/* Makes the shares in @context right. It may close any event but @spared. */
void kernel_refresh(struct kernel *kernel, struct pmu_context *context,
		    const struct open_event *spared);
/* Closes the other members of the event's group that the program has closed. */
void kernel_reap_group(struct kernel *kernel, const struct open_event *event);

/* What read() gives: the size of the words that it wrote, or a negative errno. */
ssize_t kernel_read(struct kernel *kernel, struct open_event *event, uint64_t *words, size_t room);
