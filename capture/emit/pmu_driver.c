#include "capture/emit/pmu_driver.h"

#include "capture/emit/ini.h"
#include "capture/emit/pmu_generic.h"

/* The base's rates; and its rules, unless the dump's own PMU has a known driver. */
static const char *find_base_keys(const struct pmu_family *family, struct dump *dump,
				  const struct drivers *drivers, const struct driver_match *match)
{
	const struct dump_pmu *pmu = family->members.at->pmu;
	AUTO_MACHINE struct machine *without = drivers_try(drivers, match, "", family->files);
	AUTO_BUF struct buf keys = { 0 };

	if (!without)
		return "";
	if (!match || pmu->is_from_base) {
		ini_put_differing_keys(&keys, driver_keys, pmu->base, drivers_tried_pmu(without));
		ini_put_differing_keys(&keys, formula_keys, pmu->base, drivers_tried_pmu(without));
	}
	ini_put_differing_keys(&keys, rate_keys, pmu->base, drivers_tried_pmu(without));

	AUTO_MACHINE struct machine *with =
		drivers_try(drivers, match, buf_text(&keys), family->files);

	if (!with) {
		dump_note(dump, "skipped the base's rules and rates: they don't fit %.80s",
			  pmu->name);
		return "";
	}
	return arena_strdup(&dump->tree->arena, buf_text(&keys));
}

static const char *find_counter_keys(const struct pmu_family *family, struct dump *dump,
				     const struct drivers *drivers,
				     const struct driver_match *match)
{
	const struct dump_pmu *pmu = family->members.at->pmu;
	AUTO_MACHINE struct machine *usual =
		drivers_try(drivers, match, family->base_keys, family->files);
	AUTO_BUF struct buf keys = { 0 };
	int general = pmu->counters;

	if (!usual)
		return "";
	if (!general)
		general = pmu->all_counters - drivers_tried_pmu(usual)->driver.fixed;
	buf_printf(&keys, "counters = %d\n", general);
	if (pmu->has_fixed_counters)
		buf_printf(&keys, "fixed = %d\n", pmu->fixed_counters);

	AUTO_FREE char *all = xasprintf("%s%s", keys.data, family->files);
	AUTO_MACHINE struct machine *tried = drivers_try(drivers, match, family->base_keys, all);

	/* In a profile, 0 counters are as many as are asked for. */
	if (!tried || general < 1) {
		dump_note(
			dump,
			"skipped the number of counters of %.80s: its driver's rules don't fit it",
			pmu->name);
		return "";
	}
	return arena_strdup(&dump->tree->arena, keys.data);
}

/* Says whether the template of @match loads with the family's files. */
static bool take_driver(struct pmu_family *family, const struct drivers *drivers,
			const struct driver_match *match, struct profile_text *text)
{
	AUTO_MACHINE struct machine *tried = drivers_try(drivers, match, "", family->files);
	AUTO_FREE char *include = drivers_include_of(match);

	if (!tried)
		return false;

	const struct pmu_def *def = drivers_tried_pmu(tried);

	family->driver = match->template_name;
	family->is_core = def->driver.takes_generic;
	family->has_cpumask = def->has_cpumask;
	family->scope = def->scope;
	profile_text_include(text, include);
	return true;
}

static void guess_driver(struct pmu_family *family)
{
	const struct family_member *first = family->members.at;
	const struct dump_pmu *pmu = first->pmu;

	/* perf knows a core PMU by its name, by its "cpus" or by its type. */
	family->is_core = is_core_pmu_name(pmu->name) || tree_child(pmu->files, "cpus") ||
			  first->type == PERF_TYPE_RAW ||
			  (pmu->base && pmu->base->driver.takes_generic);
	family->has_cpumask = !family->is_core;
}

void family_choose_driver(struct pmu_family *family, struct dump *dump,
			  const struct drivers *drivers, struct profile_text *text)
{
	const struct dump_pmu *pmu = family->members.at->pmu;

	family->base_keys = "";
	family->counter_keys = "";
	family->generic_keys = "";
	family->scope = LEVEL_SOCKET;
	if (family->members.at->is_builtin)
		return;

	const struct driver_match *match =
		pmu->template ? &pmu->template->match : drivers_match(drivers, dump, pmu);

	if (match && !take_driver(family, drivers, match, text)) {
		dump_note(dump, "skipped the rules of %.80s: they don't fit the files of %.80s",
			  match->template_name, pmu->name);
		match = NULL;
	}
	if (!match)
		guess_driver(family);
	if (pmu->base)
		family->base_keys = find_base_keys(family, dump, drivers, match);
	if (pmu->counters || pmu->all_counters)
		family->counter_keys = find_counter_keys(family, dump, drivers, match);
	family->generic_keys = family_find_generic_keys(family, dump, drivers, match);
	if (pmu->cannot_sample)
		family->counter_keys = arena_printf(&dump->tree->arena, "%ssampling = EOPNOTSUPP\n",
						    family->counter_keys);
}
