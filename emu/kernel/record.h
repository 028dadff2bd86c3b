/* Taking one of the host's records apart, and putting it together for the machine's event. Pure. */
#pragma once

#include "emu/backing/host_ring.h"

enum {
	MAX_SAMPLE_ID_WORDS = 6
};

/* The fields that come before a sample's call chain, or after another record's body. */
struct record_fields {
	uint32_t pid;
	uint32_t tid;
	uint64_t ip;
	uint64_t time;
	uint64_t addr;
	uint64_t id;
	uint32_t cpu;
	uint64_t period;
	const uint64_t *read; /* In the event's read_format. */
	size_t read_words;
	const uint64_t *rest; /* The remainder of a sample, or the body of another record. */
	size_t rest_words;
};

/* @attr is that of the host's event, which has sample_id_all, the task and the CPU, and no
 * id. @ret points into @record. */
void record_parse(const union attr *attr, const union record_space *record,
		  struct record_fields *ret);
/* Writes a record with @header's type and misc. False if it would be too large. */
bool record_build(const union attr *attr, const struct perf_event_header *header,
		  const struct record_fields *fields, union record_space *ret);
/* Writes what ends each record but a sample, and gives its length. */
size_t record_put_sample_id(const union attr *attr, const struct record_fields *fields,
			    uint64_t words[MAX_SAMPLE_ID_WORDS]);

/* How many 32-bit process and thread ids the body of such a record starts with. */
size_t record_task_ids(uint32_t type);
