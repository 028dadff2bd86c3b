#include "capture/infer/leaves.h"

#include <inttypes.h>

#include "capture/infer/leaf_topology.h"
#include "emu/machine/cpuid_flags.h"

/* What leaves 0 and 1 and the brand say, as Linux shows it. */
struct leaf_identity {
	char vendor[VENDOR_LENGTH + 1];
	char brand[BRAND_LENGTH + 1];
	const char *name; /* In @brand. */
	uint32_t family;
	uint32_t model;
	uint32_t stepping;
};

/* What can't be printed becomes a space, so that a damaged dump breaks no line. */
static void put_letters(char *text, uint32_t value)
{
	for (unsigned int i = 0; i < 4; i++) {
		const char letter = (char)cpuid_field(value, 8 * i, 8 * i + 7);

		text[i] = letter;
		if (letter && (letter < ' ' || letter > '~'))
			text[i] = ' ';
	}
}

static void read_identity(const struct cpuid_leaves *leaves, struct leaf_identity *ret)
{
	const struct cpuid_registers vendor = cpuid_leaves_get(leaves, LEAF_VENDOR, 0);
	const uint32_t signature = cpuid_leaves_get(leaves, LEAF_SIGNATURE, 0).eax;
	char *next = ret->brand;

	*ret = (struct leaf_identity){ .family = cpuid_field(signature, 8, 11),
				       .model = cpuid_field(signature, 4, 7),
				       .stepping = cpuid_field(signature, 0, 3) };
	if (ret->family >= 6)
		ret->model |= cpuid_field(signature, 16, 19) << 4;
	if (ret->family == 0xf)
		ret->family += cpuid_field(signature, 20, 27);
	put_letters(ret->vendor, vendor.ebx);
	put_letters(ret->vendor + 4, vendor.edx);
	put_letters(ret->vendor + 8, vendor.ecx);
	for (uint32_t leaf = LEAF_BRAND; leaf < LEAF_BRAND + BRAND_LEAVES; leaf++) {
		const struct cpuid_registers part = cpuid_leaves_get(leaves, leaf, 0);

		for (enum cpuid_register which = EAX; which < CPUID_REGISTERS; which++, next += 4)
			put_letters(next, cpuid_get(&part, which));
	}
	ret->name = text_trim(ret->brand);
}

/* What /proc/cpuinfo says, or else lscpu; or NULL. */
static const char *said_of_cpu(struct dump *dump, const char *key, enum summary_field field)
{
	const char *value = dump_cpuinfo_value(dump, key);

	return value ? value : dump->summary.values[0][field];
}

static bool is_other_number(const char *text, uint32_t number)
{
	uint64_t value;

	return text && parse_u64(text, &value) && value != number;
}

static bool is_other_cpu(struct dump *dump, const struct leaf_identity *identity)
{
	const char *vendor = said_of_cpu(dump, "vendor_id", SUMMARY_VENDOR);
	const char *name = dump_cpuinfo_value(dump, "model name");

	/* Only an x86 has that line, so a whole stanza without it is another architecture's. */
	if (!vendor)
		return dump_cpuinfo_value(dump, "processor") != NULL;
	return !strstr(identity->vendor, vendor) ||
	       is_other_number(said_of_cpu(dump, "cpu family", SUMMARY_FAMILY), identity->family) ||
	       is_other_number(said_of_cpu(dump, "model", SUMMARY_MODEL), identity->model) ||
	       (name && *identity->name &&
		strncmp(name, identity->name, strlen(identity->name)) != 0);
}

/* Linux adds flags of its own for what it finds in other leaves. */
static void print_flags(const struct dump *dump, const struct cpuid_leaves *leaves, struct buf *out)
{
	const char *listed = dump->summary.values[0][SUMMARY_FLAGS];

	if (listed) {
		buf_puts(out, listed);
		return;
	}
	cpuid_flags_print(leaves, out);
	if (cpuid_flags_has(leaves, "nonstop_tsc"))
		buf_puts(out, " constant_tsc");
	if (cpuid_field(cpuid_leaves_get(leaves, LEAF_PERFMON, 0).eax, 0, 7))
		buf_puts(out, " arch_perfmon");
}

/* The lines of ids and counts are patterns, which become placeholders in the profile. */
static void print_stanza(struct dump *dump, const struct leaf_identity *identity, int cpu,
			 struct buf *out)
{
	const struct cpuid_leaves *leaves = dump_first_leaves(dump);
	const uint32_t sizes = cpuid_leaves_get(leaves, LEAF_SIZES, 0).eax;

