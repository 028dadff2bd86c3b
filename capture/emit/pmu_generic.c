#include "capture/emit/pmu_generic.h"

#include "capture/infer/core_pmus.h"

enum {
	FIRST_INVENTED_CODE = 0x7f01
};

struct generic_writer {
	const struct dump *dump;
	const struct driver *driver;
	struct buf keys;
	struct arena arena;
	struct strings invented;
	struct strings refused;
};

static void correct(struct generic_writer *w, struct generic_id id, bool is_whole)
{
	const struct mapping *mapping = driver_find_mapping(w->driver, id);
	const bool opens = mapping ? !mapping->error : !w->driver->generic_error;
	const bool is_listed = mappings_find(&w->dump->listed_generics, id) != NULL;
	AUTO_BUF struct buf name = { 0 };

	if (opens == is_listed || !generic_has_perf_name(id) || !generic_print(id, &name))
		return;
	if (is_listed) {
		buf_printf(&w->keys, "generic = %s=%#zx\n", name.data,
			   FIRST_INVENTED_CODE + w->invented.n);
		ARENA_PUSH(&w->arena, &w->invented, arena_strdup(&w->arena, name.data));
	} else if (is_whole) {
		buf_printf(&w->keys, "generic = %s=ENOENT\n", name.data);
		ARENA_PUSH(&w->arena, &w->refused, arena_strdup(&w->arena, name.data));
	}
}

static void correct_all(struct generic_writer *w)
{
	for (uint64_t number = 0; number < GENERIC_HARDWARE_EVENTS; number++)
		correct(w, (struct generic_id){ .type = PERF_TYPE_HARDWARE, .config = number },
			w->dump->lists_all_hardware_events);
	for (uint64_t cache = 0; cache < PERF_COUNT_HW_CACHE_MAX; cache++)
		for (uint64_t op = 0; op < PERF_COUNT_HW_CACHE_OP_MAX; op++)
			for (uint64_t result = 0; result < PERF_COUNT_HW_CACHE_RESULT_MAX; result++)
				correct(w,
					(struct generic_id){ .type = PERF_TYPE_HW_CACHE,
							     .config = cache | op << 8 |
								       result << 16 },
					w->dump->lists_all_cache_events);
}

/* On a hybrid, perf does not say which of the PMUs has a generic event. */
static bool has_one_core_pmu(const struct dump *dump)
{
	size_t count = 0;

	VEC_EACH(pmu, &dump->pmus)
		if (is_core_pmu(*pmu))
			count++;
	return count == 1;
}

const char *family_find_generic_keys(const struct pmu_family *family, struct dump *dump,
				     const struct drivers *drivers,
				     const struct driver_match *match)
{
	if (!is_core_pmu(family->members.at->pmu) || !dump->listed_generics.n ||
	    !has_one_core_pmu(dump))
		return "";

	AUTO_FREE char *known =
		xasprintf("%s%s", match ? "" : "context = core\n", family->base_keys);
	AUTO_MACHINE struct machine *usual = drivers_try(drivers, match, known, family->files);

	if (!usual)
		return "";

	struct generic_writer w = { .dump = dump, .driver = &drivers_tried_pmu(usual)->driver };

	correct_all(&w);
	dump_note_names(dump, "invented: the codes of generic events that only perf list has",
			&w.invented);
	dump_note_names(dump, "inferred from perf list: the core PMU refuses", &w.refused);

	const char *keys = arena_strdup(&dump->tree->arena, buf_text(&w.keys));

	buf_free(&w.keys);
	arena_free(&w.arena);
	return keys;
}
