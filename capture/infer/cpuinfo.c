#include "capture/infer/cpuinfo.h"

#include <inttypes.h>

#include "capture/cpu_ids.h"
#include "capture/infer/architecture.h"
#include "capture/infer/cpu_lists.h"
#include "capture/infer/summary_files.h"

/* What every x86-64 CPU has. Programs tell a 64-bit machine by "lm". */
static const char x86_64_flags[] = "fpu tsc msr pae cx8 cmov mmx fxsr sse sse2 syscall nx lm";

/* @key has its padding. Nothing is written if @value is NULL. */
static void put_line(struct buf *out, const char *key, const char *value)
{
	if (value && !streq(value, "-"))
		buf_printf(out, "%s: %s\n", key, value);
}

/* A header's id, such as "GenuineIntel-6-55-4", has the model and the stepping in hex. */
static void summarise_x86_id(struct dump *dump)
{
	static const enum summary_field fields[] = { SUMMARY_FAMILY, SUMMARY_MODEL,
						     SUMMARY_STEPPING };
	struct arena *arena = &dump->tree->arena;
	char *rest = arena_strdup(arena, text_or_empty(dump->cpuid));
	uint64_t number;

	summary_offer(&dump->summary, SUMMARY_VENDOR, text_next(&rest, "-"));
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (parse_digits(text_or_empty(text_next(&rest, "-")),
				 fields[i] == SUMMARY_FAMILY ? 10 : 16, &number))
			summary_offer(&dump->summary, fields[i],
				      arena_printf(arena, "%" PRIu64, number));
}

static void print_x86(struct dump *dump, struct buf *out)
{
	const char *const *values = dump->summary.values[0];

	summarise_x86_id(dump);
	if (!fits_any("i?86", text_or_empty(values[SUMMARY_ARCHITECTURE])))
		summary_offer(&dump->summary, SUMMARY_FLAGS, x86_64_flags);
	summary_offer(&dump->summary, SUMMARY_VENDOR, dump_x86_vendor(dump));
	buf_puts(out, "processor\t: 0\n");
	put_line(out, "vendor_id\t", values[SUMMARY_VENDOR]);
	put_line(out, "cpu family\t", values[SUMMARY_FAMILY]);
	put_line(out, "model\t\t", values[SUMMARY_MODEL]);
	put_line(out, "model name\t", values[SUMMARY_NAME]);
	put_line(out, "stepping\t", values[SUMMARY_STEPPING]);
	put_line(out, "cpu MHz\t\t", values[SUMMARY_MHZ]);
	buf_puts(out, "physical id\t: 0\nsiblings\t: 1\ncore id\t\t: 0\ncpu cores\t: 1\n");
	put_line(out, "flags\t\t", values[SUMMARY_FLAGS]);
	put_line(out, "bogomips\t", values[SUMMARY_BOGOMIPS]);
	put_line(out, "address sizes\t", values[SUMMARY_ADDRESS_SIZES]);
	buf_putc(out, '\n');
}

/* lscpu prints the revision as "Model", and the variant as "Stepping: r3p1" or "0x3". */
static uint64_t find_midr(struct dump *dump, int kind)
{
	const char *const *values = dump->summary.values[kind];
	const char *stepping = text_or_empty(values[SUMMARY_STEPPING]);
	uint64_t midr = arm_midr_of(text_or_empty(values[SUMMARY_NAME]));

	if (!midr && parse_u64(text_or_empty(dump->cpuid), &midr))
		return midr;
	if (!midr) {
		dump_note(dump,
			  "guessed: the part number of the core '%.80s'; /proc/cpuinfo has it",
			  text_or_empty(values[SUMMARY_NAME]));
		midr = (uint64_t)arm_implementer_of(text_or_empty(values[SUMMARY_VENDOR])) << 24;
	}
	midr |= (strtoul(stepping + strspn(stepping, "r"), NULL, 0) & 0xf) << 20;
	return midr | (strtoul(text_or_empty(values[SUMMARY_MODEL]), NULL, 10) & 0xf);
}

