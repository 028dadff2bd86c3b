#include "emu/event/decode.h"

#include <inttypes.h>

#include "emu/event/terms.h"

/* The field that explains most of the bits @left; of two such, the narrower. */
static const struct field *best_field(const struct event_catalog *catalog,
				      const struct config *left)
{
	const struct field *best = NULL;
	int most = 0;

	VEC_EACH(field, &catalog->fields) {
		const int covered = __builtin_popcountll(field->bits & left->words[field->word]);

		if (!covered || term_is_reserved(field->name))
			continue;
		if (!best || covered > most ||
		    (covered == most && field_width(field) < field_width(best))) {
			best = field;
			most = covered;
		}
	}
	return best;
}

static int compare_positions(const void *a, const void *b)
{
	const struct field *left = a;
	const struct field *right = b;

	return (left->word - right->word)
		       ?: __builtin_ctzll(left->bits) - __builtin_ctzll(right->bits);
}

void terms_decode(const struct event_catalog *catalog, const struct config *config, struct buf *out)
{
	AUTO_VEC VEC(struct field) used = { 0 };
	struct config left = *config;
	const char *separator = "";

	for (const struct field *field; (field = best_field(catalog, &left));) {
		left.words[field->word] &= ~field->bits;
		VEC_PUSH(&used, *field);
	}
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (left.words[word]) {
			buf_printf(out, "%s%s=%#" PRIx64, separator, config_names[word],
				   left.words[word]);
			separator = ",";
		}
	VEC_SORT(&used, compare_positions);
	VEC_EACH(field, &used) {
		buf_printf(out, "%s%s=%#" PRIx64, separator, field->name,
			   field_extract(field, config));
		separator = ",";
	}
	if (!*separator)
		buf_puts(out, "config=0x0");
}

void decoded_free(struct decoded *decoded)
{
	buf_free(&decoded->text);
	buf_free(&decoded->name);
}

void decode_on(const struct event_source *pmu, const struct config *config, struct decoded *ret)
{
	const struct named_event *event = catalog_find_config(pmu->catalog, config);

	ret->pmu = pmu;
	buf_printf(&ret->text, "%s/", pmu->name);
	terms_decode(pmu->catalog, config, &ret->text);
	buf_putc(&ret->text, '/');
	if (event)
		buf_puts(&ret->name, event->name);
	else if (pmu->type == PERF_TYPE_SOFTWARE)
		generic_print((struct generic_id){ pmu->type, config->words[0] }, &ret->name);
	if (!source_is_core(pmu))
		return;
	VEC_EACH(mapping, pmu->generic)
		if (!ret->name.size && !mapping->error && config_equal(&mapping->config, config))
			generic_print(mapping->id, &ret->name);
}

static int decode_generic(const struct event_sources *sources, uint32_t type, uint64_t config,
			  struct decoded *ret, struct error *err)
{
	const struct generic_id id = { type, (uint32_t)config };
	const uint32_t named = (uint32_t)(config >> 32);
	const struct event_source *pmu = sources_find_type(sources, named ?: PERF_TYPE_RAW);

	if (!generic_exists(id))
		return error_set(err, -ENOENT, "type %u has no event %#" PRIx64, type, id.config);
	if (!pmu || !source_is_core(pmu))
		pmu = sources_first_core(sources);

	const struct mapping *mapping = pmu ? mappings_find(pmu->generic, id) : NULL;

	if (mapping && !mapping->error)
		decode_on(pmu, &mapping->config, ret);
	buf_cut(&ret->name, 0);
	generic_print(id, &ret->name);
	if (!ret->text.size)
		buf_puts(&ret->text, buf_text(&ret->name));
	return 0;
}

int decode(const struct event_sources *sources, uint32_t type, const struct config *config,
	   struct decoded *ret, struct error *err)
{
	const struct event_source *pmu = sources_find_type(sources, type);

	if (!pmu && type_is_generic(type))
		return decode_generic(sources, type, config->words[0], ret, err);
	if (!pmu && type == PERF_TYPE_RAW)
		pmu = sources_first_core(sources);
	if (!pmu)
		return error_set(err, -ENOENT, "no PMU has type %u; 'pmufs show' lists the types",
				 type);
	decode_on(pmu, config, ret);
	return 0;
}
