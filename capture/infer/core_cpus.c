#include "capture/infer/core_cpus.h"

#include "capture/cpu_ids.h"
#include "capture/cpu_tree.h"
#include "capture/infer/core_pmus.h"
#include "capture/infer/cpu_kinds.h"
#include "capture/infer/cpu_lists.h"
#include "capture/infer/stanzas.h"

enum {
	CPUS_OF_AN_UNSHOWN_PMU = 4
};

DEFINE_VEC(core_pmus, struct dump_pmu *);

static void put_cpus(struct dump *dump, struct dump_pmu *pmu, const struct cpuset *cpus,
		     struct strings *done)
{
	AUTO_BUF struct buf list = { 0 };

	cpuset_print_list(cpus, &list);
	dump_put_line(dump, pmu->files, "cpus", buf_text(&list));
	VEC_PUSH(done, pmu->name);
}

/* These have the lowest CPUs, though their names sort last. */
static bool comes_first(const struct dump_pmu *pmu)
{
	return fits_any("cpu_core apple_icestorm_pmu apple_blizzard_pmu", pmu->name);
}

/* Arm's other PMUs are mostly named in the order of their CPUs. */
static int compare_core_pmus(const void *a, const void *b)
{
	const struct dump_pmu *x = *(struct dump_pmu *const *)a;
	const struct dump_pmu *y = *(struct dump_pmu *const *)b;

	if (comes_first(x) != comes_first(y))
		return comes_first(x) ? -1 : 1;
	return text_compare_naturally(&x->name, &y->name);
}

/* A PMU that is named after a core, as "armv8_cortex_a76" is, takes the CPUs that have it. */
static int find_named_part(const struct dump_pmu *pmu)
{
	AUTO_FREE char *name = xstrdup(strchrnul(pmu->name, '_'));

	for (char *at = name; (at = strchr(at, '_'));)
		*at = '-';
	return *name ? (int)(arm_midr_of(name + 1) >> 4 & 0xfff) : 0;
}

static const struct cpuset *find_kind_of(const struct dump *dump, const struct dump_pmu *pmu,
					 const struct cpu_kinds *kinds)
{
	AUTO_VEC struct cpu_stanzas stanzas = stanzas_parse(dump);
	const int part = find_named_part(pmu);

	VEC_EACH(stanza, &stanzas)
		VEC_EACH(kind, kinds)
			if (part && stanza->part == part && cpuset_has(kind, stanza->cpu))
				return kind;
	return NULL;
}

/* Gives each of @unshown, in turn, a share of the CPUs in @rest. */
static void share_cpus(struct dump *dump, const struct core_pmus *unshown, struct cpuset *rest,
		       struct strings *done)
{
	AUTO_VEC struct cpu_kinds kinds = find_cpu_kinds(dump);

	for (size_t i = 0; i < unshown->n && cpuset_count(rest); i++) {
		const struct cpuset *kind = find_kind_of(dump, unshown->at[i], &kinds);
		const size_t left = unshown->n - i;
		struct cpuset cpus = *rest;

		VEC_EACH(each, &kinds)
			if (!kind && cpuset_has(each, cpuset_next(rest, 0)))
				kind = each;
		if (left > 1 && kind)
			cpuset_intersect(&cpus, kind);
		/* Where the kinds don't tell them apart, the PMUs get equal shares. */
		if (left > 1 && (cpuset_equal(&cpus, rest) || !cpuset_count(&cpus))) {
			const int share = MAX(cpuset_count(rest) / (int)left, 1);

			cpus = *rest;
			for (int count = cpuset_count(&cpus); count > share; count--)
				cpuset_remove(&cpus, cpuset_last(&cpus));
		}
		cpuset_subtract(rest, &cpus);
		put_cpus(dump, unshown->at[i], &cpus, done);
	}
}

void infer_core_cpus(struct dump *dump)
{
	AUTO_VEC struct core_pmus unshown = { 0 };
	AUTO_VEC struct strings done = { 0 };
	struct cpuset taken = { 0 };
	struct cpuset cpus;
	struct cpuset rest;

	VEC_EACH(pmu, &dump->pmus) {
		if (dump_list((*pmu)->files, "cpus", &cpus))
			cpuset_unite(&taken, &cpus);
		else if (is_core_pmu(*pmu) && !fits_any("cpu cpum_cf", (*pmu)->name) &&
			 !tree_child((*pmu)->files, "cpus") && !dump_pmu_lacks(dump, *pmu, "cpus"))
			VEC_PUSH(&unshown, *pmu);
	}
	if (!dump_present_cpus(dump, &rest)) {
		/* CPUs below those that are taken are enough, if there are any. */
		const int below = cpuset_last(&taken) + 1 - cpuset_count(&taken);
		const int more =
			below >= (int)unshown.n ? 0 : (int)unshown.n * CPUS_OF_AN_UNSHOWN_PMU;

		rest = cpus_up_to(MAX(cpuset_last(&taken) + 1 + more, dump_last_pmu_cpu(dump) + 1));
	}
	cpuset_subtract(&rest, &taken);
	VEC_SORT(&unshown, compare_core_pmus);
	share_cpus(dump, &unshown, &rest, &done);
	dump_note_names(dump, "guessed: the CPUs of", &done);
}