/* One block for the first CPU of each kind. The CPUs that follow it take after it. */
static void print_arm(struct dump *dump, struct buf *out)
{
	for (int kind = 0; kind <= dump->summary.last_kind; kind++) {
		const char *const *values = dump->summary.values[kind];
		const struct cpuset cpus = summary_kind_cpus(dump, kind);
		const unsigned int midr = (unsigned int)find_midr(dump, kind);

		if (kind && !cpuset_count(&cpus))
			break;
		buf_printf(out, "processor\t: %d\n", MAX(cpuset_next(&cpus, 0), 0));
		put_line(out, "BogoMIPS\t",
			 values[SUMMARY_BOGOMIPS] ? values[SUMMARY_BOGOMIPS] : "50.00");
		put_line(out, "Features\t",
			 values[SUMMARY_FLAGS] ? values[SUMMARY_FLAGS] : "fp asimd cpuid");
		buf_printf(out, "CPU implementer\t: 0x%02x\nCPU architecture: 8\n", midr >> 24);
		buf_printf(out, "CPU variant\t: 0x%x\nCPU part\t: 0x%03x\nCPU revision\t: %u\n\n",
			   midr >> 20 & 0xf, midr >> 4 & 0xfff, midr & 0xf);
	}
}

static void print_power(const struct dump *dump, struct buf *out)
{
	buf_puts(out, "processor\t: 0\n");
	put_line(out, "cpu\t\t", dump->summary.values[0][SUMMARY_NAME]);
	put_line(out, "revision\t", dump->summary.values[0][SUMMARY_MODEL]);
	buf_putc(out, '\n');
}

static void print_s390(const struct dump *dump, struct buf *out)
{
	const struct cpu_summary *summary = &dump->summary;
	const char *const *values = summary->values[0];
	struct cpuset online;

	dump_online_cpus(dump, &online);
	buf_printf(out, "vendor_id       : IBM/S390\n# processors    : %d\n",
		   cpuset_count(&online));
	put_line(out, "bogomips per cpu", values[SUMMARY_BOGOMIPS]);
	buf_printf(out, "max thread id   : %d\n",
		   MAX(summary_count(summary, 0, SUMMARY_THREADS) - 1, 0));
	put_line(out, "features\t", values[SUMMARY_FLAGS]);
	for (int i = 0; i < summary->cache_count; i++)
		if (summary->caches[i].name[1] >= '3')
			buf_printf(
				out,
				"cache%d          : level=%c type=Unified scope=Shared size=%" PRIu64
				"K line_size=256 associativity=32\n",
				i, summary->caches[i].name[1], summary->caches[i].kib);
	buf_puts(out, "\ncpu number      : 0\n");
	put_line(out, "machine         ", values[SUMMARY_MACHINE_TYPE]);
	put_line(out, "cpu MHz dynamic ", values[SUMMARY_DYNAMIC_MHZ]);
	put_line(out, "cpu MHz static  ", values[SUMMARY_STATIC_MHZ]);
	buf_putc(out, '\n');
}

/* A few lines that grep took from the file say less than lscpu does. */
static bool has_usable_cpuinfo(struct dump *dump)
{
	const char *const *values = dump->summary.values[0];

	if (!dump_find(dump, CPUINFO_PATH))
		return false;
	if (values[SUMMARY_FAMILY] && values[SUMMARY_MODEL])
		return dump_cpuinfo_value(dump, "cpu family") && dump_cpuinfo_value(dump, "model");
	if (arm_midr_of(text_or_empty(values[SUMMARY_NAME])))
		return dump_cpuinfo_value(dump, "CPU implementer") &&
		       dump_cpuinfo_value(dump, "CPU part");
	return true;
}

void infer_cpuinfo(struct dump *dump)
{
	const char *const *values = dump->summary.values[0];
	const enum architecture architecture = dump_architecture(dump);
	AUTO_BUF struct buf text = { 0 };

	summary_offer(&dump->summary, SUMMARY_NAME, dump->model);
	if (has_usable_cpuinfo(dump) || (!dump->cpuid && !values[SUMMARY_VENDOR] &&
					 !values[SUMMARY_NAME] && !values[SUMMARY_FAMILY]))
		return;
	if (values[SUMMARY_NAME] && !streq(values[SUMMARY_NAME], "-"))
		dump->model = values[SUMMARY_NAME];
	if (architecture == ARCH_X86)
		print_x86(dump, &text);
	else if (architecture == ARCH_ARM)
		print_arm(dump, &text);
	else if (architecture == ARCH_POWER)
		print_power(dump, &text);
	else if (architecture == ARCH_S390)
		print_s390(dump, &text);
	else
		return;
	if (dump_find(dump, CPUINFO_PATH))
		tree_remove(dump_find(dump, CPUINFO_PATH));
	dump_put(dump, dump->tree->root, CPUINFO_PATH, TREE_FILE, text.data, text.size);
	dump->cpuinfo_is_pattern = true;
	dump_note(dump, "inferred: /proc/cpuinfo, from what else is said of the CPU");
}
