/* Finds a PMU's driver by the "match" lines of the templates. */
#include <fnmatch.h>

#include "capture/emit/base_rules.h"
#include "capture/emit/pmu_family.h"

static bool fits(const char *pattern, const char *text)
{
	return text && fnmatch(pattern, text, 0) == 0;
}

static bool holds(struct lift *lift, const struct dump_pmu *pmu, char *condition)
{
	const char *path = strsep(&condition, "=");

	if (condition)
		return fits(condition, streq(path, "cpuid")
					       ? lift->cpuid
					       : dump_line(lift->dump, pmu->files, path));
	/* Where only a part of the PMU was seen, it may well have these. */
	return tree_find(pmu->files, path) || (!pmu->files->is_opaque && pmu_file_is_derived(path));
}

/* 0 if the line does not match. The rank weighs most, then more conditions, then the pattern. */
static size_t weigh(struct lift *lift, const struct dump_pmu *pmu, const struct driver_match *match)
{
	AUTO_FREE char *copy = xstrdup(match->text);
	char *rest = copy;
	const char *pattern = text_next(&rest, SPACES) ?: "";
	size_t weight = strlen(pattern);

	if (!fits(pattern, pmu->name))
		return 0;
	for (char *condition; (condition = text_next(&rest, SPACES));) {
		const int rank = name_number(condition, "rank=", 10);

		if (rank >= 0)
			weight += (size_t)rank << 24;
		else if (holds(lift, pmu, condition))
			weight += 1 << 16;
		else
			return 0;
	}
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

	return arena_printf(&lift->arena, "drivers/%.*s",
			    (int)(strlen(file) - (endswith(file, ".ini") ? strlen(".ini") : 0)),
			    file);
}

/*
 * A machine with one PMU, which has the fold's files and these keys; NULL if it does not load. A
 * rule may name a field that the files lack.
 */
static struct machine *try_keys(struct lift *lift, const struct fold *fold,
				const struct driver_match *match, const char *keys)
{
	AUTO_FREE char *text =
		xasprintf("[machine]\ninclude = %s\n[template keys]\n%s[pmu " PLAIN_PMU
			  "]\nlike = %s keys\n%s",
			  match ? include_name(lift, match) : "", keys,
			  match ? match->template_name : "", fold->files);
	struct machine *machine = NULL;
	struct error ignored;

	return lift_load(lift, text, &machine, &ignored) == 0 ? machine : NULL;
}

static const struct pmu_def *def_of(const struct machine *tried)
{
	return machine_find_pmu(tried, PLAIN_PMU)->def;
}

/* The base's rates; and its rules, unless the dump's own PMU has a known driver. */
static void take_base_keys(struct lift *lift, struct fold *fold, const struct driver_match *match,
			   const struct pmu_def *own)
{
	const struct dump_pmu *pmu = fold->members.at->pmu;
	AUTO_BUF struct buf keys = { 0 };

	if (!match || pmu->is_borrowed)
		put_base_keys(driver_keys, pmu->base, own, &keys);
	put_base_keys(rate_keys, pmu->base, own, &keys);

	AUTO_MACHINE struct machine *tried = try_keys(lift, fold, match, buf_text(&keys));

	if (tried)
		fold->base_keys = arena_strdup(&lift->arena, buf_text(&keys));
	else
		dump_note(lift->dump, "skipped the base's rules and rates: they don't fit %.80s",
			  pmu->name);
}

static void add_include(struct lift *lift, const char *name)
{
	VEC_EACH(known, &lift->includes)
		if (streq(*known, name))
			return;
	ARENA_PUSH(&lift->arena, &lift->includes, name);
}

void fold_choose_driver(struct lift *lift, struct fold *fold)
{
	const struct member *first = fold->members.at;
	const struct dump_pmu *pmu = first->pmu;
	const struct driver_match *match = first->is_builtin ? NULL : find_match(lift, pmu);
	AUTO_MACHINE struct machine *tried = match ? try_keys(lift, fold, match, "") : NULL;

	fold->base_keys = "";
	if (tried) {
		fold->driver = match->template_name;
		fold->is_core = def_of(tried)->driver.takes_generic;
		fold->has_cpumask = def_of(tried)->has_cpumask;
		fold->scope = def_of(tried)->scope;
		add_include(lift, include_name(lift, match));
	} else {
		if (match)
			dump_note(lift->dump,
				  "skipped the rules of %.80s: they don't fit the files of %.80s",
				  match->template_name, pmu->name);
		/* The first two are the ways in which perf knows a core PMU. */
		fold->is_core = !first->is_builtin &&
				(tree_child(pmu->files, "cpus") || first->type == PERF_TYPE_RAW ||
				 (pmu->base && pmu->base->driver.takes_generic));
		fold->has_cpumask = !fold->is_core && !first->is_builtin;
		fold->scope = LEVEL_SOCKET;
		match = NULL;
	}
	if (!pmu->base || first->is_builtin)
		return;
	tried = tried ?: try_keys(lift, fold, NULL, "");
	if (tried)
		take_base_keys(lift, fold, match, def_of(tried));
}
