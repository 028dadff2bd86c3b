#include "emu/event/decode.h"

#include <inttypes.h>

#include "emu/event/term.h"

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

	if (left->word != right->word)
		return left->word - right->word;
	return __builtin_ctzll(left->bits) - __builtin_ctzll(right->bits);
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
	for (int word = 0; word < CONFIG_WORDS; word++) {
		if (!left.words[word])
			continue;
		buf_printf(out, "%s%s=%#" PRIx64, separator, config_names[word], left.words[word]);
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

/* Appends the name of the event that has this config, if there is one. */
static void print_name(const struct event_source *pmu, const struct config *config, struct buf *out)
{
	const struct named_event *event = catalog_find_config(pmu->catalog, config);

	if (event) {
		buf_puts(out, event->name);
		return;
	}
	if (pmu->type == PERF_TYPE_SOFTWARE)
		generic_print((struct generic_id){ .type = pmu->type, .config = config->words[0] },
			      out);
	if (!source_is_core(pmu))
		return;
	VEC_EACH(mapping, pmu->generic)
		if (!out->size && !mapping->error && config_equal(&mapping->config, config))
			generic_print(mapping->id, out);
}

void decode_on(const struct event_source *pmu, const struct config *config, struct decoded *ret)
{
	ret->pmu = pmu;
	buf_printf(&ret->text, "%s/", pmu->name);
	terms_decode(pmu->catalog, config, &ret->text);
	buf_putc(&ret->text, '/');
	print_name(pmu, config, &ret->name);
}

/* @pmu is NULL on a machine with no core PMU. */
static int decode_generic(const struct event_source *pmu, struct generic_id id, struct decoded *ret,
			  struct error *err)
{
	const struct mapping *mapping = pmu ? mappings_find(pmu->generic, id) : NULL;

	if (!generic_exists(id))
		return error_set(err, -ENOENT, "type %u has no event %#" PRIx64, id.type,
				 id.config);
	if (mapping && !mapping->error)
		decode_on(pmu, &mapping->config, ret);
	else
		generic_print(id, &ret->text);
	buf_cut(&ret->name, 0);
	generic_print(id, &ret->name);
	return 0;
}

int decode(const struct event_sources *sources, uint32_t type, const struct config *config,
	   struct decoded *ret, struct error *err)
{
	const struct event_source *pmu = sources_find_for_attr(sources, type, config->words[0]);
	const struct generic_id id = { .type = type,
				       .config = config->words[0] & PERF_HW_EVENT_MASK };

	if (type_is_generic(type) && (!pmu || pmu->type != type))
		return decode_generic(pmu, id, ret, err);
	if (!pmu)
		return error_set(err, -ENOENT, "no PMU has type %u; 'pmufs show' lists the types",
				 type);
	decode_on(pmu, config, ret);
	return 0;
}
