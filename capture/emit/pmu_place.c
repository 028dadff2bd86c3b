#include "capture/emit/pmu_place.h"

#include "capture/emit/ini.h"

/* The keys that are being tried, as the definition that they would give. */
struct place_trial {
	const struct topology *topology;
	const struct pmu_family *family;
	struct pmu_def def;
	size_t each; /* Instances on a unit. */
};

static struct pmu instance(const struct place_trial *trial, size_t turn)
{
	return (struct pmu){ .def = &trial->def,
			     .number = trial->family->members.at[turn].number,
			     .index = (int)(turn % trial->each),
			     .unit = (int)(turn / trial->each),
			     .turn = turn };
}

static bool gives_masks(const struct place_trial *trial)
{
	struct cpuset dumped;
	struct cpuset made;

	for (size_t turn = 0; turn < trial->family->members.n; turn++) {
		const struct pmu pmu = instance(trial, turn);

		if (!dump_list(trial->family->members.at[turn].pmu->files, "cpumask", &dumped))
			return false;
		pmu_cpumask(trial->topology, &pmu, &trial->topology->online, &made);
		if (!cpuset_equal(&dumped, &made))
			return false;
	}
	return true;
}

static bool find_scope(struct place_trial *trial)
{
	const enum level per = trial->def.per;
	const enum level likeliest = per == LEVEL_MACHINE ? trial->family->scope : per;
	const enum level scopes[] = { likeliest,   LEVEL_SOCKET,  LEVEL_MACHINE,
				      LEVEL_CORE,  LEVEL_DIE,     LEVEL_NODE,
				      LEVEL_CACHE, LEVEL_CLUSTER, LEVEL_THREAD };

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		trial->def.scope = scopes[i];
		if (gives_masks(trial))
			return true;
	}
	return false;
}

/* Whether @text, with its placeholders, gives the next @rests of every member's path. */
static bool advance(const struct place_trial *trial, const char *text, const char **rests)
{
	const size_t count = trial->family->members.n;
	AUTO_FREE const char **next = xcalloc(count, sizeof(*next));

	for (size_t turn = 0; turn < count; turn++) {
		const struct pmu pmu = instance(trial, turn);
		const struct pmu_place place = { .topology = trial->topology, .pmu = &pmu };
		const struct placeholders placeholders = pmu_placeholders(&place);
		AUTO_BUF struct buf piece = { 0 };
		struct error ignored;

		placeholders_expand(&placeholders, text, &piece, &ignored);
		next[turn] = startswith(rests[turn], buf_text(&piece));
		if (!next[turn])
			return false;
	}
	memcpy(rests, next, count * sizeof(*next));
	return true;
}

/* Takes the paths a character at a time, and a placeholder where they part. */
static bool find_path(const struct place_trial *trial, struct buf *pattern)
{
	const size_t count = trial->family->members.n;
	AUTO_FREE const char **rests = xcalloc(count, sizeof(*rests));

	for (size_t turn = 0; turn < count; turn++)
		rests[turn] = dump_pmu_path(trial->family->members.at[turn].pmu);
	while (*rests[0]) {
		const char letter[] = { *rests[0], '\0' };
		const char *const pieces[] = { count > 1 ? "{n}" : letter, letter, "{i}", "{node}",
					       "{socket}" };
		const char *piece = NULL;

		for (size_t i = 0; !piece && i < ARRAY_SIZE(pieces); i++)
			if (advance(trial, pieces[i], rests))
				piece = pieces[i];
		if (!piece)
			return false;
		buf_puts(pattern, piece);
	}
	for (size_t turn = 0; turn < count; turn++)
		if (*rests[turn])
			return false;
	return true;
}

static bool put_path(const struct place_trial *trial, struct buf *out)
{
	AUTO_BUF struct buf pattern = { 0 };
	bool is_usual = true;

	VEC_EACH(member, &trial->family->members)
		is_usual &= streq(dump_pmu_path(member->pmu), member->pmu->name);
	if (is_usual)
		return true;
	if (!find_path(trial, &pattern))
		return false;
	buf_printf(out, "path = %s\n", pattern.data);
	return true;
}

static void put_scope(const struct place_trial *trial, struct buf *out)
{
	const struct pmu_family *family = trial->family;

	/* A driver with a scope of its own, and no cpumask, has said "cpumask = none". */
	if (!family->has_cpumask && family->scope != LEVEL_SOCKET)
		buf_puts(out, "cpumask =\n");
	if (!family->has_cpumask || trial->def.scope != family->scope ||
	    trial->def.per != LEVEL_MACHINE)
		buf_printf(out, "scope = %s\n", level_names[trial->def.scope]);
}

static bool try_unit(struct place_trial *trial, enum level per, bool needs_scope, struct buf *out)
{
	const size_t units = (size_t)trial->topology->levels[per].count;
	const size_t count = trial->family->members.n;
	AUTO_BUF struct buf keys = { 0 };

	if (count % units || (per != LEVEL_MACHINE && units == 1))
		return false;
	trial->def.per = per;
	trial->each = count / units;
	if (per != LEVEL_MACHINE)
		buf_printf(&keys, "per = %s\n", level_names[per]);
	if (trial->each > 1)
		buf_printf(&keys, "instances = %zu\n", trial->each);
	if ((needs_scope && !find_scope(trial)) || !put_path(trial, &keys))
		return false;
	if (needs_scope)
		put_scope(trial, &keys);
	buf_puts(out, buf_text(&keys));
	return true;
}

static bool try_units(struct place_trial *trial, bool needs_scope, struct buf *out)
{
	static const enum level units[] = { LEVEL_MACHINE, LEVEL_SOCKET, LEVEL_NODE, LEVEL_DIE,
					    LEVEL_CLUSTER };

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (try_unit(trial, units[i], needs_scope, out))
			return true;
	return false;
}

static void put_missing_cpumask(const struct pmu_family *family, const struct dump *dump,
				struct buf *out)
{
	const struct dump_pmu *pmu = family->members.at->pmu;

	if (!family->has_cpumask)
		return;
	if (dump_pmu_lacks(dump, pmu, "cpumask") || (pmu->base && !pmu->base->has_cpumask))
		buf_puts(out, "cpumask = none\n");
	else if (pmu->base && pmu->base->scope != family->scope)
		buf_printf(out, "scope = %s\n", level_names[pmu->base->scope]);
}

bool family_put_place(const struct pmu_family *family, const struct dump *dump,
		      const struct topology *topology, struct buf *out)
{
	struct place_trial trial = { .topology = topology,
				     .family = family,
				     .def.has_cpumask = true };
	const struct tree_node *files = family->members.at->pmu->files;
	const struct tree_node *cpumask = tree_child(files, "cpumask");
	struct cpuset cpus;

	if (cpumask && try_units(&trial, true, out))
		return true;
	VEC_EACH(member, &family->members)
		if (cpumask &&
		    !dump_node_equals(cpumask, tree_child(member->pmu->files, "cpumask")))
			return false;
	if (!try_units(&trial, false, out))
		return false;
	if (!cpumask)
		put_missing_cpumask(family, dump, out);
	else if (dump_list(files, "cpumask", &cpus) && cpuset_count(&cpus))
		ini_put_cpus(out, "cpumask", &cpus);
	else
		ini_put_node(out, "./", "cpumask", cpumask, USUAL_MODE);
	return true;
}
