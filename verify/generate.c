/*
 * C leaves the order of a call's arguments, and of most operands, to the compiler. So that a seed
 * means one machine everywhere, no statement here draws twice.
 */
#include "verify/generate.h"

#include <inttypes.h>

#include "emu/event/format.h"

enum {
	MOST_FIELDS = 4
};

struct generator {
	uint64_t state;
	struct buf *out;
	struct field fields[MOST_FIELDS]; /* Of the PMU that is being written. */
	int field_count;
	struct config used;
};

/* SplitMix64. */
static uint64_t draw(struct generator *g)
{
	uint64_t z = g->state += UINT64_C(0x9e3779b97f4a7c15);

	z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
	return z ^ z >> 31;
}

static int between(struct generator *g, int low, int high)
{
	return low + (int)(draw(g) % (uint64_t)(high - low + 1));
}

static bool one_in(struct generator *g, int count)
{
	return between(g, 1, count) == 1;
}

#define ANY_INDEX(g, array) ((size_t)between(g, 0, (int)ARRAY_SIZE(array) - 1))
#define ANY_OF(g, array) ((array)[ANY_INDEX(g, array)])

static void write_cpus(struct generator *g)
{
	const int sockets = between(g, 1, 2);
	const int cores = between(g, 2, 3);

	if (one_in(g, 3)) {
		const int second = between(g, 3, 40);

		buf_printf(g->out, "\n[topology]\ncore = 0-1/1 %d-%d/1\n", second, second + 1);
		if (sockets > 1)
			buf_printf(g->out, "socket = 0-1 %d-%d\n", second, second + 1);
		return;
	}
	buf_printf(g->out, "sockets = %d\ncores = %d\n", sockets, cores);
	if (one_in(g, 2))
		buf_printf(g->out, "offline = %d\n", between(g, 1, sockets * cores - 1));
	if (one_in(g, 4))
		buf_printf(g->out, "possible = 0-%d\n", between(g, 8, 70));
}

/* From @low up, as far as the word goes. */
static uint64_t bit_range(int low, int width)
{
	return low < 64 ? UINT64_MAX >> (64 - width) << low : 0;
}

static uint64_t draw_split_bits(struct generator *g)
{
	uint64_t bits = 0;
	int low = between(g, 0, 24);

	for (int ranges = between(g, 2, 4); ranges; ranges--) {
		const int width = between(g, 1, 8);

		bits |= bit_range(low, width);
		low += width + between(g, 1, 20);
	}
	return bits;
}

static uint64_t draw_bits(struct generator *g)
{
	const int width = between(g, 2, 16);

	switch (between(g, 0, 8)) {
	case 0:
		return UINT64_MAX;
	case 1:
		return BIT(between(g, 0, 63));
	case 2:
		return bit_range(64 - width, width);
	case 3:
		return bit_range(between(g, 0, 14), 32 + width);
	case 4:
	case 5:
		return bit_range(between(g, 0, 40), width);
	default:
		return draw_split_bits(g);
	}
}

static void write_field(struct generator *g, const char *name)
{
	static const int words[] = { 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3 };
	const bool overlaps = g->field_count && one_in(g, 5);
	struct field *field = &g->fields[g->field_count++];

	/* Where the words are nearly full, an overlap will do. */
	for (int tries = 0; tries < 32; tries++) {
		field->word = ANY_OF(g, words);
		field->bits = draw_bits(g);
		if (overlaps == ((g->used.words[field->word] & field->bits) != 0))
			break;
	}
	field->name = name;
	g->used.words[field->word] |= field->bits;
	buf_printf(g->out, "format/%s = ", name);
	field_print(field, g->out);
	buf_putc(g->out, '\n');
}

static void draw_term(struct generator *g, const struct field *field, struct buf *terms)
{
	const uint64_t value = draw(g) & field_max(field);
	const int form = between(g, 0, 7);

	buf_printf(terms, "%s%s", terms->size ? "," : "", field->name);
	if (field_width(field) == 1 && form < 4)
		return;
	if (form == 0)
		buf_puts(terms, "=?");
	else if (form < 3)
		buf_printf(terms, "=%" PRIu64, value);
	else
		buf_printf(terms, "=0x%02" PRIx64, value);
}

