/* The emulated kernel and the threads that serve it, as the rest of pmufs sees them. */
#pragma once

#include "base/fd_message.h"
#include "emu/backing/task_change.h"
#include "emu/kernel/observer.h"
#include "emu/machine/knob.h"

struct supervisor_options {
	int listener;                  /* From filter_install(). The supervisor takes it over. */
	struct message_fds namespaces; /* Likewise, from status_files_open_namespaces(); or none. */
	bool unprivileged;
	pid_t traced;          /* The program's first task if the tracer has it, or else 0. */
	bool losses_were_told; /* As in notices.h. */
	struct observer observer;
};

/* Keeps this process to the host's CPUs that stand in for the machine's. */
void supervisor_pin_self(const struct machine *machine);
/* 0 if the host's kernel lets us follow descriptors, or else a negative errno. */
int supervisor_check_host(void);
/* Whether it also opens events for us, and lets us pass them to a program. */
bool supervisor_can_use_host_events(void);

/* Answers the trapped calls from threads of its own. */
struct supervisor *supervisor_start(const struct machine *machine,
				    const struct supervisor_options *options);
/* knob_turn(), with the effect on tasks and open events. */
void supervisor_turn_knob(struct supervisor *supervisor, struct knob knob, int value);
/* These two take what the tracer tells. They do nothing where the host's events tell the same. */
void supervisor_settle_task(struct supervisor *supervisor, pid_t task);
void supervisor_note_change(struct supervisor *supervisor, struct task_change change);
/* Whether @task has, as @fd, the stand-in of an event that writes no records. */
bool supervisor_is_counter(struct supervisor *supervisor, pid_t task, int fd);
/* @supervisor may be NULL. */
void supervisor_stop(struct supervisor *supervisor);
