/* Builds a machine's CPUID from what its /proc/cpuinfo shows, so that the two agree. */
#include "emu/machine/cpuid_build.h"

#include <stdio.h>

#include "base/text.h"
#include "emu/machine/cpuid.h"
#include "emu/machine/cpuid_flags.h"
#include "emu/machine/cpuid_perfmon.h"
#include "emu/machine/cpuinfo.h"
#include "emu/machine/keys.h"

/* What describes a CPU whose /proc/cpuinfo has no flags. */
#define USUAL_FLAGS "vme de pse msr pae mce apic mtrr pge mca pat pse36 ht nx x2apic nonstop_tsc"

enum {
	USUAL_PHYSICAL_BITS = 46,
	USUAL_VIRTUAL_BITS = 48,
	USUAL_AMD_MAX_LEAF = 0x10,
	MAX_LEAVES = 0x100, /* In each range. */
	HIGHEST_SHORT_FAMILY = 0xf,

	CLFLUSH_QUADWORDS = 8,
	IS_HYBRID = 1 << 15, /* In edx of LEAF_FEATURES. */
	/* The bits of LEAF_SIGNATURE's edx that AMD repeats in LEAF_EXTENDED_SIGNATURE. */
	AMD_REPEATED_BITS = 0x0183f3ff,
};

struct cpuid_builder {
	struct machine *machine;
	struct cpuid_model *model;
	struct arena *scratch;
	struct cpu_place place;
	struct placeholders placeholders;
};

struct identity {
	const char *vendor;
	uint32_t family;
	uint32_t model;
	uint32_t stepping;
};

/* The value, with its placeholders, of the first line of /proc/cpuinfo that has @name; or NULL. */
static const char *find_line(const struct cpuid_builder *b, const char *name)
{
	VEC_EACH(lines, &b->machine->cpuinfo) {
		for (const char *line = lines->text; *line; line += strspn(line, "\n")) {
			const char *rest = startswith(line, name);

			line += strcspn(line, "\n");
			if (rest)
				rest = startswith(rest + strspn(rest, " \t"), ":");
			if (rest)
				return arena_copy(b->scratch, rest, (size_t)(line - rest));
		}
	}
	return NULL;
}

/* "" where @line is NULL. Its mistakes are reported when the file is made. */
static char *expand_line(const struct cpuid_builder *b, const char *line, struct buf *out)
{
	struct error ignored;

	buf_cut(out, 0);
	if (placeholders_expand(&b->placeholders, text_or_empty(line), out, &ignored) < 0)
		buf_cut(out, 0);
	buf_putc(out, '\n');
	return text_trim(out->data);
}

static char *cpuinfo_text(const struct cpuid_builder *b, const char *name)
{
	AUTO_BUF struct buf text = { 0 };

	return arena_strdup(b->scratch, expand_line(b, find_line(b, name), &text));
}

/* Leaves *@ret alone unless @text is a number. */
static bool read_number(const char *text, int base, uint32_t *ret)
{
	uint64_t value;

	if (!text || !parse_digits(text, base, &value) || value > UINT32_MAX)
		return false;
	*ret = (uint32_t)value;
	return true;
}

/* The "cpuid" key is VENDOR-FAMILY-MODEL[-STEPPING], with the last two in hex. */
static bool read_identity(const struct cpuid_builder *b, struct identity *ret)
{
	char *rest = arena_strdup(b->scratch, b->machine->cpuid);
	bool is_known;

	*ret = (struct identity){ .vendor = text_next(&rest, "-") };
	read_number(cpuinfo_text(b, "stepping"), 10, &ret->stepping);
	if (ret->vendor) {
		is_known = read_number(text_next(&rest, "-"), 10, &ret->family) &&
			   read_number(text_next(&rest, "-"), 16, &ret->model);
		read_number(text_next(&rest, "-"), 16, &ret->stepping);
	} else {
		ret->vendor = cpuinfo_text(b, "vendor_id");
		is_known = read_number(cpuinfo_text(b, "cpu family"), 10, &ret->family) &&
			   read_number(cpuinfo_text(b, "model"), 10, &ret->model);
	}
	return is_known && strlen(ret->vendor) == VENDOR_LENGTH;
}

static struct cpuid_registers *open_leaf(const struct cpuid_builder *b, uint32_t leaf)
{
	return cpuid_leaves_open(&b->model->common, leaf, 0, &b->machine->arena);
}

/* CPUID gives text in the order of a little-endian CPU. */
static uint32_t four_letters(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;

	return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
	       (uint32_t)bytes[3] << 24;
}

