#include "emu/machine/cpuid_perfmon.h"

#include "base/text.h"
#include "emu/machine/cpuid_flags.h"

enum {
	USUAL_COUNTERS = 8,
	COUNTER_WIDTH = 48,
	/* From cycles to branch misses. The eighth, top-down slots, came with a fourth fixed
	 * counter. */
	ARCHITECTURAL_EVENTS = 7,
	ANY_THREAD_IS_DEPRECATED = 1 << 15,
	HAS_PERFMON_EXTENSION = 1 << 8, /* In subleaf 1 of LEAF_FEATURES. */

	USUAL_CRYSTAL_KHZ = 25000,
	BUS_MHZ = 100,

	IBS_SAMPLES_FETCHES_AND_OPS = 0x7,
};

/* intel_pt's caps/ shows these fields of LEAF_TRACE, in hex. */
static const struct {
	const char *path;
	uint32_t subleaf;
	enum cpuid_register which;
	unsigned int shift;
} trace_caps[] = {
	{ "caps/max_subleaf", 0, EAX, 0 },
	{ "caps/cr3_filtering", 0, EBX, 0 },
	{ "caps/psb_cyc", 0, EBX, 1 },
	{ "caps/ip_filtering", 0, EBX, 2 },
	{ "caps/mtc", 0, EBX, 3 },
	{ "caps/ptwrite", 0, EBX, 4 },
	{ "caps/power_event_trace", 0, EBX, 5 },
	{ "caps/event_trace", 0, EBX, 7 },
	{ "caps/tnt_disable", 0, EBX, 8 },
	{ "caps/topa_output", 0, ECX, 0 },
	{ "caps/topa_multiple_entries", 0, ECX, 1 },
	{ "caps/single_range_output", 0, ECX, 2 },
	{ "caps/output_subsys", 0, ECX, 3 },
	{ "caps/payloads_lip", 0, ECX, 31 },
	{ "caps/num_address_ranges", 1, EAX, 0 },
	{ "caps/mtc_periods", 1, EAX, 16 },
	{ "caps/cycle_thresholds", 1, EBX, 0 },
	{ "caps/psb_periods", 1, EBX, 16 },
};

/* 0 if there is no such PMU or file. */
static uint32_t number_in_file(const struct machine *machine, const struct pmu *pmu,
			       const char *path, int base)
{
	if (!pmu)
		return 0;

	AUTO_FREE char *line = pmu_file_line(&machine->topology, pmu, path);
	uint64_t value;

	return line && parse_digits(line, base, &value) ? (uint32_t)value : 0;
}

static void find_core_pmus(const struct machine *machine, struct cpuid_model *model,
			   struct arena *arena)
{
	const struct topology *topology = &machine->topology;

	model->core_pmus =
		arena_alloc(arena, (size_t)topology->cpu_limit, sizeof(const struct pmu *));
	VEC_EACH(pmu, &machine->pmus) {
		struct cpuset cpus;

		if (!pmu->def->driver.takes_generic)
			continue;
		if (!pmu_cpus(topology, pmu, &topology->present, &cpus))
			cpus = topology->present;
		CPUSET_EACH(cpu, &cpus)
			if (cpu < topology->cpu_limit && !model->core_pmus[cpu])
				model->core_pmus[cpu] = pmu;
	}
}

static uint32_t general_mask(const struct driver *driver)
{
	/* A PMU with no limit must not look like one with no counters. */
	if (driver->counters == 0)
		return (1U << USUAL_COUNTERS) - 1;
	return (uint32_t)(driver_counters(driver) & (BIT(MAX_GENERAL_COUNTERS) - 1));
}

static uint32_t fixed_mask(const struct driver *driver)
{
	return (uint32_t)(driver_counters(driver) >> MAX_GENERAL_COUNTERS);
}

/* No file shows the version, so this takes that of the CPUs which have the same leaves. */
static uint32_t perfmon_version(uint32_t max_leaf, uint32_t fixed)
{
	if (fixed == 0)
		return 1;
	if (max_leaf >= 0x1b)
		return 5;
	if (max_leaf >= LEAF_FREQUENCY)
		return 4;
	if (max_leaf >= LEAF_TOPOLOGY)
		return 3;
	return 2;
}

/* On a hybrid CPU, this leaf gives the counters that all types of core have. */
static struct cpuid_registers intel_perfmon(const struct machine *machine, uint32_t max_leaf)
{
	uint32_t general_counters = UINT32_MAX;
	uint32_t fixed_counters = UINT16_MAX;

