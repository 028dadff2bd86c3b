/*
 * The two backings that are an event of the host. It starts as BACKING_HOST_EVENT, and is
 * BACKING_PASS_THROUGH while only the program has its descriptor: pmufs can't keep one then, or
 * the event would live on, and signal, after the program has closed it.
 */
#pragma once

#include "emu/backing/backing.h"

int host_event_open(struct host *host, const struct backing_request *request, struct backing **ret);

/* The id that the host's reads and records show. */
uint64_t host_event_id(const struct backing *backing);
/* The descriptor of a BACKING_HOST_EVENT, which stays the backing's. */
int host_event_fd(const struct backing *backing);

/* Makes it BACKING_PASS_THROUGH. Gives its descriptor to the caller, or a negative errno. */
int host_event_give_away(struct backing *backing);
/* Notes that the program has it as @task's descriptor @fd, which is where we will look for it. */
void host_event_seen_at(struct backing *backing, pid_t task, pid_t process, int fd);
/* Makes it BACKING_HOST_EVENT again, with a copy of the program's descriptor. */
int host_event_take_back(struct backing *backing);
/* Whether the program has closed the last descriptor and mapping of a BACKING_PASS_THROUGH. */
bool host_event_is_closed(const struct backing *backing);
/* Whether the program was ever given it. */
bool host_event_was_given_away(const struct backing *backing);

/* Sends its records to the host's ring of @output. */
int host_event_set_output(struct backing *backing, struct backing *output);