static void add_identity(const struct cpuid_builder *b, const struct identity *identity)
{
	const uint32_t short_family = MIN(identity->family, HIGHEST_SHORT_FAMILY);
	const uint32_t signature = ((identity->family - short_family) & UINT8_MAX) << 20 |
				   cpuid_field(identity->model, 4, 7) << 16 | short_family << 8 |
				   cpuid_field(identity->model, 0, 3) << 4 |
				   cpuid_field(identity->stepping, 0, 3);
	const struct cpuid_registers vendor = { .ebx = four_letters(identity->vendor),
						.edx = four_letters(identity->vendor + 4),
						.ecx = four_letters(identity->vendor + 8) };

	*open_leaf(b, LEAF_VENDOR) = vendor;
	open_leaf(b, LEAF_SIGNATURE)->eax = signature;
	open_leaf(b, LEAF_SIGNATURE)->ebx = CLFLUSH_QUADWORDS << 8;
	if (b->model->is_like_amd) {
		*open_leaf(b, LEAF_EXTENDED) = vendor;
		open_leaf(b, LEAF_EXTENDED_SIGNATURE)->eax = signature;
	} else {
		/* It has a single descriptor, which sends the reader to LEAF_CACHES. */
		open_leaf(b, LEAF_DESCRIPTORS)->eax = 0xff01;
	}
}

static void add_brand(const struct cpuid_builder *b)
{
	const char *name = cpuinfo_text(b, "model name");
	char brand[BRAND_LENGTH] = { 0 };
	const char *next = brand;

	/* Programs count on a NUL at its end. */
	snprintf(brand, sizeof(brand), "%.*s", BRAND_LENGTH - 1, name);
	for (uint32_t leaf = LEAF_BRAND; leaf < LEAF_BRAND + BRAND_LEAVES; leaf++)
		for (enum cpuid_register which = EAX; which < CPUID_REGISTERS; which++, next += 4)
			cpuid_set(open_leaf(b, leaf), which, four_letters(next));
}

/* The line is "46 bits physical, 48 bits virtual". */
static void add_address_sizes(const struct cpuid_builder *b)
{
	char *rest = cpuinfo_text(b, "address sizes");
	uint32_t physical_bits = USUAL_PHYSICAL_BITS;
	uint32_t virtual_bits = USUAL_VIRTUAL_BITS;

	read_number(text_next(&rest, LETTERS " ,"), 10, &physical_bits);
	read_number(text_next(&rest, LETTERS " ,"), 10, &virtual_bits);
	open_leaf(b, LEAF_SIZES)->eax = (physical_bits & UINT8_MAX) | (virtual_bits & UINT8_MAX)
									      << 8;
}

static void add_flags(const struct cpuid_builder *b, const struct identity *identity)
{
	const uint32_t first_family_with_topoext = 0x15;
	struct cpuid_leaves *leaves = &b->model->common;
	struct arena *arena = &b->machine->arena;

	cpuid_flags_set(leaves, cpuinfo_text(b, "flags"), arena);
	/* Every CPU since 2005 has SSE3, so a list without it is missing, cut short or made up. */
	if (!cpuid_flags_has(leaves, "pni")) {
		cpuid_flags_set_instructions(leaves, arena);
		cpuid_flags_set(leaves, USUAL_FLAGS, arena);
		if (b->model->is_like_amd && identity->family >= first_family_with_topoext)
			cpuid_flags_set(leaves, "topoext", arena);
	}
	if (b->model->is_like_amd) {
		const uint32_t repeated = open_leaf(b, LEAF_SIGNATURE)->edx & AMD_REPEATED_BITS;

		open_leaf(b, LEAF_EXTENDED_SIGNATURE)->edx |= repeated;
	}
	if (cpuid_flags_has(leaves, "monitor"))
		*open_leaf(b, LEAF_MONITOR) =
			(struct cpuid_registers){ .eax = 64, .ebx = 64, .ecx = 3 };
}

/* The highest leaf that [cpuid] gives in the range that starts at @first, or @least. */
static uint32_t highest_given_leaf(const struct cpuid_model *model, uint32_t first, uint32_t least)
{
	VEC_EACH(section, &model->sections)
		VEC_EACH(given, &section->leaves)
			if (given->leaf - first < MAX_LEAVES)
				least = MAX(least, given->leaf);
	return least;
}

