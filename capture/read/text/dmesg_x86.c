#include "capture/read/text/dmesg_x86.h"

#include <ctype.h>

/* The name in caps/ for "..., Sapphire Rapids events, ...", or NULL. */
static const char *find_intel_name(struct dump *dump, const char *text)
{
	static const struct {
		const char *logged;
		const char *name;
	} irregular[] = {
		{ .logged = "Atom", .name = "bonnell" },
		{ .logged = "Knights Landing/Mill", .name = "knights-landing" },
		{ .logged = "Tremont", .name = "Tremont" },
	};
	const char *end = strstr(text, " events,");

	if (!end)
		return NULL;

	const char *comma = memrchr(text, ',', (size_t)(end - text));
	const char *start = comma ? comma + 1 : text;
	char *name = text_trim(arena_copy(&dump->tree->arena, start, (size_t)(end - start)));

	for (size_t i = 0; i < ARRAY_SIZE(irregular); i++)
		if (streq(name, irregular[i].logged))
			return irregular[i].name;
	for (char *at = name; *at; at++)
		*at = strchr(" -", *at) ? '_' : (char)tolower((unsigned char)*at);
	return name;
}

static void read_intel_driver(struct kernel_log *log, const char *text)
{
	const char *name = find_intel_name(log->dump, text);

	log->dump->likely_cpuid = "GenuineIntel-6-0-0";
	log->x86_core = log_add_core_pmu(log, strstr(text, "Hybrid") ? "cpu_core" : "cpu");
	if (name)
		log_name_core_pmu(log->dump, log->x86_core, name);
}

static void read_amd_driver(struct kernel_log *log, const char *text)
{
	log->dump->likely_cpuid = "AuthenticAMD-16-0-0";
	if (strstr(text, "Fam15h")) {
		log->dump->likely_cpuid = "AuthenticAMD-21-0-0";
		summary_offer(&log->dump->summary, SUMMARY_FAMILY, "21");
	}
	if (strstr(text, "Fam17h"))
		log->dump->likely_cpuid = "AuthenticAMD-23-0-0";
	log->x86_core = log_add_core_pmu(log, "cpu");
}

/* "unsupported p6 CPU model 170 no PMU driver, software events only." */
static bool read_no_pmu(struct kernel_log *log)
{
	struct dump *dump = log->dump;

	if (!strstr(log->line, ", software events only") &&
	    !strstr(log->line, ", using software events only"))
		return false;
	dump->lacks_core_pmu = true;
	if (!strstr(log->line, "unsupported "))
		return true;
	/* Only Intel's driver says this. */
	summary_offer(&dump->summary, SUMMARY_VENDOR, "GenuineIntel");
	log_offer_number(dump, SUMMARY_FAMILY, log->line, "CPU family ");
	summary_offer(&dump->summary, SUMMARY_FAMILY, strstr(log->line, "Netburst") ? "15" : "6");
	log_offer_number(dump, SUMMARY_MODEL, log->line, " model ");
	return true;
}

static bool read_x86_driver(struct kernel_log *log)
{
	if (strstr(log->rest, "AMD PMU driver") || strstr(log->rest, "HYGON PMU driver") ||
	    strstr(log->rest, "core perfctr"))
		read_amd_driver(log, log->rest);
	else if (strstr(log->rest, "Intel PMU driver") || strstr(log->rest, "PEBS"))
		read_intel_driver(log, log->rest);
	else if (strstr(log->rest, " PMU driver"))
		log->x86_core = log_add_core_pmu(log, "cpu");
	else
		return false;
	return true;
}

/* "core: cpu_atom PMU driver:" */
static bool read_hybrid_pmu(struct kernel_log *log)
{
	AUTO_FREE char *name = log_word_before(log->line, log->marker);

	if (!startswith(name, "cpu_"))
		return false;

	const struct dump_pmu *first = dump_find_pmu(log->dump, "cpu_core");
	const char *model = first ? dump_line(log->dump, first->files, "caps/pmu_name") : NULL;

	log->x86_core = log_add_core_pmu(log, name);
	if (model)
		log_name_core_pmu(log->dump, log->x86_core, model);
	return true;
}

