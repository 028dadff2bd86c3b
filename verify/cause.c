#include "verify/cause.h"

#include "base/text.h"
#include "verify/plainer.h"
#include "verify/trait_text.h"

/* A value must be small before its field can shrink, and a flag needs its value first. */
static const enum trait removal_order[] = {
	TRAIT_NO_NEWLINE,   TRAIT_NUL_BYTES,   TRAIT_CAPITALS,  TRAIT_PUNCTUATION, TRAIT_LONG_NAME,
	TRAIT_FLAG_IN_FILE, TRAIT_VALUE,       TRAIT_BIG_VALUE, TRAIT_TOP_BIT,     TRAIT_DECIMAL,
	TRAIT_WIDE,         TRAIT_WHOLE_WIDTH, TRAIT_SPLIT,     TRAIT_HIGH_BITS,   TRAIT_ONE_BIT,
	TRAIT_CONFIG1,      TRAIT_CONFIG2,     TRAIT_CONFIG3,   TRAIT_CONFIG4,     TRAIT_CPU_RANGE,
};

/* Nearly every case has some of these, so they don't explain why only a few fail. */
#define COMMON_TRAITS (BIT(TRAIT_FIELD) | BIT(TRAIT_EVENT) | BIT(TRAIT_VALUE) | BIT(TRAIT_CORE_PMU))

static void try_without_trait(struct search *search, enum trait trait)
{
	if (!((search->traits.own | search->traits.nearby) & BIT(trait)))
		return;

	struct sketch plainer = sketch_copy(&search->sketch, &search->arena);

	if (sketch_remove_trait(&plainer, trait, &search->arena))
		search_try(search, &plainer);
}

static bool fails_with_plain_names(struct search *search, const char *directory)
{
	struct sketch plainer = sketch_copy(&search->sketch, &search->arena);

	sketch_use_plain_names(&plainer, directory, &search->arena);
	return search_try(search, &plainer);
}

/* NULL if any name will do, or if another trait of the name already tells what is wrong. */
static const char *find_needed_pmu_family(struct search *search, struct arena *arena)
{
	const char *name = search->sketch.pmu;
	struct sketch plainer = sketch_copy(&search->sketch, &search->arena);

	if (!sketch_rename_pmu(&plainer, "p") || search_try(search, &plainer))
		return NULL;
	if (search->traits.own & (BIT(TRAIT_NUMBERED_PMU) | BIT(TRAIT_LONG_PMU_NAME)))
		return NULL;
	return arena_copy(arena, name, pmu_family_length(name));
}

static const char *find_needed_name(struct search *search, struct arena *arena)
{
	const bool needs_event_name = !fails_with_plain_names(search, "events/");
	const bool needs_field_name = !fails_with_plain_names(search, "format/");
	const struct test_case *test = search->best.suite.cases.at;

	if (needs_event_name && test->named)
		return arena_strdup(arena, test->named->name);
	VEC_EACH(field, &test->pmu->def->catalog.fields)
		if (needs_field_name && case_uses_field(test, field->name))
			return arena_strdup(arena, field->name);
	return NULL;
}

/* No change to a sketch can take these away, but they only come along with the real cause. */
static void drop_incidental_traits(struct traits *traits)
{
	const uint64_t of_instances = BIT(TRAIT_INSTANCES) | BIT(TRAIT_NO_PREFIX);

	if (traits->own & (of_instances | BIT(TRAIT_CPUMASK) | BIT(TRAIT_MODIFIER)))
		traits->own &= ~(BIT(TRAIT_FIELD) | BIT(TRAIT_EVENT));
	if (traits->own & of_instances)
		traits->own &= ~BIT(TRAIT_LONG_PMU_NAME);
	if (traits->own & (BIT(TRAIT_OVERLAP) | BIT(TRAIT_OVERRIDE)))
		traits->own &= ~(BIT(TRAIT_ONE_BIT) | BIT(TRAIT_VALUE));
	/* A bad file that spoils the whole PMU does so whatever the case is made of. */
	if (traits->nearby & ~COMMON_TRAITS) {
		traits->own &= ~(BIT(TRAIT_FIELD) | BIT(TRAIT_EVENT));
		if (traits->nearby & BIT(TRAIT_EVENT))
			traits->nearby &= ~BIT(TRAIT_FIELD);
	}
}

struct cause cause_find(struct search *search, struct arena *arena)
{
	struct cause cause = { .symptom = search->symptom };

	/* It has many terms, and needs each only for the length, whatever their traits. */
	if (search->traits.own & BIT(TRAIT_LONG_STRING)) {
		cause.traits.own = BIT(TRAIT_LONG_STRING);
		return cause;
	}
	cause.pmu_family = find_needed_pmu_family(search, arena);
	cause.name = find_needed_name(search, arena);
	for (size_t i = 0; i < ARRAY_SIZE(removal_order); i++)
		try_without_trait(search, removal_order[i]);
	cause.traits = search->traits;

	if (cause.pmu_family || ((cause.traits.own | cause.traits.nearby) & ~COMMON_TRAITS))
		cause.name = NULL;
	drop_incidental_traits(&cause.traits);
	return cause;
}

static bool is_of_family(const struct pmu *pmu, const char *family)
{
	return pmu_family_length(pmu->name) == strlen(family) && startswith(pmu->name, family);
}

static bool uses_name(const struct test_case *test, const char *name)
{
	return (test->named && streq(test->named->name, name)) || case_uses_field(test, name);
}

bool cause_explains(const struct cause *cause, const struct test_case *test, enum symptom symptom,
		    const struct traits *traits)
{
	if (symptom != cause->symptom || !traits_include(traits, &cause->traits))
		return false;
	if (cause->pmu_family && !is_of_family(test->pmu, cause->pmu_family))
		return false;
	return !cause->name || uses_name(test, cause->name);
}

void cause_describe(const struct cause *cause, struct buf *out)
{
	struct traits traits = cause->traits;

	if (cause->pmu_family)
		buf_printf(out, "the PMU '%s'", cause->pmu_family);
	if (cause->name)
		buf_printf(out, "the name '%s'", cause->name);
	if (out->size)
		traits.own &= ~BIT(TRAIT_FIELD);
	if (!out->size && !traits.nearby && !(traits.own & ~BIT(TRAIT_FIELD)))
		buf_puts(out, "even the plainest case");
	else
		traits_describe(&traits, out);
}
