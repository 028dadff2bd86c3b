/* The layout of what a read of an event gives, as attr.read_format chooses it. */
#pragma once

#include "base/mem.h"

enum {
	FORMAT_LOST = 1 << 4, /* Older headers lack PERF_FORMAT_LOST. */
	MAX_READ_SIZE = 16 * 1024,
};

struct read_values {
	uint64_t value;
	uint64_t enabled; /* With PERF_FORMAT_GROUP, the two times are the leader's. */
	uint64_t running;
	uint64_t id;
	uint64_t lost;
};

/* The bytes that a read gives, for a group of @members. */
size_t read_size(uint64_t read_format, size_t members);

/* How many events @words tells of. */
size_t read_format_members(uint64_t read_format, const uint64_t *words);
/* One of them. What the format lacks is 0. */
struct read_values read_format_get(uint64_t read_format, const uint64_t *words, size_t member);
/* Writes the values of one of @members. Without PERF_FORMAT_GROUP there is only the one. */
void read_format_put(uint64_t read_format, uint64_t *words, size_t member, size_t members,
		     const struct read_values *values);
