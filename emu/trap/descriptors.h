/*
 * Making the descriptor that a program gets for an event, and knowing it again. It is the host's
 * own where that does all that the machine's would, and a stand-in otherwise.
 *
 * The caller holds the lock. The functions that let go of it for a while also need the open lock.
 */
#pragma once

#include "emu/trap/emulator.h"

struct descriptors *descriptors_new(void);
/* Closes every stand-in. The event mount must have been stopped. */
void descriptors_free(struct emulator *emulator);

/* Gets a stand-in ready, and at the first time the event mount. It lets go of the lock. */
void descriptors_prepare(struct emulator *emulator);
/* Waits until every close that has returned is known to the kernel. It lets go of the lock. */
void descriptors_await_closes(struct emulator *emulator);

/* Gives our descriptor of a new stand-in for @event, or a negative errno. */
int descriptors_make_stand_in(struct emulator *emulator, const struct open_event *event);
/* Notes that @task has @event as its descriptor @fd. */
void descriptors_note_place(struct emulator *emulator, const struct open_event *event, pid_t task,
			    int fd);
/* The event that @task has as its descriptor @fd, or NULL. */
struct open_event *descriptors_identify(struct emulator *emulator, pid_t task, int fd);
