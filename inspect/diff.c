#include "inspect/diff.h"

#include "base/text.h"
#include "inspect/property_cpuid.h"
#include "inspect/property_machine.h"
#include "inspect/property_pmu.h"

/* The PMUs that have one definition in the old machine, and one in the new. */
struct pairing {
	struct def_pair {
		const struct pmu_def *old; /* NULL for PMUs that were added. */
		const struct pmu_def *new; /* NULL for PMUs that were removed. */
	} defs;
	struct strings names;
};

struct differ {
	const struct machine *old;
	const struct machine *new;
	struct arena *arena;
	struct changes *out;
	VEC(struct pairing *) pairings;
	struct map by_defs;
};

static int compare_properties(const void *a, const void *b)
{
	const struct property *left = a;
	const struct property *right = b;

	if (left->kind != right->kind)
		return (int)left->kind - (int)right->kind;
	if (!streq(left->name, right->name))
		return strverscmp(left->name, right->name);
	return strcmp(left->id, right->id);
}

static void add_removal(const struct property *old, struct arena *arena, struct changes *out)
{
	const struct change change = { .kind = old->kind, .name = old->name, .before = old->value };

	if (!old->is_derived)
		ARENA_PUSH(arena, out, change);
}

static void add_addition(const struct property *new, struct arena *arena, struct changes *out)
{
	const struct change change = { .kind = new->kind, .name = new->name, .after = new->value };

	if (!new->is_derived)
		ARENA_PUSH(arena, out, change);
}

static void add_difference(const struct property *old, const struct property *new,
			   struct arena *arena, struct changes *out)
{
	struct change change = {
		.kind = old->kind, .name = old->name, .before = old->value, .after = new->value
	};

	if (streq(old->meaning, new->meaning))
		return;

	/* An event's terms may be as they were while its fields moved; then show the configs. */
	if (old->kind == PROPERTY_EVENT && streq(old->value, new->value)) {
		change.before = old->meaning;
		change.after = new->meaning;
	}
	ARENA_PUSH(arena, out, change);
}

/* Sorts both lists and walks them side by side. The changes point into the properties. */
static void diff_properties(struct properties *old, struct properties *new, struct arena *arena,
			    struct changes *out)
{
	size_t i = 0;
	size_t j = 0;

	VEC_SORT(old, compare_properties);
	VEC_SORT(new, compare_properties);
	while (i < old->n && j < new->n) {
		const int order = compare_properties(&old->at[i], &new->at[j]);

		if (order < 0)
			add_removal(&old->at[i++], arena, out);
		else if (order > 0)
			add_addition(&new->at[j++], arena, out);
		else
			add_difference(&old->at[i++], &new->at[j++], arena, out);
	}
	while (i < old->n)
		add_removal(&old->at[i++], arena, out);
	while (j < new->n)
		add_addition(&new->at[j++], arena, out);
}

static const struct pmu_def *def_named(const struct machine *machine, const char *name)
{
	const struct pmu *pmu = machine_find_pmu(machine, name);

	return pmu ? pmu->def : NULL;
}

static void pair_up(struct differ *d, const char *name)
{
	const struct def_pair defs = { .old = def_named(d->old, name),
				       .new = def_named(d->new, name) };
	struct pairing *pairing = map_get_bytes(&d->by_defs, &defs, sizeof(defs));

	if (!pairing) {
		pairing = arena_alloc(d->arena, 1, sizeof(*pairing));
		pairing->defs = defs;
		map_put_bytes(&d->by_defs, &pairing->defs, sizeof(defs), pairing);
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
		   (struct change){ .kind = change->kind,
				    .pmus = pmus,
				    .name = keep(d, change->name),
				    .before = keep(d, change->before),
				    .after = keep(d, change->after) });
}

static void diff_defs(struct differ *d, const struct pairing *pairing)
{
	AUTO_ARENA struct arena scratch = { 0 };
	struct properties old = { .arena = &scratch };
	struct properties new = { .arena = &scratch };
	struct changes changes = { 0 };

	properties_of_def(pairing->defs.old, &old);
	properties_of_def(pairing->defs.new, &new);
	diff_properties(&old, &new, &scratch, &changes);
	VEC_EACH(change, &changes)
		keep_change(d, change, &pairing->names);
}

/* Appends a text that is equal just for equal changes. */
static void identify_change(const struct change *change, struct buf *out)
{
	const char *const parts[] = { change->name, change->before, change->after };

	buf_printf(out, "%d", change->kind);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (parts[i])
			buf_printf(out, " %zu:%s", strlen(parts[i]), parts[i]);
		else
			buf_puts(out, " none");
	}
}

/* @shared has the PMUs of each change so far, so that instances tell a change once. */
static void diff_instance(struct differ *d, const char *name, struct map *shared)
{
	AUTO_ARENA struct arena scratch = { 0 };
	struct properties old = { .arena = &scratch };
	struct properties new = { .arena = &scratch };
	struct changes changes = { 0 };

	properties_of_instance(d->old, machine_find_pmu(d->old, name), &old);
	properties_of_instance(d->new, machine_find_pmu(d->new, name), &new);
	diff_properties(&old, &new, &scratch, &changes);
	VEC_EACH(change, &changes) {
		AUTO_BUF struct buf identity = { 0 };

		identify_change(change, &identity);

		struct strings *pmus = map_get(shared, identity.data);

		if (!pmus) {
			pmus = arena_alloc(d->arena, 1, sizeof(*pmus));
			map_put(shared, keep(d, identity.data), pmus);
			keep_change(d, change, pmus);
		}
		ARENA_PUSH(d->arena, pmus, name);
	}
}

/* NULL for NULL. */
static const char *summarise(const struct pmu_def *def, struct arena *arena)
{
	if (!def)
		return NULL;

	const size_t fields = def->catalog.fields.n;
	const size_t events = def->catalog.events.n;

	return arena_printf(arena, "%zu field%s, %zu event%s", fields, fields == 1 ? "" : "s",
			    events, events == 1 ? "" : "s");
}

static void diff_pairing(struct differ *d, const struct pairing *pairing)
{
	AUTO_MAP struct map shared = { 0 };

	if (!pairing->defs.old || !pairing->defs.new) {
		ARENA_PUSH(d->arena, d->out,
			   (struct change){ .kind = PROPERTY_PMU,
					    .pmus = &pairing->names,
					    .before = summarise(pairing->defs.old, d->arena),
					    .after = summarise(pairing->defs.new, d->arena) });
		return;
	}
	VEC_EACH(name, &pairing->names)
		diff_instance(d, *name, &shared);
	diff_defs(d, pairing);
}

void machine_diff(const struct machine *old, const struct machine *new, struct arena *arena,
		  struct changes *out)
{
	struct differ d = { .old = old, .new = new, .arena = arena, .out = out };
	struct properties old_properties = { .arena = arena };
	struct properties new_properties = { .arena = arena };

	properties_of_machine(old, &old_properties);
	properties_of_machine(new, &new_properties);
	properties_of_answers(old, new, &old_properties);
	properties_of_answers(new, old, &new_properties);
	diff_properties(&old_properties, &new_properties, arena, out);
	VEC_EACH(pmu, &old->pmus)
		pair_up(&d, pmu->name);
	VEC_EACH(pmu, &new->pmus)
		if (!machine_find_pmu(old, pmu->name))
			pair_up(&d, pmu->name);
	VEC_EACH(pairing, &d.pairings)
		diff_pairing(&d, *pairing);
	map_free(&d.by_defs);
}
