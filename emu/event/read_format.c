#include "emu/event/read_format.h"

#include <linux/perf_event.h>

/* Where each of one member's values is, in words. */
struct read_offsets {
	size_t value;
	size_t enabled;
	size_t running;
	size_t id;
	size_t lost;
	size_t end;
};

static size_t words_for(uint64_t read_format, uint64_t bits)
{
	return (size_t)__builtin_popcountll(read_format & bits);
}

/* The first word is the value or, for a group, the number of members. The times follow it. */
static struct read_offsets offsets_of(uint64_t format, size_t member)
{
	struct read_offsets at = { .enabled = 1 };

	at.running = at.enabled + words_for(format, PERF_FORMAT_TOTAL_TIME_ENABLED);
	at.id = at.running + words_for(format, PERF_FORMAT_TOTAL_TIME_RUNNING);
	if (format & PERF_FORMAT_GROUP) {
		at.value = at.id + member * (1 + words_for(format, PERF_FORMAT_ID | FORMAT_LOST));
		at.id = at.value + 1;
	}
	at.lost = at.id + words_for(format, PERF_FORMAT_ID);
	at.end = at.lost + words_for(format, FORMAT_LOST);
	return at;
}

size_t read_size(uint64_t read_format, size_t members)
{
	return offsets_of(read_format, members - 1).end * sizeof(uint64_t);
}

size_t read_format_members(uint64_t read_format, const uint64_t *words)
{
	return read_format & PERF_FORMAT_GROUP ? (size_t)words[0] : 1;
}

struct read_values read_format_get(uint64_t read_format, const uint64_t *words, size_t member)
{
	const struct read_offsets at = offsets_of(read_format, member);
	struct read_values values = { .value = words[at.value] };

	if (read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		values.enabled = words[at.enabled];
	if (read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		values.running = words[at.running];
	if (read_format & PERF_FORMAT_ID)
		values.id = words[at.id];
	if (read_format & FORMAT_LOST)
		values.lost = words[at.lost];
	return values;
}

void read_format_put(uint64_t read_format, uint64_t *words, size_t member, size_t members,
		     const struct read_values *values)
{
	const struct read_offsets at = offsets_of(read_format, member);

	if (read_format & PERF_FORMAT_GROUP)
		words[0] = members;
	words[at.value] = values->value;
	if (member == 0 && (read_format & PERF_FORMAT_TOTAL_TIME_ENABLED))
		words[at.enabled] = values->enabled;
	if (member == 0 && (read_format & PERF_FORMAT_TOTAL_TIME_RUNNING))
		words[at.running] = values->running;
	if (read_format & PERF_FORMAT_ID)
		words[at.id] = values->id;
	if (read_format & FORMAT_LOST)
		words[at.lost] = values->lost;
}