/* "... generic registers:      8" and its neighbours. */
static bool read_x86_figure(struct kernel_log *log)
{
	AUTO_FREE char *copy = xstrdup(log->rest);
	char *value = copy;
	const char *key = strsep(&value, ":");

	if (!value ||
	    !fits_any("generic?* fixed-purpose?* version bit?width *?mask max?period", key))
		return false;

	const bool is_general = fits_any("generic?registers generic?counters", key);
	const bool is_fixed = fits_any("fixed-purpose?events fixed-purpose?counters", key);

	if (!log->x86_core && is_general)
		log->x86_core = log_add_core_pmu(log, "cpu");
	if (!log->x86_core)
		return false;
	/* Version 2 of AMD's PMU came with Zen 4. */
	if (streq(key, "version") && log_count(value) >= 2 &&
	    streq(text_or_empty(log->dump->likely_cpuid), "AuthenticAMD-23-0-0"))
		log->dump->likely_cpuid = "AuthenticAMD-25-11-0";
	if (is_general)
		log->x86_core->counters = log_count(value);
	if (is_fixed) {
		log->x86_core->fixed_counters = log_count(value);
		log->x86_core->has_fixed_counters = true;
	}
	return true;
}

/* "smpboot: CPU0: NAME (family: 0x6, model: 0x97, stepping: 0x2)" */
static bool read_x86_identity(struct kernel_log *log)
{
	struct dump *dump = log->dump;
	const char *numbers = strstr(log->rest, " (family: ");

	if (!numbers)
		return false;
	if (strstr(log->line, "Intel"))
		summary_offer(&dump->summary, SUMMARY_VENDOR, "GenuineIntel");
	else if (strstr(log->line, "AMD"))
		summary_offer(&dump->summary, SUMMARY_VENDOR, "AuthenticAMD");
	summary_offer(&dump->summary, SUMMARY_NAME,
		      arena_copy(&dump->tree->arena, log->rest, (size_t)(numbers - log->rest)));
	log_offer_number(dump, SUMMARY_FAMILY, numbers, "family: ");
	log_offer_number(dump, SUMMARY_MODEL, numbers, "model: ");
	log_offer_number(dump, SUMMARY_STEPPING, numbers, "stepping: ");
	return true;
}

/* "amd_uncore: 4 amd_df counters detected" */
static bool read_amd_uncore(struct kernel_log *log)
{
	const char *count = strstr(log->line, "amd_uncore: ");
	AUTO_FREE char *name = log_word_before(log->line, log->marker);
	struct dump_pmu *pmu =
		count && startswith(name, "amd_") ? dump_add_pmu(log->dump, name) : NULL;

	if (pmu)
		pmu->counters = log_count(count + strlen("amd_uncore: "));
	return pmu != NULL;
}

static bool read_amd_ibs(struct kernel_log *log)
{
	return dump_add_pmu(log->dump, "ibs_fetch") && dump_add_pmu(log->dump, "ibs_op");
}

/* "Detected AMD IOMMU #0 (2 banks, 4 counters/bank)." */
static bool read_amd_iommu(struct kernel_log *log)
{
	AUTO_FREE char *name = xasprintf("amd_iommu_%d", log_count(log->rest));

	return dump_add_pmu(log->dump, name);
}

/* "RAPL PMU: hw unit of domain package 2^-14 Joules" */
static bool read_rapl(struct kernel_log *log)
{
	static const struct {
		const char *domain;
		const char *path;
	} events[] = {
		{ .domain = "domain pp0-core ", .path = "events/energy-cores" },
		{ .domain = "domain package ", .path = "events/energy-pkg" },
		{ .domain = "domain dram ", .path = "events/energy-ram" },
		{ .domain = "domain pp1-gpu ", .path = "events/energy-gpu" },
		{ .domain = "domain psys ", .path = "events/energy-psys" },
	};
	struct dump_pmu *pmu = dump_add_pmu(log->dump, "power");

	for (size_t i = 0; pmu && i < ARRAY_SIZE(events); i++)
		if (strstr(log->rest, events[i].domain))
			dump_list_name(log->dump, pmu, events[i].path, TREE_FILE);
	return pmu != NULL;
}

const struct log_message x86_messages[] = {
	{ .marker = "software events only", .read = read_no_pmu },
	{ .marker = "Performance Events:", .read = read_x86_driver },
	{ .marker = " PMU driver:", .read = read_hybrid_pmu },
	{ .marker = " counters detected", .read = read_amd_uncore },
	{ .marker = "AMD IBS detected", .read = read_amd_ibs },
	{ .marker = "Detected AMD IOMMU #", .read = read_amd_iommu },
	{ .marker = "RAPL PMU: ", .read = read_rapl },
	{ .marker = "smpboot: CPU0: ", .read = read_x86_identity },
	{ .marker = "... ", .read = read_x86_figure },
	{ 0 }
};