	if (!machine_first_core_pmu(machine))
		return (struct cpuid_registers){ 0 };
	VEC_EACH(def, &machine->defs) {
		if ((*def)->driver.takes_generic) {
			general_counters &= general_mask(&(*def)->driver);
			fixed_counters &= fixed_mask(&(*def)->driver);
		}
	}

	const uint32_t general = (uint32_t)__builtin_popcount(general_counters);
	const uint32_t fixed = (uint32_t)__builtin_ctz(~fixed_counters);
	const uint32_t version = perfmon_version(max_leaf, fixed);
	const uint32_t events = ARCHITECTURAL_EVENTS + (fixed > 3);
	struct cpuid_registers leaf = {
		.eax = version | general << 8 | COUNTER_WIDTH << 16 | events << 24,
	};

	if (version >= 2)
		leaf.edx = fixed | COUNTER_WIDTH << 5;
	if (version >= 5) {
		leaf.ecx = fixed_counters;
		leaf.edx |= ANY_THREAD_IS_DEPRECATED;
	}
	return leaf;
}

static void add_trace(const struct machine *machine, struct cpuid_leaves *leaves,
		      struct arena *arena)
{
	const struct pmu *trace = machine_find_pmu(machine, "intel_pt");

	for (size_t i = 0; trace && i < ARRAY_SIZE(trace_caps); i++) {
		const uint32_t value = number_in_file(machine, trace, trace_caps[i].path, 16);
		const enum cpuid_register which = trace_caps[i].which;
		struct cpuid_registers *leaf =
			cpuid_leaves_open(leaves, LEAF_TRACE, trace_caps[i].subleaf, arena);

		cpuid_set(leaf, which, cpuid_get(leaf, which) | value << trace_caps[i].shift);
	}
}

/* The rate at which msr/tsc/ counts, which tools divide by this frequency. */
static uint32_t tsc_khz(const struct machine *machine)
{
	const struct pmu *pmu = machine_find_pmu(machine, "msr");

	if (!pmu && machine->pmus.n)
		pmu = &machine->pmus.at[0];
	if (!pmu)
		return 0;
	return (uint32_t)(pmu->def->model.workloads[0].base_ghz * 1e6 + 0.5);
}

