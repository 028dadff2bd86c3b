#include "capture/infer/base_fit.h"

#include "capture/infer/architecture.h"
#include "capture/infer/core_pmus.h"
#include "capture/infer/cpu_lists.h"
#include "capture/infer/cpuid.h"

/* Under ACPI, the name of an Arm core PMU says nothing of its core. */
static bool has_generic_name(const struct dump_pmu *pmu)
{
	return startswith(pmu->name, "armv8_pmuv3");
}

static bool core_pmu_contradicts(struct dump *dump, const struct dump *base,
				 const struct dump_pmu *pmu)
{
	const struct dump_pmu *namesake = dump_find_pmu(base, pmu->name);

	if (!namesake)
		return is_core_pmu_name(pmu->name) && !has_generic_name(pmu) &&
		       dump_has_core_pmu(base);

	const char *own = dump_line(dump, pmu->files, "caps/pmu_name");
	const char *other = dump_line(dump, namesake->files, "caps/pmu_name");

	return own && other && !streq(own, other);
}

/* Whether the parts of its id that the dump has are not those of the base's CPU. */
static bool cpu_contradicts(struct dump *dump, struct dump *base)
{
	static const char *const keys[] = { "cpu family", "model", "CPU part" };
	const char *cpuid = dump->cpuid;

	/* What dmesg calls a POWER CPU is its model. */
	if (!cpuid && dump_architecture(dump) == ARCH_POWER)
		cpuid = dump->likely_cpuid;
	if (cpuid && base->cpuid)
		return !cpuid_is_same_model(cpuid, base->cpuid);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *own = dump_cpuinfo_value(dump, keys[i]);
		const char *other = dump_cpuinfo_value(base, keys[i]);

		if (own && other && !streq(own, other))
			return true;
	}
	return false;
}

enum base_fit base_find_fit(struct dump *dump, struct dump *base)
{
	const enum architecture own = dump_architecture(dump);
	const enum architecture other = dump_architecture(base);
	const char *own_vendor = dump_x86_vendor(dump);
	const char *other_vendor = dump_x86_vendor(base);

	if ((own != ARCH_UNKNOWN && other != ARCH_UNKNOWN && own != other) ||
	    (own_vendor && other_vendor && !streq(own_vendor, other_vendor)))
		return BASE_IS_OTHER_VENDOR;
	if (cpu_contradicts(dump, base))
		return BASE_IS_OTHER_MODEL;
	VEC_EACH(pmu, &dump->pmus)
		if (is_core_pmu(*pmu) && core_pmu_contradicts(dump, base, *pmu))
			return BASE_IS_OTHER_MODEL;
	return BASE_AGREES;
}

/* The base's core PMU on the first of @pmu's CPUs; failing that, the one in the same place. */
static const struct dump_pmu *
find_core_counterpart(const struct dump *dump, const struct dump *base, const struct dump_pmu *pmu)
{
	const struct dump_pmu *in_same_place = NULL;
	struct cpuset own;
	struct cpuset other;
	int place = 0;

	dump_list(pmu->files, "cpus", &own);
	VEC_EACH(each, &dump->pmus)
		if (is_core_pmu(*each) && text_compare_naturally(&(*each)->name, &pmu->name) < 0)
			place++;
	VEC_EACH(each, &base->pmus) {
		if (!is_core_pmu(*each))
			continue;
		if (dump_list((*each)->files, "cpus", &other) &&
		    cpuset_has(&other, cpuset_next(&own, 0)))
			return *each;
		if (place-- >= 0)
			in_same_place = *each;
	}
	return in_same_place;
}

const struct dump_pmu *base_find_counterpart(const struct dump *dump, const struct dump *base,
					     const struct dump_pmu *pmu)
{
	const struct dump_pmu *namesake = dump_find_pmu(base, pmu->name);
	size_t stem = strlen(pmu->name);

	if (namesake)
		return namesake;
	if (has_generic_name(pmu))
		return find_core_counterpart(dump, base, pmu);

	/* "uncore_imc_7" may take after "uncore_imc_0", if the base has fewer. */
	while (stem && strchr(DIGITS, pmu->name[stem - 1]))
		stem--;

	AUTO_FREE char *first = xasprintf("%.*s0", (int)stem, pmu->name);

	return pmu->name[stem] ? dump_find_pmu(base, first) : NULL;
}

bool base_topology_fits(const struct dump *dump, const struct dump *base)
{
	struct cpuset present;
	struct cpuset own;
	struct cpuset other;

	dump_present_cpus(base, &present);
	if (dump_last_pmu_cpu(dump) > cpuset_last(&present))
		return false;
	VEC_EACH(pmu, &dump->pmus) {
		if (!dump_list((*pmu)->files, "cpus", &own))
			continue;

		const struct dump_pmu *counterpart = base_find_counterpart(dump, base, *pmu);

		if (!counterpart || !dump_list(counterpart->files, "cpus", &other))
			other = present;
		if (!cpuset_equal(&own, &other))
			return false;
	}
	return true;
}
