#include "emu/machine/cpuid_keys.h"

#include <inttypes.h>

#include "base/text.h"
#include "emu/profile/value.h"

#define KEY_PREFIX "leaf."

enum {
	LAST_BIT = 31,
	/* An answer looks at each line, and takes the program's time. */
	MAX_LINES = 4096,
};

static bool parse_u32(const char *text, uint32_t *ret)
{
	uint64_t value;

	if (!text || !parse_u64(text, &value) || value > UINT32_MAX)
		return false;
	*ret = (uint32_t)value;
	return true;
}

static int read_name(const struct entry *entry, struct given_leaf *given, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(entry->key + strlen(KEY_PREFIX));
	char *subleaf = copy;
	const char *leaf = strsep(&subleaf, ".");

	if (!parse_u32(leaf, &given->leaf) || (subleaf && !parse_u32(subleaf, &given->subleaf)))
		return entry_error(err, entry,
				   "write leaf.LEAF or leaf.LEAF.SUBLEAF, such as leaf.0x14.1");
	/* The manuals number leaves in hex, so "leaf.14" is more likely a slip than 0xe. */
	if (given->leaf > 9 && !startswith_nocase(leaf, "0x"))
		return entry_error(err, entry, "write the leaf in hex, such as leaf.0x%.20s", leaf);
	if (given->subleaf && !cpuid_leaf_has_subleaves(given->leaf))
		return entry_error(err, entry, "leaf %#x has no subleaves", given->leaf);
	if (cpuid_leaf_is_hosts(given->leaf))
		return entry_error(
			err, entry,
			"this leaf is always the host's, since instructions on the host's CPU depend on it; remove the line");
	return 0;
}

static enum cpuid_register register_by_name(const char *name)
{
	enum cpuid_register which = EAX;

	while (which < CPUID_REGISTERS && !strcaseeq(name, cpuid_register_names[which]))
		which++;
	return which;
}

/* "8-15" or "8". NULL is the whole register. */
static bool parse_bits(char *text, uint32_t *low, uint32_t *high)
{
	*low = 0;
	*high = LAST_BIT;
	if (!text)
		return true;
	if (!parse_u32(strsep(&text, "-"), low))
		return false;
	*high = *low;
	if (text && !parse_u32(text, high))
		return false;
	return *low <= *high && *high <= LAST_BIT;
}

/* @name is "eax" or "eax:0-7". */
static int read_field(const struct entry *entry, char *name, const char *number,
		      struct given_leaf *given, struct error *err)
{
	char *bits = name;
	const enum cpuid_register which = register_by_name(strsep(&bits, ":"));
	uint32_t low;
	uint32_t high;
	uint32_t value;

	if (which == CPUID_REGISTERS)
		return entry_error(
			err, entry,
			"'%.40s' is no register; write eax, ebx, ecx or edx, as in 'eax=0x1 ebx:0-7=5'",
			name);
	if (!parse_bits(bits, &low, &high))
		return entry_error(err, entry, "write the bits of %s as LOW-HIGH, within 0-31",
				   name);
	if (!number)
		return entry_error(err, entry, "%s lacks its value; write %s=0x1, say", name, name);
	if (!parse_u32(number, &value))
		return entry_error(err, entry,
				   "'%.40s' is no number of 32 bits; write it in decimal or 0x hex",
				   number);
	if (value >= BIT(high - low + 1))
		return entry_error(err, entry, "%s:%u-%u has %u bits: %#x does not fit", name, low,
				   high, high - low + 1, value);

	const uint32_t mask = (uint32_t)(BIT(high + 1) - BIT(low));

	cpuid_set(&given->mask, which, cpuid_get(&given->mask, which) | mask);
	cpuid_set(&given->value, which, (cpuid_get(&given->value, which) & ~mask) | value << low);
	return 0;
}

static int read_fields(const struct entry *entry, struct given_leaf *given, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(entry->value);
	char *rest = copy;

	for (char *name; (name = text_next(&rest, SPACES ",="));) {
		const int r = read_field(entry, name, text_next(&rest, SPACES ",="), given, err);

		if (r < 0)
			return r;
	}
	return 0;
}

static bool is_for(const struct given_leaf *given, uint32_t leaf, uint32_t subleaf)
{
	return given->leaf == leaf && given->subleaf == subleaf;
}

static void forget_leaf(struct cpuid_section *section, const struct given_leaf *unwanted)
{
	size_t kept = 0;

	VEC_EACH(given, &section->leaves)
		if (!is_for(given, unwanted->leaf, unwanted->subleaf))
			section->leaves.at[kept++] = *given;
	section->leaves.n = kept;
}

static int read_leaves(const struct key *key, const struct key_reader *reader)
{
	struct cpuid_section *section = reader->object;

	(void)key;
	VEC_EACH(entry, &reader->section->keys) {
		struct given_leaf given = { .layer = entry->layer };
		int r = read_name(entry, &given, reader->err);

		if (r < 0)
			return r;
		r = read_fields(entry, &given, reader->err);
		if (r < 0)
			return r;
		if (*entry->value)
			ARENA_PUSH(reader->arena, &section->leaves, given);
		else
			forget_leaf(section, &given);
	}
	return 0;
}