static uint32_t greatest_common_divisor(uint32_t a, uint32_t b)
{
	while (b) {
		const uint32_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/* The TSC's frequency is ecx * ebx / eax, and intel_pt shows that ratio. */
static struct cpuid_registers tsc_leaf(const struct machine *machine, uint32_t khz)
{
	const struct pmu *trace = machine_find_pmu(machine, "intel_pt");
	AUTO_FREE char *ratio = NULL;
	uint64_t numerator = 0;
	uint64_t denominator = 0;

	if (trace)
		ratio = pmu_file_line(&machine->topology, trace, "tsc_art_ratio");

	char *rest = ratio;

	if (ratio && parse_u64(strsep(&rest, ":"), &numerator) && rest &&
	    parse_u64(rest, &denominator) && numerator > 0 && denominator > 0 &&
	    MAX(numerator, denominator) <= UINT16_MAX) {
		const uint64_t scaled_hz = (uint64_t)khz * 1000 * denominator;

		if (scaled_hz % numerator == 0 && scaled_hz / numerator <= UINT32_MAX)
			return (struct cpuid_registers){ .eax = (uint32_t)denominator,
							 .ebx = (uint32_t)numerator,
							 .ecx = (uint32_t)(scaled_hz / numerator) };
	}

	const uint32_t divisor = greatest_common_divisor(khz, USUAL_CRYSTAL_KHZ);

	return (struct cpuid_registers){ .eax = USUAL_CRYSTAL_KHZ / divisor,
					 .ebx = khz / divisor,
					 .ecx = USUAL_CRYSTAL_KHZ * 1000 };
}

static void add_intel_leaves(const struct machine *machine, struct cpuid_model *model,
			     struct arena *arena)
{
	struct cpuid_leaves *leaves = &model->common;
	const uint32_t khz = tsc_khz(machine);

	*cpuid_leaves_open(leaves, LEAF_PERFMON, 0, arena) =
		intel_perfmon(machine, model->max_leaf);
	add_trace(machine, leaves, arena);
	*cpuid_leaves_open(leaves, LEAF_TSC, 0, arena) = tsc_leaf(machine, khz);
	*cpuid_leaves_open(leaves, LEAF_FREQUENCY, 0, arena) =
		(struct cpuid_registers){ .eax = (khz + 500) / 1000, .ecx = BUS_MHZ };
	if (model->max_leaf >= LEAF_PERFMON_EXTENSION && machine_first_core_pmu(machine))
		cpuid_leaves_open(leaves, LEAF_FEATURES, 1, arena)->eax |= HAS_PERFMON_EXTENSION;
}

static uint32_t counters_of(const struct pmu *pmu)
{
	return pmu ? (uint32_t)pmu->def->driver.counters : 0;
}

static void add_amd_leaves(const struct machine *machine, struct cpuid_leaves *leaves,
			   struct arena *arena)
{
	const struct pmu *core = machine_first_core_pmu(machine);
	const struct pmu *umc = machine_find_pmu(machine, "amd_umc_0");

	if (cpuid_flags_has(leaves, "ibs"))
		cpuid_leaves_open(leaves, LEAF_IBS, 0, arena)->eax = IBS_SAMPLES_FETCHES_AND_OPS;
	if (!cpuid_flags_has(leaves, "perfmon_v2"))
		return;

	const uint32_t branches = number_in_file(machine, core, "caps/branches", 10);
	const uint32_t fabric_counters = counters_of(machine_find_pmu(machine, "amd_df"));
	struct cpuid_registers *leaf = cpuid_leaves_open(leaves, LEAF_AMD_PERFMON, 0, arena);

	leaf->ebx =
		MIN(counters_of(core), 0xfU) | MIN(branches, 0x3fU) << 4 | fabric_counters << 10;
	if (!umc)
		return;

	const size_t sockets = (size_t)machine->topology.levels[LEVEL_SOCKET].count;
	const uint32_t controllers = (uint32_t)MIN(umc->def->instances / sockets, 32);

	leaf->ebx |= MIN(controllers * counters_of(umc), UINT8_MAX) << 16;
	leaf->ecx = (uint32_t)(BIT(controllers) - 1);
}

void cpuid_perfmon_build(const struct machine *machine, struct cpuid_model *model,
			 struct arena *arena)
{
	find_core_pmus(machine, model, arena);
	if (model->is_like_amd)
		add_amd_leaves(machine, &model->common, arena);
	else
		add_intel_leaves(machine, model, arena);
}

/* Linux names a hybrid CPU's PMUs after their types of core. */
static uint32_t core_type(const struct pmu *pmu)
{
	if (streq(pmu->name, "cpu_core"))
		return CORE_TYPE_CORE;
	if (streq(pmu->name, "cpu_atom") || streq(pmu->name, "cpu_lowpower"))
		return CORE_TYPE_ATOM;
	return 0;
}

static void add_perfmon_extension(const struct driver *driver, uint32_t subleaf,
				  struct cpuid_registers *answer)
{
	enum {
		LIST = 0,
		COUNTERS = 1,
		EVENTS = 3,
	};

	if (subleaf == LIST) {
		answer->eax = 1 << LIST | 1 << COUNTERS | 1 << EVENTS;
	} else if (subleaf == COUNTERS) {
		answer->eax = general_mask(driver);
		answer->ebx = fixed_mask(driver);
	} else if (subleaf == EVENTS) {
		answer->eax = (1U << ARCHITECTURAL_EVENTS) - 1;
	}
}

/* 0 if the CPU has no cpufreq. */
static uint32_t highest_mhz(const struct topology *topology, int cpu)
{
	const char *khz = "";

	VEC_EACH(class, &topology->classes) {
		const struct file *file = files_find(&class->files, "cpufreq/cpuinfo_max_freq");

		if (!file || !cpuset_has(&class->cpus, cpu))
			continue;
		if (file->kind == FILE_BYTES)
			khz = file->data;
		else if (file->kind == FILE_LIST && file->words->n)
			khz = file->words->at[(size_t) class->turn[cpu] % file->words->n];
	}
	return (uint32_t)MIN(strtoul(khz, NULL, 10) / 1000, UINT16_MAX);
}

void cpuid_add_perfmon(const struct machine *machine, int cpu, uint32_t leaf, uint32_t subleaf,
		       struct cpuid_registers *answer)
{
	const struct pmu *core = machine->cpuid_model->core_pmus[cpu];

	if (machine->cpuid_model->is_like_amd)
		return;
	if (leaf == LEAF_FREQUENCY)
		answer->ebx = MAX(highest_mhz(&machine->topology, cpu), answer->eax);
	else if (leaf == LEAF_CORE_TYPE && core)
		answer->eax = core_type(core) << 24;
	else if (leaf == LEAF_PERFMON_EXTENSION && core)
		add_perfmon_extension(&core->def->driver, subleaf, answer);
}
