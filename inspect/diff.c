#include "inspect/diff.h"

#include "base/text.h"

/* The PMUs that have one definition in the old machine, and one in the new. Either may be NULL. */
struct pairing {
	const struct pmu_def *defs[2];
	struct strings names;
};

struct differ {
	const struct machine *machines[2];
	struct arena *arena;
	struct changes *out;
	VEC(struct pairing *) pairings;
	struct map by_defs;
};

static int compare_properties(const void *a, const void *b)
{
	const struct property *left = a;
	const struct property *right = b;

	return ((int)left->kind - (int)right->kind)
		       ?: strverscmp(left->name, right->name) ?: strcmp(left->id, right->id);
}

static void add_change(const struct property *old, const struct property *new, struct arena *arena,
		       struct changes *out)
{
	const struct property *either = old ? old : new;
	struct change change = { either->kind, NULL, either->name, old ? old->value : NULL,
				 new ? new->value : NULL };

	if (old && new ? streq(old->meaning, new->meaning) : either->is_derived)
		return;
	/* An event whose terms are as they were, but whose fields moved. */
	if (old && new && either->kind == PROPERTY_EVENT && streq(old->value, new->value)) {
		change.before = old->meaning;
		change.after = new->meaning;
	}
	ARENA_PUSH(arena, out, change);
}

/* The changes point into the properties. */
static void diff_properties(struct properties *old, struct properties *new, struct arena *arena,
			    struct changes *out)
{
	VEC_SORT(old, compare_properties);
	VEC_SORT(new, compare_properties);
	for (size_t i = 0, j = 0; i < old->n || j < new->n;) {
		const int order = i == old->n   ? 1
				  : j == new->n ? -1
						: compare_properties(&old->at[i], &new->at[j]);

		add_change(order <= 0 ? &old->at[i] : NULL, order >= 0 ? &new->at[j] : NULL, arena,
			   out);
		i += order <= 0;
		j += order >= 0;
	}
}

static void pair_up(struct differ *d, const struct pmu *old, const struct pmu *new,
		    const char *name)
{
	const struct pairing key = { .defs = { old ? old->def : NULL, new ? new->def : NULL } };
	struct pairing *pairing = map_get_bytes(&d->by_defs, key.defs, sizeof(key.defs));

	if (!pairing) {
		pairing = arena_alloc(d->arena, 1, sizeof(*pairing));
		*pairing = key;
		map_put_bytes(&d->by_defs, pairing->defs, sizeof(pairing->defs), pairing);
		ARENA_PUSH(d->arena, &d->pairings, pairing);
	}
	ARENA_PUSH(d->arena, &pairing->names, name);
}

static const char *keep(struct differ *d, const char *text)
{
	return text ? arena_strdup(d->arena, text) : NULL;
}

/* Copies the change out of the arena of its properties. */
static void keep_change(struct differ *d, const struct change *change, const struct strings *pmus)
{
	ARENA_PUSH(d->arena, d->out,
		   (struct change){ change->kind, pmus, keep(d, change->name),
				    keep(d, change->before), keep(d, change->after) });
}

static void diff_defs(struct differ *d, const struct pairing *pairing)
{
	AUTO_ARENA struct arena scratch = { 0 };
	struct properties properties[2] = { { .arena = &scratch }, { .arena = &scratch } };
	struct changes changes = { 0 };

	for (int side = 0; side < 2; side++)
		properties_of_def(pairing->defs[side], &properties[side]);
	diff_properties(&properties[0], &properties[1], &scratch, &changes);
	VEC_EACH(change, &changes)
		keep_change(d, change, &pairing->names);
}

/* @shared has the PMUs of each change so far, so that instances tell a change once. */
static void diff_instance(struct differ *d, const char *name, struct map *shared)
{
	AUTO_ARENA struct arena scratch = { 0 };
	struct properties properties[2] = { { .arena = &scratch }, { .arena = &scratch } };
	struct changes changes = { 0 };

	for (int side = 0; side < 2; side++)
		properties_of_instance(d->machines[side], machine_find_pmu(d->machines[side], name),
				       &properties[side]);
	diff_properties(&properties[0], &properties[1], &scratch, &changes);
	VEC_EACH(change, &changes) {
		const char *key = arena_printf(
			&scratch, "%d %d %d %zu %zu %s%s%s", change->kind, !change->before,
			!change->after, strlen(change->name), strlen(change->before ?: ""),
			change->name, change->before ?: "", change->after ?: "");
		struct strings *pmus = map_get(shared, key);

		if (!pmus) {
			pmus = arena_alloc(d->arena, 1, sizeof(*pmus));
			map_put(shared, keep(d, key), pmus);
			keep_change(d, change, pmus);
		}
		ARENA_PUSH(d->arena, pmus, name);
	}
}

static void diff_pairing(struct differ *d, const struct pairing *pairing)
{
	const struct pmu_def *only = pairing->defs[0] ?: pairing->defs[1];
	AUTO_MAP struct map shared = { 0 };

	if (!pairing->defs[0] || !pairing->defs[1]) {
		const char *size =
			arena_printf(d->arena, "%zu field%s, %zu event%s", only->catalog.fields.n,
				     only->catalog.fields.n == 1 ? "" : "s", only->catalog.events.n,
				     only->catalog.events.n == 1 ? "" : "s");

		ARENA_PUSH(d->arena, d->out,
			   (struct change){ PROPERTY_PMU, &pairing->names, NULL,
					    pairing->defs[0] ? size : NULL,
					    pairing->defs[1] ? size : NULL });
		return;
	}
	VEC_EACH(name, &pairing->names)
		diff_instance(d, *name, &shared);
	diff_defs(d, pairing);
}

void machine_diff(const struct machine *old, const struct machine *new, struct arena *arena,
		  struct changes *out)
{
	struct differ d = { .machines = { old, new }, .arena = arena, .out = out };
	struct properties properties[2] = { { .arena = arena }, { .arena = arena } };

	properties_of_machine(old, &properties[0]);
	properties_of_machine(new, &properties[1]);
	diff_properties(&properties[0], &properties[1], arena, out);
	VEC_EACH(pmu, &old->pmus)
		pair_up(&d, pmu, machine_find_pmu(new, pmu->name), pmu->name);
	VEC_EACH(pmu, &new->pmus)
		if (!machine_find_pmu(old, pmu->name))
			pair_up(&d, NULL, pmu, pmu->name);
	VEC_EACH(pairing, &d.pairings)
		diff_pairing(&d, *pairing);
	map_free(&d.by_defs);
}