static void write_event(struct generator *g, const char *name)
{
	AUTO_BUF struct buf terms = { 0 };
	struct config set = { 0 };

	for (int i = 0; i < g->field_count; i++) {
		const struct field *field = &g->fields[i];

		if ((set.words[field->word] & field->bits) || one_in(g, 4))
			continue;
		set.words[field->word] |= field->bits;
		draw_term(g, field, &terms);
	}
	if (!terms.size)
		draw_term(g, g->fields, &terms);
	buf_printf(g->out, one_in(g, 3) ? "events/%s = !exact \"%s\"\n" : "events/%s = %s\n", name,
		   terms.data);
	if (one_in(g, 4))
		buf_printf(g->out, "events/%s.scale = 6.103515625e-5\nevents/%s.unit = MiB\n", name,
			   name);
}

/* Neighbours in these lists look alike. The PMUs of a machine share names, but not bits. */
static void write_files(struct generator *g, size_t first_name, int fields, int events)
{
	static const char *const field_names[] = { "event",    "event_ext", "eventid", "umask",
						   "umask2",   "mask",      "ch_mask", "filter",
						   "filter_1", "filter_10" };
	static const char *const event_names[] = { "read",      "reads",  "reads.local",
						   "read-hits", "WRITES", "writes_all",
						   "face",      "event_0" };

	g->field_count = 0;
	g->used = (struct config){ 0 };
	for (size_t i = 0; i < (size_t)fields; i++)
		write_field(g, field_names[(first_name + i) % ARRAY_SIZE(field_names)]);
	for (size_t i = 0; i < (size_t)events; i++)
		write_event(g, event_names[(first_name + i) % ARRAY_SIZE(event_names)]);
}

static void write_family(struct generator *g, const char *name)
{
	switch (between(g, 0, 3)) {
	case 0:
		buf_printf(g->out,
			   "per = node\ninstances = 2\npath = system/node/node{node}/%s{i}\n",
			   name);
		break;
	case 1:
		buf_printf(g->out, "instances = 2\npath = platform/soc/%d000.pmu/%s_{n}\n",
			   between(g, 10, 99), name);
		break;
	case 2:
		buf_puts(g->out, "instances = 3\nnumbers = 1,10,11\n");
		break;
	default:
		buf_printf(g->out, "instances = 2\nname = %s{n}\n", name);
	}
	if (one_in(g, 3))
		buf_printf(g->out, "type = %d\n", between(g, 100, 70000));
}

void generate_profile(uint64_t seed, struct buf *out)
{
	static const char *const stems[] = { "box", "mesh", "l3c", "uncore_ring", "ddr_ctl" };
	static const char *const suffixes[] = { "", "_free", "_1_sub", "x", "_free_0" };
	struct generator g = { .state = seed, .out = out };
	const char *stem = ANY_OF(&g, stems);
	const char *suffix = ANY_OF(&g, suffixes);
	const size_t first_name = (size_t)between(&g, 0, 39);
	const int fields = between(&g, 2, MOST_FIELDS);
	const int events = between(&g, 1, 3);

	buf_printf(out,
		   "[machine]\ndescription = Generated from seed %" PRIu64
		   "\nsource = All of it is invented, by pmufs generate\n",
		   seed);
	if (one_in(&g, 2))
		buf_printf(out, "shuffle = %d\n", between(&g, 1, 9999));
	write_cpus(&g);
	if (one_in(&g, 4)) {
		buf_puts(out, "\n[pmu cpu]\ncontext = core\ntype = 4\ncounters = 4\n");
		write_files(&g, 0, 1, 1);
	}
	buf_printf(out, "\n[pmu %s]\n", stem);
	write_family(&g, stem);
	write_files(&g, first_name, fields, events);
	buf_printf(out, "\n[pmu twin]\nname = %s%s\n", stem, suffix);
	write_files(&g, first_name, 1, 1);
}
