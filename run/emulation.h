/* Starting and stopping the emulated kernel. The rest of run/ knows it only through this. */
#pragma once

#include "base/error.h"
#include "base/fd_message.h"
#include "emu/trap/supervisor.h"

/*
 * In the program's process, once it is in its namespaces: traps its calls and its descendants'.
 * Fills @fds with what emulation_start() needs.
 */
int emulation_enter(const struct machine *machine, bool is_traced, struct message_fds *fds,
		    struct error *err);
/* The seccomp listener among those, or -1 if there are none. */
int emulation_listener(const struct message_fds *fds);
/* Then, if the program has namespaces of its own: lets pmufs cover files of /proc in them. */
void emulation_allow_mounts(struct message_fds *fds);

/* In pmufs: answers those calls from a thread of its own, and takes over @fds. */
struct supervisor *emulation_start(const struct machine *machine, const struct message_fds *fds,
				   struct supervisor_options options);
/* These two do nothing if @supervisor is NULL. */
void emulation_turn_knob(struct supervisor *supervisor, struct knob knob, int value);
void emulation_stop(struct supervisor *supervisor);

/* Two of the checks of host_check.h. */
int emulation_check_seccomp(struct error *found);
int emulation_check_kcmp(struct error *found);