static void add_highest_leaves(const struct cpuid_builder *b)
{
	struct cpuid_model *model = b->model;
	const uint32_t usual = model->is_like_amd ? USUAL_AMD_MAX_LEAF : LEAF_TOPOLOGY_V2;
	uint32_t extended = LEAF_SIZES;

	model->max_leaf = highest_given_leaf(model, LEAF_VENDOR, usual);
	read_number(cpuinfo_text(b, "cpuid level"), 10, &model->max_leaf);
	/* Programs take a CPU that lacks the feature bits for one that can't run them. */
	model->max_leaf = MIN(MAX(model->max_leaf, LEAF_SIGNATURE), MAX_LEAVES - 1);

	if (cpuid_flags_has(&model->common, "ibs"))
		extended = LEAF_IBS;
	if (cpuid_flags_has(&model->common, "topoext"))
		extended = LEAF_AMD_IDS;
	if (cpuid_flags_has(&model->common, "perfmon_v2"))
		extended = LEAF_AMD_PERFMON;
	model->max_extended_leaf = highest_given_leaf(model, LEAF_EXTENDED, extended);

	/* [cpuid] may give the two numbers outright, and then the leaves up to them are derived. */
	struct cpuid_registers *limit = open_leaf(b, LEAF_VENDOR);

	limit->eax = model->max_leaf;
	cpuid_sections_apply(&model->sections, b->place.cpu, LEAF_VENDOR, 0, limit);
	model->max_leaf = limit->eax;
	limit = open_leaf(b, LEAF_EXTENDED);
	limit->eax = model->max_extended_leaf;
	cpuid_sections_apply(&model->sections, b->place.cpu, LEAF_EXTENDED, 0, limit);
	model->max_extended_leaf = limit->eax;
}

/* By CPU, or NULL unless /proc/cpuinfo has an id for each. */
static const uint32_t *read_apic_ids(struct cpuid_builder *b)
{
	const struct topology *topology = &b->machine->topology;
	const char *line = find_line(b, "apicid");
	uint32_t *ids = arena_alloc(b->scratch, (size_t)topology->cpu_limit, sizeof(*ids));
	AUTO_BUF struct buf text = { 0 };

	CPUSET_EACH(cpu, &topology->present) {
		b->place.cpu = cpu;
		if (!read_number(expand_line(b, line, &text), 10, &ids[cpu]))
			return NULL;
	}
	return ids;
}

static bool has_several_core_types(const struct machine *machine)
{
	const struct cpuid_registers no_host = { 0 };
	uint32_t seen = 0;

	if (machine->cpuid_model->max_leaf < LEAF_CORE_TYPE)
		return false;
	CPUSET_EACH(cpu, &machine->topology.present) {
		struct cpuid_registers answer;

		cpuid_answer(machine, cpu, LEAF_CORE_TYPE, 0, &no_host, &answer);
		seen |= answer.eax >> 24;
	}
	return (seen & CORE_TYPE_ATOM) && (seen & CORE_TYPE_CORE);
}

static void complete_features(const struct cpuid_builder *b)
{
	const struct cpuid_registers more = cpuid_leaves_get(&b->model->common, LEAF_FEATURES, 1);

	if (more.eax || more.ebx || more.ecx || more.edx)
		open_leaf(b, LEAF_FEATURES)->eax = 1;
	if (has_several_core_types(b->machine))
		open_leaf(b, LEAF_FEATURES)->edx |= IS_HYBRID;
}

static void build_model(struct cpuid_builder *b, const struct identity *identity)
{
	struct machine *machine = b->machine;

	machine->cpuid_model = b->model;
	b->model->is_like_amd = cpuid_vendor_is_like_amd(identity->vendor);
	add_identity(b, identity);
	add_brand(b);
	add_address_sizes(b);
	add_flags(b, identity);
	add_highest_leaves(b);
	b->model->apic = apic_layout_build(&machine->topology, read_apic_ids(b), &machine->arena);
	cpuid_perfmon_build(machine, b->model, &machine->arena);
	complete_features(b);
}

int cpuid_build(const struct document *document, struct machine *machine, struct error *err)
{
	const struct topology *topology = &machine->topology;
	AUTO_ARENA struct arena scratch = { 0 };
	struct cpuid_builder b = { .machine = machine,
				   .model = arena_alloc(&machine->arena, 1, sizeof(*b.model)),
				   .scratch = &scratch };
	struct identity identity;
	const int r = cpuid_sections_read(document, cpuid_keys, topology, &machine->arena,
					  &b.model->sections, err);

	if (r < 0)
		return r;
	b.placeholders = cpu_placeholders(topology, &topology->online, &b.place, &scratch);
	if (read_identity(&b, &identity))
		build_model(&b, &identity);
	else if (b.model->sections.n)
		ARENA_PUSH(
			&machine->arena, &machine->warnings,
			"[cpuid] has no effect, since the machine names no x86 CPU; add 'cpuid = GenuineIntel-6-55-4', say, to [machine]");
	return 0;
}
