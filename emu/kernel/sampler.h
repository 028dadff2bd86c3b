/*
 * The events under RECORDS_BY_PMUFS. A sampler is an event of the host with a ring that pmufs
 * reads. A tool opens the same event on each of the machine's CPUs, and those that share a CPU of
 * the host share one sampler: each record goes to the event on the CPU where its task is.
 */
#pragma once

#include "emu/kernel/cpu_claim.h"
#include "emu/kernel/record.h"
#include "emu/payload/memory_map.h"

/* A record in the machine's terms, and what a LOST record before it would end in. */
struct machine_record {
	const struct open_event *event;
	const struct perf_event_header *header;
	const uint64_t *sample_id;
	size_t sample_id_words;
};

/* Where records go. None of these may close an event. */
struct record_sink {
	void (*write)(void *data, const struct machine_record *record);
	/* After each sample. @is_last if it used up the limit of PERF_EVENT_IOC_REFRESH. */
	void (*overflow)(void *data, const struct open_event *event, bool is_last);
	/* Its tasks have all ended, and it has written its last record. */
	void (*hang_up)(void *data, const struct open_event *event);
	void *data;
};

struct samplers *samplers_new(const struct machine *machine, struct host *host,
			      const struct tasks *tasks, const struct cpu_claims *claims,
			      const struct record_sink *sink);
/* Every event must have left. */
void samplers_free(struct samplers *samplers);
bool samplers_exist(const struct samplers *samplers);

/* Gives a new event, which is in its group already, what its records need. Fails as the host. */
int samplers_enter(struct samplers *samplers, struct open_event *event);
/* Copies the records of a RECORDS_BY_HOST event as they are, since its ring is one of ours. */
int samplers_adopt(struct samplers *samplers, struct open_event *event);
void samplers_leave(struct samplers *samplers, struct open_event *event, uint64_t now);

/* The host's event that writes its records, or NULL if it has no sampler. */
struct backing *sampler_backing(const struct open_event *event);
/* Whether an earlier event uses the same sampler, and has been given what this one is given. */
bool sampler_is_borrowed(const struct open_event *event);
/* Starts or stops the sampler, to match the switches of the events that use it. */
void sampler_follow_switches(struct open_event *event, uint64_t now);

/* Notes how far each ring is filled. The tasks must then be brought up to date, and then... */
void samplers_mark(struct samplers *samplers);
/* ...this passes the records on. It appends the events whose limit is used up, on the heap. */
void samplers_drain(struct samplers *samplers, bool may_wait, struct event_ids *exhausted);
/* Looks for samplers whose tasks have all ended. The next drain reports them. */
void samplers_check_hang_ups(struct samplers *samplers);

/* A drain that may wait stops at a sample whose payload needs the mappings of its process. */
struct map_wish {
	pid_t process;
	pid_t task;
};

/* Says whether the last drain has left one. Its caller reads the map, enters it and drains again.
 */
bool samplers_take_wish(struct samplers *samplers, struct map_wish *ret);
/* Takes @map over. */
void samplers_enter_map(struct samplers *samplers, pid_t process, struct memory_map *map);
void samplers_note_exec(struct samplers *samplers, pid_t process);