	buf_printf(out, "processor\t: %d\nvendor_id\t: %s\n", MAX(cpu, 0), identity->vendor);
	buf_printf(out, "cpu family\t: %" PRIu32 "\nmodel\t\t: %" PRIu32 "\n", identity->family,
		   identity->model);
	buf_printf(out, "model name\t: %s\nstepping\t: %" PRIu32 "\n", identity->name,
		   identity->stepping);
	if (dump->summary.values[0][SUMMARY_MHZ])
		buf_printf(out, "cpu MHz\t\t: %s\n", dump->summary.values[0][SUMMARY_MHZ]);
	buf_puts(out, "physical id\t: 0\nsiblings\t: 1\ncore id\t\t: 0\ncpu cores\t: 1\n");
	if (cpu != UNNAMED_CPU)
		buf_printf(out, "apicid\t\t: %" PRIu32 "\n",
			   leaves_apic_id(&dump->leaves->by_cpu[cpu]));
	buf_printf(out, "cpuid level\t: %" PRIu32 "\nflags\t\t: ",
		   cpuid_leaves_get(leaves, LEAF_VENDOR, 0).eax);
	print_flags(dump, leaves, out);
	buf_putc(out, '\n');
	if (dump->summary.values[0][SUMMARY_BOGOMIPS])
		buf_printf(out, "bogomips\t: %s\n", dump->summary.values[0][SUMMARY_BOGOMIPS]);
	if (sizes)
		buf_printf(out,
			   "address sizes\t: %" PRIu32 " bits physical, %" PRIu32 " bits virtual\n",
			   cpuid_field(sizes, 0, 7), cpuid_field(sizes, 8, 15));
	buf_putc(out, '\n');
}

static void put_cpuinfo(struct dump *dump, const struct leaf_identity *identity, bool has_each_cpu)
{
	AUTO_BUF struct buf text = { 0 };

	if (has_each_cpu) {
		CPUSET_EACH(cpu, &dump->leaves->cpus)
			print_stanza(dump, identity, cpu, &text);
	} else {
		print_stanza(dump, identity, UNNAMED_CPU, &text);
	}
	dump_put(dump, dump->tree->root, CPUINFO_PATH, TREE_FILE, text.data, text.size);
	dump->cpuinfo_is_pattern = true;
	dump_note(dump, "inferred: /proc/cpuinfo, from CPUID");
}

void infer_from_leaves(struct dump *dump)
{
	const struct cpuid_leaves *leaves = dump_first_leaves(dump);
	struct leaf_identity identity;

	if (!dump->leaves)
		return;
	if (!leaves) {
		dump_note(dump, "skipped the CPUID leaves: leaf 0 or leaf 1 is missing or damaged");
		dump->leaves = NULL;
		return;
	}
	read_identity(leaves, &identity);
	if (is_other_cpu(dump, &identity)) {
		dump_note(dump, "skipped the CPUID leaves: they are of another CPU than the rest");
		dump->leaves = NULL;
		return;
	}

	const bool has_each_cpu =
		infer_topology_from_leaves(dump, cpuid_vendor_is_like_amd(identity.vendor));

	if (!dump_find(dump, CPUINFO_PATH))
		put_cpuinfo(dump, &identity, has_each_cpu);
}

void infer_counters_from_leaves(struct dump *dump)
{
	const struct cpuid_leaves *leaves = dump_first_leaves(dump);
	struct dump_pmu *core = dump_find_pmu(dump, "cpu");

	if (!leaves || !core || core->counters || core->all_counters)
		return;

	const struct cpuid_registers intel = cpuid_leaves_get(leaves, LEAF_PERFMON, 0);

	/* Linux takes the numbers from the newer leaf where there is one, and so do the templates.
	 */
	if (cpuid_leaves_get(leaves, LEAF_PERFMON_EXTENSION, 0).eax)
		return;
	if (cpuid_flags_has(leaves, "perfmon_v2")) {
		core->counters =
			(int)cpuid_field(cpuid_leaves_get(leaves, LEAF_AMD_PERFMON, 0).ebx, 0, 3);
	} else if (cpuid_field(intel.eax, 0, 7) >= 2) {
		core->counters = (int)MIN(cpuid_field(intel.eax, 8, 15), MAX_GENERAL_COUNTERS);
		core->fixed_counters = (int)MIN(cpuid_field(intel.edx, 0, 4), MAX_FIXED_COUNTERS);
		core->has_fixed_counters = true;
	}
}

double dump_tsc_ghz(struct dump *dump)
{
	const struct cpuid_leaves none = { 0 };
	const struct cpuid_leaves *leaves = dump->leaves ? dump_first_leaves(dump) : &none;
	const struct cpuid_registers tsc = cpuid_leaves_get(leaves, LEAF_TSC, 0);
	const char *at = strstr(text_or_empty(dump_cpuinfo_value(dump, "model name")), "@ ");

	if (tsc.eax && tsc.ebx && tsc.ecx)
		return (double)tsc.ecx * tsc.ebx / tsc.eax / 1e9;

	/* "Intel(R) Xeon(R) Gold 6140 CPU @ 2.30GHz" */
	if (at && endswith(at, "GHz")) {
		AUTO_FREE char *number = xstrndup(at + strlen("@ "), strlen(at) - strlen("@ GHz"));
		double ghz;

		if (parse_double(number, &ghz))
			return ghz;
	}
	return cpuid_field(cpuid_leaves_get(leaves, LEAF_FREQUENCY, 0).eax, 0, 15) / 1e3;
}
