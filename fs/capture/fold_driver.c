/* Finds a PMU's driver by the "match" lines of the templates. */
#include <fnmatch.h>

#include "fs/capture/fold.h"

static bool fits(const char *pattern, const char *text)
{
	return text && fnmatch(pattern, text, 0) == 0;
}

static bool holds(struct lift *lift, const struct dump_pmu *pmu, char *condition)
{
	const char *path = strsep(&condition, "=");

	if (condition)
		return fits(condition, text_is(path, "cpuid")
					       ? lift->cpuid
					       : dump_line(lift->dump, pmu->files, path));
	/* Where only a part of the PMU was seen, it may well have these. */
	return tree_find(pmu->files, path) || (!pmu->files->is_opaque && pmu_file_is_derived(path));
}

/* 0 if the line does not match. More conditions weigh most, and then a longer pattern. */
static size_t weigh(struct lift *lift, const struct dump_pmu *pmu, const struct driver_match *match)
{
	AUTO_FREE char *copy = xstrdup(match->text);
	char *rest = copy;
	const char *pattern = text_next(&rest, SPACES) ?: "";
	size_t weight = strlen(pattern);

	if (!fits(pattern, pmu->name))
		return 0;
	for (char *condition; (condition = text_next(&rest, SPACES)); weight += 1 << 16)
		if (!holds(lift, pmu, condition))
			return 0;
	return weight;
}

static const struct driver_match *find_match(struct lift *lift, const struct dump_pmu *pmu)
{
	const struct driver_match *best = NULL;
	size_t most = 0;

	VEC_EACH(match, &lift->shape->matches) {
		const size_t weight = weigh(lift, pmu, match);

		if (weight > most) {
			most = weight;
			best = match;
		}
	}
	return best;
}

static const char *include_name(struct lift *lift, const struct driver_match *match)
{
	const char *file = basename(match->where.file);

	return arena_printf(
		&lift->arena, "drivers/%.*s",
		(int)(strlen(file) - (text_ends_with(file, ".ini") ? strlen(".ini") : 0)), file);
}

/* A rule may name a field that this PMU lacks, so the two are tried together. */
static bool try_driver(struct lift *lift, struct fold *fold, const struct driver_match *match)
{
	const char *include = include_name(lift, match);
	AUTO_FREE char *text =
		xasprintf("[machine]\ninclude = %s\n[pmu " PLAIN_PMU "]\nlike = %s\n%s", include,
			  match->template_name, fold->files);
	AUTO_MACHINE struct machine *machine = NULL;
	struct error ignored;

	if (lift_load(lift, text, &machine, &ignored) < 0 || !machine_find_pmu(machine, PLAIN_PMU))
		return false;

	const struct pmu_def *def = machine_find_pmu(machine, PLAIN_PMU)->def;

	fold->driver = match->template_name;
	fold->is_core = def->driver.takes_generic;
	fold->has_cpumask = def->has_cpumask;
	fold->scope = def->scope;
	VEC_EACH(known, &lift->includes)
		if (text_is(*known, include))
			return true;
	ARENA_PUSH(&lift->arena, &lift->includes, include);
	return true;
}

void fold_choose_driver(struct lift *lift, struct fold *fold)
{
	const struct member *first = fold->members.at;
	const struct dump_pmu *pmu = first->pmu;
	const struct driver_match *match = first->is_builtin ? NULL : find_match(lift, pmu);

	if (match && try_driver(lift, fold, match))
		return;
	if (match)
		dump_note(lift->dump,
			  "skipped the rules of %.80s: they don't fit the files of %.80s",
			  match->template_name, pmu->name);
	/* These are the two ways in which perf knows a core PMU. */
	fold->is_core = !first->is_builtin &&
			(tree_child(pmu->files, "cpus") || first->type == PERF_TYPE_RAW ||
			 (pmu->base && pmu->base->driver.takes_generic));
	fold->has_cpumask = !fold->is_core && !first->is_builtin;
	fold->scope = LEVEL_SOCKET;
}
