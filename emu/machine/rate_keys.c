#include "emu/machine/rate_keys.h"

#include <inttypes.h>

#include "base/text.h"
#include "emu/profile/value.h"

static const double largest_factor = 1e12;

/* rHEX or r0xHEX, and then perhaps a colon and config1 in hex. */
static bool parse_raw_config(const char *name, struct config *ret)
{
	const char *digits = startswith_nocase(name, "r0x");

	if (!digits)
		digits = startswith_nocase(name, "r");
	if (!digits)
		return false;

	AUTO_FREE char *copy = xstrdup(digits);
	char *config1 = copy;

	if (!parse_digits(strsep(&config1, ":"), 16, &ret->words[0]))
		return false;
	return !config1 || parse_digits(config1, 16, &ret->words[1]);
}

bool rate_find_config(const struct pmu_def *def, const char *name, struct config *ret)
{
	const struct named_event *event = catalog_find_event(&def->catalog, name);
	const struct mapping *mapping = NULL;
	struct generic_id id;

	if (event && event->state != EVENT_BROKEN) {
		*ret = event->config;
		return true;
	}
	if (generic_by_name(name, &id))
		mapping = mappings_find(&def->driver.generic, id);
	if (mapping && !mapping->error) {
		*ret = mapping->config;
		return true;
	}
	return parse_raw_config(name, ret);
}

/* One of perf's own names, or PMU/TERMS/. */
static bool is_host_event(const char *text)
{
	struct generic_id id;

	if (generic_by_name(text, &id))
		return true;
	return *text != '/' && endswith(text, "/") && text_count(text, strlen(text), '/') > 1;
}

static int parse_value(const struct entry *entry, struct arena *arena, struct rate *rate,
		       struct error *err)
{
	char *rest = arena_strdup(arena, entry->value);

	if (parse_u64(rest, &rate->fixed))
		return 0;
	rate->factor = 1;
	if (strchr(rest, '*')) {
		const char *factor = text_trim(strsep(&rest, "*"));

		if (!parse_double(factor, &rate->factor) || rate->factor < 0 ||
		    rate->factor > largest_factor)
			return entry_error(
				err, entry,
				"'%.40s' is no factor; write a number up to 1e12, with a point, as in 2.3 * task-clock",
				factor);
	}
	rate->host_event = text_trim(rest);
	if (!is_host_event(rate->host_event))
		return entry_error(
			err, entry,
			"'%.40s' is no whole number or host event; write 1000, 2.3 * task-clock or 1 * msr/tsc/",
			rate->host_event);
	return 0;
}

int rate_refuse_event(const struct entry *entry, const struct pmu_def *def, struct error *err)
{
	const char *name = entry->key + strlen(entry->row->name);
	struct suggestion suggestion = { .word = name };

	VEC_EACH(event, &def->catalog.events)
		if (event->state != EVENT_BROKEN)
			suggestion_offer(&suggestion, event->name);
	error_write(err, entry->where, "%.80s: %.80s has no event '%.80s' that can be encoded",
		    entry->key, def->section, name);
	if (!error_suggest(err, &suggestion))
		error_append(err, "; add events/%.80s, or name its config as %srHEX", name,
			     entry->row->name);
	return -ENOENT;
}

static int read_count(const struct entry *entry, const char *event, const struct key_reader *reader)
{
	struct pmu_def *def = reader->object;
	struct rate rate = { .event = event, .where = entry->where };
	const int r = parse_value(entry, reader->arena, &rate, reader->err);

	if (r < 0)
		return r;
	if (rate_find_config(def, event, &rate.config))
		ARENA_PUSH(reader->arena, &def->driver.rates, rate);
	else if (entry->layer >= reader->own_layer && !pmu_lost_event(def, event))
		return rate_refuse_event(entry, def, reader->err);
	return 0;
}

static int read_counts(const struct key *key, const struct key_reader *reader)
{
	const struct entries *entries = &reader->section->keys;
	AUTO_MAP struct map seen = { 0 };

	for (size_t i = entries->n; i--;) {
		const struct entry *entry = &entries->at[i];

		if (entry->row != key || !map_add(&seen, entry->key) || !*entry->value)
			continue;

		const int r = read_count(entry, entry->key + strlen(key->name), reader);

		if (r < 0)
			return r;
	}
	return 0;
}

static void write_count(const struct key *key, const char *event, const struct rate *rate,
			struct key_values *out)
{
	const char *name = arena_printf(out->arena, "%s%s", key->name, event);

	if (rate->host_event)
		key_value_add(out, name, "%.15g * %s", rate->factor, rate->host_event);
	else
		key_value_add(out, name, "%" PRIu64, rate->fixed);
}

/* Appends the event's name as the PMU or perf spells it, whichever way the key has it. */
static void print_usual_name(const struct pmu_def *def, const char *name, struct buf *out)
{
	const struct named_event *event = catalog_find_event(&def->catalog, name);
	struct generic_id id;

	if (event)
		buf_puts(out, event->name);
	else if (generic_by_name(name, &id))
		generic_print(id, out);
	else
		buf_puts(out, name);
}

static void write_counts(const struct key *key, const void *object, struct key_values *out)
{
	const struct pmu_def *def = object;
	AUTO_MAP struct map seen = { 0 };

	VEC_EACH(rate, &def->driver.rates) {
		AUTO_BUF struct buf name = { 0 };

		/* Of several counts for one config, only the first is ever used. */
		if (!map_add_bytes(&seen, &rate->config, sizeof(rate->config)))
			continue;
		print_usual_name(def, rate->event, &name);
		write_count(key, buf_text(&name), rate, out);
	}
}

/* The other PMU may give these names other configs, so all are said, and in their first order. */
static void override_counts(const struct key *key, const void *wanted, const void *given,
			    struct key_values *out)
{
	const struct rates *rates = &((const struct pmu_def *)wanted)->driver.rates;

	(void)given;
	for (size_t i = rates->n; i--;)
		write_count(key, rates->at[i].event, &rates->at[i], out);
}

const struct key_type key_type_count = { .read_all = read_counts,
					 .write = write_counts,
					 .override = override_counts,
					 .is_for_opens = true };
