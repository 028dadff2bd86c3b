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
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
};
static spellings operations[] = {
	{ "loads", "load", "read" },
	{ "stores", "store", "write" },
	{ "prefetches", "prefetch", "speculative-read", "speculative-load" },
};
static spellings results[] = { { "refs", "reference", "ops", "access" }, { "misses", "miss" } };

/* Takes a spelling, and the dash after it, off *@text. Gives its row, or -1. */
static int take_word(const char **text, spellings *rows, size_t count, bool is_last)
{
	for (size_t row = 0; row < count; row++)
		for (size_t i = 0; i < SPELLINGS && rows[row][i]; i++) {
			const char *rest = startswith_nocase(*text, rows[row][i]);

			if (!rest || (*rest && (is_last || *rest != '-' || !rest[1])))
				continue;
			*text = rest + (*rest == '-');
			return (int)row;
		}
	return -1;
}

bool generic_by_name(const char *name, struct generic_id *ret)
{
	int row = take_word(&name, hardware, ARRAY_SIZE(hardware), true);

	*ret = (struct generic_id){ PERF_TYPE_HARDWARE, (uint64_t)row };
	if (row >= 0)
		return true;
	row = take_word(&name, software, ARRAY_SIZE(software), true);
	*ret = (struct generic_id){ PERF_TYPE_SOFTWARE, (uint64_t)row };
	if (row >= 0)
		return true;
	row = take_word(&name, caches, ARRAY_SIZE(caches), false);
	if (row < 0)
		return false;

	const int operation = take_word(&name, operations, ARRAY_SIZE(operations), false);
	const int result = take_word(&name, results, ARRAY_SIZE(results), true);

	*ret = (struct generic_id){ PERF_TYPE_HW_CACHE, (uint64_t)(row | MAX(operation, 0) << 8 |
								   MAX(result, 0) << 16) };
	return !*name;
}

bool generic_exists(struct generic_id id)
{
	if (id.type == PERF_TYPE_HARDWARE)
		return id.config < ARRAY_SIZE(hardware);
	if (id.type == PERF_TYPE_SOFTWARE)
		return id.config < ARRAY_SIZE(software);
	return id.type == PERF_TYPE_HW_CACHE && (id.config & 0xff) < ARRAY_SIZE(caches) &&
	       (id.config >> 8 & 0xff) < ARRAY_SIZE(operations) &&
	       id.config >> 16 < ARRAY_SIZE(results);
}

bool generic_print(struct generic_id id, struct buf *out)
{
	const bool misses = id.config >> 16;

	if (!generic_exists(id))
		return false;
	if (id.type == PERF_TYPE_HW_CACHE)
		buf_printf(out, "%s-%s%s", caches[id.config & 0xff][0],
			   operations[id.config >> 8 & 0xff][misses], misses ? "-misses" : "");
	else
		buf_puts(out, (id.type == PERF_TYPE_HARDWARE ? hardware : software)[id.config][0]);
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