static void lay_over(struct cpuid_registers *registers, const struct cpuid_registers *mask,
		     const struct cpuid_registers *value)
{
	for (enum cpuid_register which = EAX; which < CPUID_REGISTERS; which++)
		cpuid_set(registers, which,
			  (cpuid_get(registers, which) & ~cpuid_get(mask, which)) |
				  cpuid_get(value, which));
}

void cpuid_print_key(uint32_t leaf, uint32_t subleaf, struct buf *out)
{
	buf_printf(out, KEY_PREFIX "0x%" PRIx32, leaf);
	if (subleaf)
		buf_printf(out, ".%" PRIu32, subleaf);
}

void cpuid_print_fields(const struct cpuid_registers *value, const struct cpuid_registers *mask,
			struct buf *out)
{
	const char *separator = "";

	for (enum cpuid_register which = EAX; which < CPUID_REGISTERS; which++) {
		uint64_t left = cpuid_get(mask, which);

		while (left) {
			const unsigned int low = (unsigned int)__builtin_ctzll(left);
			const unsigned int high =
				low + (unsigned int)__builtin_ctzll(~(left >> low)) - 1;

			buf_printf(out, "%s%s", separator, cpuid_register_names[which]);
			if (low == high)
				buf_printf(out, ":%u", low);
			else if (high - low < LAST_BIT)
				buf_printf(out, ":%u-%u", low, high);
			buf_printf(out, "=%#" PRIx32,
				   cpuid_field(cpuid_get(value, which), low, high));
			left &= ~(BIT(high + 1) - 1);
			separator = " ";
		}
	}
}

/* Gives all the lines for the leaf of @first as one, or false if an earlier line has that leaf. */
static bool merge_lines(const struct cpuid_section *section, const struct given_leaf *first,
			struct given_leaf *ret)
{
	*ret = *first;
	VEC_EACH(given, &section->leaves) {
		if (!is_for(given, first->leaf, first->subleaf))
			continue;
		if (given < first)
			return false;
		lay_over(&ret->value, &given->mask, &given->value);
		lay_over(&ret->mask, &given->mask, &given->mask);
	}
	return true;
}

static void write_leaves(const struct key *key, const void *object, struct key_values *out)
{
	const struct cpuid_section *section = object;

	(void)key;
	VEC_EACH(given, &section->leaves) {
		AUTO_BUF struct buf name = { 0 };
		AUTO_BUF struct buf fields = { 0 };
		struct given_leaf merged;

		if (!merge_lines(section, given, &merged))
			continue;
		cpuid_print_key(merged.leaf, merged.subleaf, &name);
		cpuid_print_fields(&merged.value, &merged.mask, &fields);
		key_value_add(out, arena_strdup(out->arena, name.data), "%s", buf_text(&fields));
	}
}

const struct key_type key_type_cpuid_leaf = { .read_all = read_leaves, .write = write_leaves };

static int read_cpus(const struct section *section, const struct topology *topology,
		     struct arena *arena, const struct cpuset **ret, struct error *err)
{
	const struct entry list = { .key = "[cpuid]",
				    .value = section->name,
				    .where = section->where };

	if (!*section->name || strcaseeq(section->name, "all"))
		return 0;

	struct cpuset *cpus = arena_alloc(arena, 1, sizeof(*cpus));

	*ret = cpus;
	return value_cpus(&list, &topology->present, cpus, err);
}

int cpuid_sections_read(const struct document *document, const struct key *keys,
			const struct topology *topology, struct arena *arena,
			struct cpuid_sections *ret, struct error *err)
{
	size_t lines = 0;

	VEC_EACH(each, &document->sections) {
		if ((*each)->kind != SECTION_CPUID)
			continue;
		lines += MAX((*each)->keys.n, 1);
		if (lines > MAX_LINES)
			return error_at(err, (*each)->where, -E2BIG,
					"[cpuid] sections have more lines than the limit of %d",
					MAX_LINES);

		struct cpuid_section *section = ARENA_PUSH(arena, ret, (struct cpuid_section){ 0 });
		const struct key_reader reader = {
			.section = *each, .object = section, .arena = arena, .err = err
		};
		int r = read_cpus(*each, topology, arena, &section->cpus, err);

		if (r < 0)
			return r;
		r = keys_read(keys, &reader);
		if (r < 0)
			return r;
	}
	return 0;
}

/* The earliest layer after @previous that has a line for the leaf, or 0. */
static uint32_t next_layer(const struct cpuid_sections *sections, uint32_t leaf, uint32_t subleaf,
			   uint32_t previous)
{
	uint32_t next = 0;

	VEC_EACH(section, sections)
		VEC_EACH(given, &section->leaves)
			if (is_for(given, leaf, subleaf) && given->layer > previous &&
			    (!next || given->layer < next))
				next = given->layer;
	return next;
}

void cpuid_sections_apply(const struct cpuid_sections *sections, int cpu, uint32_t leaf,
			  uint32_t subleaf, struct cpuid_registers *answer)
{
	for (uint32_t layer = 0; (layer = next_layer(sections, leaf, subleaf, layer));) {
		VEC_EACH(section, sections) {
			if (section->cpus && !cpuset_has(section->cpus, cpu))
				continue;
			VEC_EACH(given, &section->leaves)
				if (is_for(given, leaf, subleaf) && given->layer == layer)
					lay_over(answer, &given->mask, &given->value);
		}
	}
}
