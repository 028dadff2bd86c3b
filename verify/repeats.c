#include "verify/repeats.h"

#include <inttypes.h>

#include "base/text.h"
#include "verify/traits.h"

/* A parser that compares only the start of names may take one of these for the PMU. */
static bool has_lookalike(const struct machine *machine, const struct pmu *pmu)
{
	const size_t length = pmu_family_length(pmu->name);

	VEC_EACH(other, &machine->pmus) {
		const size_t other_length = pmu_family_length(other->name);

		if (other_length != length &&
		    strncmp(other->name, pmu->name, MIN(length, other_length)) == 0)
			return true;
	}
	return false;
}

/* What all the cases of a definition have in common. They come in a row, so one is remembered. */
static const char *def_key(struct repeats *repeats, const struct machine *machine,
			   const struct pmu *pmu)
{
	if (repeats->last_def != pmu->def) {
		repeats->last_def = pmu->def;
		repeats->last_def_key = arena_printf(
			&repeats->arena, "%" PRIx64 " %d %d %d", traits_of_files(pmu->def),
			has_lookalike(machine, pmu), machine->layout, machine->shuffle);
	}
	return repeats->last_def_key;
}

static void add_files(const struct test_case *test, struct buf *key)
{
	const struct pmu_def *def = test->pmu->def;
	const struct file *type = files_find_any(&def->files, "type");

	VEC_EACH(field, &def->catalog.fields) {
		if (!case_uses_field(test, field->name))
			continue;

		AUTO_FREE char *path = xasprintf("format/%s", field->name);
		const struct file *file = files_find(&def->files, path);

		buf_printf(key, "\n%s", file && file->data ? file->data : "");
	}
	if (test->named)
		buf_printf(key, "\n%s %d", test->named->terms, test->named->file != NULL);
	if (type && type->data)
		buf_printf(key, "\n%s", type->data);
}

/* Cases repeat each other if they have the same key. */
static void make_key(struct repeats *repeats, const struct machine *machine,
		     const struct test_case *test, struct buf *key)
{
	const struct pmu *pmu = test->pmu;
	struct cpuset cpus;

	buf_printf(key, "%s %s %.*s/%s/%s %" PRIx64 " %d", def_key(repeats, machine, pmu),
		   case_kind_names[test->kind], (int)pmu_family_length(pmu->name), pmu->name,
		   test->terms, test->modifiers, own_traits_of(machine, test),
		   pmu->type == PERF_TYPE_RAW);
	/* A parser may get just the first instance right, or just those below 10. */
	buf_printf(key, " %d %zu", pmu->turn == 0, strlen(pmu->name));
	add_files(test, key);
	VEC_EACH(answer, &test->instances)
		buf_printf(key, " %s", answer->pmu->name);
	if (test->kind == CASE_CPUMASK) {
		pmu_cpumask(&machine->topology, pmu, &machine->topology.online, &cpus);
		cpuset_print_list(&cpus, key);
		buf_putc(key, ' ');
		cpuset_print_list(&machine->topology.online, key);
	}
}

struct original *repeats_find(struct repeats *repeats, const struct suite *suite,
			      const struct test_case *test)
{
	AUTO_BUF struct buf key = { 0 };

	make_key(repeats, suite->machine, test, &key);

	struct original *original = map_get(&repeats->by_key, key.data);

	if (original)
		return original;

	AUTO_FREE char *name = case_name(suite, test);

	original = arena_alloc(&repeats->arena, 1, sizeof(*original));
	original->test = test;
	original->name = arena_strdup(&repeats->arena, name);
	map_put(&repeats->by_key, arena_strdup(&repeats->arena, key.data), original);
	return original;
}

struct outcome repeats_outcome(const struct original *original, const struct test_case *test)
{
	struct outcome outcome = original->outcome;
	struct seen_attr *attr = &outcome.diagnosis.attr;
	const struct pmu *pmu = original->test->pmu;

	outcome.seconds = 0;
	if (attr->type == original->test->answer.type)
		attr->type = test->answer.type;
	else if (outcome.diagnosis.mistake == MISTAKE_WRONG_INSTANCE && attr->type < pmu->type)
		attr->type = test->pmu->type - test->pmu->turn;
	return outcome;
}

void repeats_free(struct repeats *repeats)
{
	map_free(&repeats->by_key);
	arena_free(&repeats->arena);
}
