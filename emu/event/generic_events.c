#include "emu/event/generic_events.h"

#include <linux/perf_event.h>

#include "base/text.h"

enum {
	SPELLINGS = 5
};

/* A row for each number. Its first spelling is the one that is printed. */
typedef const char *const spellings[SPELLINGS];

static spellings hardware[GENERIC_HARDWARE_EVENTS] = {
	{ "cpu-cycles", "cycles" },
	{ "instructions" },
	{ "cache-references" },
	{ "cache-misses" },
	{ "branch-instructions", "branches" },
	{ "branch-misses" },
	{ "bus-cycles" },
	{ "stalled-cycles-frontend", "idle-cycles-frontend" },
	{ "stalled-cycles-backend", "idle-cycles-backend" },
	{ "ref-cycles" },
};
static spellings software[] = {
	{ "cpu-clock" },
	{ "task-clock" },
	{ "page-faults", "faults" },
	{ "context-switches", "cs" },
	{ "cpu-migrations", "migrations" },
	{ "minor-faults" },
	{ "major-faults" },
	{ "alignment-faults" },
	{ "emulation-faults" },
	{ "dummy" },
	{ "bpf-output" },
	{ "cgroup-switches" },
};
static spellings caches[] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "branches", "bpu", "btb", "bpc" },
	{ "node" },
};
/* The second spelling is the singular, for "LLC-load-misses". */
static spellings operations[] = {
	{ "loads", "load", "read" },
	{ "stores", "store", "write" },
	{ "prefetches", "prefetch", "speculative-read", "speculative-load" },
};
static spellings results[] = { { "refs", "reference", "ops", "access" }, { "misses", "miss" } };

/* A cache event's config has a byte for each of its three parts. */
static uint64_t cache_of(struct generic_id id)
{
	return id.config & 0xff;
}

static uint64_t operation_of(struct generic_id id)
{
	return id.config >> 8 & 0xff;
}

static uint64_t result_of(struct generic_id id)
{
	return id.config >> 16;
}

/* Whether all of @text is a spelling. Gives its row. */
static bool find_spelling(const char *text, spellings *rows, size_t count, uint64_t *ret)
{
	for (size_t row = 0; row < count; row++)
		for (size_t i = 0; i < SPELLINGS && rows[row][i]; i++)
			if (strcaseeq(text, rows[row][i])) {
				*ret = row;
				return true;
			}
	return false;
}

/* Takes a spelling, and any dash after it, off the start of *@text. Gives its row. */
static bool take_spelling(const char **text, spellings *rows, size_t count, uint64_t *ret)
{
	for (size_t row = 0; row < count; row++)
		for (size_t i = 0; i < SPELLINGS && rows[row][i]; i++) {
			const char *rest = startswith_nocase(*text, rows[row][i]);

			if (!rest)
				continue;
			if (rest[0] == '-' && rest[1])
				rest++;
			else if (rest[0])
				continue;
			*text = rest;
			*ret = row;
			return true;
		}
	return false;
}

/* CACHE[-OPERATION][-RESULT] */
static bool parse_cache_event(const char *name, uint64_t *ret)
{
	uint64_t cache;
	uint64_t operation = PERF_COUNT_HW_CACHE_OP_READ;
	uint64_t result = PERF_COUNT_HW_CACHE_RESULT_ACCESS;

	if (!take_spelling(&name, caches, ARRAY_SIZE(caches), &cache))
		return false;
	take_spelling(&name, operations, ARRAY_SIZE(operations), &operation);
	if (*name && !find_spelling(name, results, ARRAY_SIZE(results), &result))
		return false;
	*ret = cache | operation << 8 | result << 16;
	return true;
}

bool generic_by_name(const char *name, struct generic_id *ret)
{
	if (find_spelling(name, hardware, ARRAY_SIZE(hardware), &ret->config))
		ret->type = PERF_TYPE_HARDWARE;
	else if (find_spelling(name, software, ARRAY_SIZE(software), &ret->config))
		ret->type = PERF_TYPE_SOFTWARE;
	else if (parse_cache_event(name, &ret->config))
		ret->type = PERF_TYPE_HW_CACHE;
	else
		return false;
	return true;
}

bool generic_exists(struct generic_id id)
{
	if (id.type == PERF_TYPE_HARDWARE)
		return id.config < ARRAY_SIZE(hardware);
	if (id.type == PERF_TYPE_SOFTWARE)
		return id.config < ARRAY_SIZE(software);
	return id.type == PERF_TYPE_HW_CACHE && cache_of(id) < ARRAY_SIZE(caches) &&
	       operation_of(id) < ARRAY_SIZE(operations) && result_of(id) < ARRAY_SIZE(results);
}

bool generic_has_perf_name(struct generic_id id)
{
	if (id.type != PERF_TYPE_HW_CACHE)
		return true;
	if (cache_of(id) == PERF_COUNT_HW_CACHE_L1I)
		return operation_of(id) != PERF_COUNT_HW_CACHE_OP_WRITE;
	if (cache_of(id) == PERF_COUNT_HW_CACHE_ITLB || cache_of(id) == PERF_COUNT_HW_CACHE_BPU)
		return operation_of(id) == PERF_COUNT_HW_CACHE_OP_READ;
	return true;
}

bool generic_print(struct generic_id id, struct buf *out)
{
	if (!generic_exists(id))
		return false;
	if (id.type == PERF_TYPE_HARDWARE)
		buf_puts(out, hardware[id.config][0]);
	else if (id.type == PERF_TYPE_SOFTWARE)
		buf_puts(out, software[id.config][0]);
	else if (result_of(id) == PERF_COUNT_HW_CACHE_RESULT_ACCESS)
		buf_printf(out, "%s-%s", caches[cache_of(id)][0], operations[operation_of(id)][0]);
	else
		buf_printf(out, "%s-%s-misses", caches[cache_of(id)][0],
			   operations[operation_of(id)][1]);
	return true;
}

const char *generic_file_name(uint64_t hardware_id)
{
	return hardware[hardware_id][0];
}

const struct mapping *mappings_find(const struct mappings *mappings, struct generic_id id)
{
	VEC_EACH(mapping, mappings)
		if (mapping->id.type == id.type && mapping->id.config == id.config)
			return mapping;
	return NULL;
}
