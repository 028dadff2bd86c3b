/* Adds to one of the host's samples what only the machine's PMU could have put there. */
#pragma once

#include "emu/kernel/event.h"
#include "emu/kernel/record.h"
#include "emu/payload/memory_map.h"

/* @machine and @host must outlive it. */
struct payloads *payloads_new(const struct machine *machine, struct host *host);
/* @payloads may be NULL. */
void payloads_free(struct payloads *payloads);

/* Comes before each batch of samples. */
void payloads_start_batch(struct payloads *payloads);

/* The sample that gets a payload. */
struct host_sample {
	const union attr *attr; /* The host's. */
	uint16_t misc;
	bool may_wait; /* For the map of its process. */
};

/*
 * Changes @fields, which then point into @payloads. Their ids must still be the host's, and their
 * CPU and period the machine's. It fails, and changes nothing, if it first needs the map of the
 * sample's process: reading that may wait for the program, so it is left to the caller.
 */
bool payloads_fill(struct payloads *payloads, const struct open_event *event,
		   const struct host_sample *sample, struct record_fields *fields);
/* Takes @map over. */
void payloads_enter_map(struct payloads *payloads, pid_t process, struct memory_map *map);
void payloads_note_exec(struct payloads *payloads, pid_t process);
