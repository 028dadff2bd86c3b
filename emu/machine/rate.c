/* The count. keys. */

#include "base/text.h"
#include "emu/machine/pmu.h"
#include "emu/profile/value.h"

static const double largest_factor = 1e12;

static bool find_config(const struct pmu_def *def, const char *name, struct config *ret)
{
	const struct named_event *event = catalog_find_event(&def->catalog, name);
	const struct mapping *mapping = NULL;
	struct generic_id id;

	if (event && event->state != EVENT_BROKEN) {
		*ret = event->config;
		return true;
	}
	if (generic_by_name(name, &id))
		mapping = driver_find_mapping(&def->driver, id);
	if (mapping && !mapping->error) {
		*ret = mapping->config;
		return true;
	}
	return startswith_nocase(name, "r") &&
	       parse_digits(startswith_nocase(name, "r0x") ?: name + 1, 16, &ret->words[0]);
}

static int parse_value(const struct entry *entry, struct arena *arena, struct rate *count,
		       struct error *err)
{
	char *host = arena_strdup(arena, entry->value);
	struct generic_id id;

	if (parse_u64(host, &count->fixed))
		return 0;
	count->factor = 1;
	if (strchr(host, '*')) {
		const char *factor = text_trim(strsep(&host, "*"));

		if (!parse_double(factor, &count->factor) || count->factor < 0 ||
		    count->factor > largest_factor)
			return entry_error(
				err, entry,
				"'%.40s' is no factor; write a number up to 1e12, with a point, as in 2.3 * task-clock",
				factor);
	}
	count->host_event = text_trim(host);
	if (generic_by_name(count->host_event, &id) ||
	    (endswith(count->host_event, "/") && *count->host_event != '/' &&
	     strchr(count->host_event, '/')[1]))
		return 0;
	return entry_error(
		err, entry,
		"'%.40s' is no whole number or host event; write 1000, 2.3 * task-clock or 1 * msr/tsc/",
		count->host_event);
}

static int refuse_event(const struct entry *entry, const char *name, const struct pmu_def *def,
			struct error *err)
{
	struct suggestion suggestion = { .word = name };

	VEC_EACH(event, &def->catalog.events)
		if (event->state != EVENT_BROKEN)
			suggestion_offer(&suggestion, event->name);
	error_write(err, entry->where, "%.80s: %.80s has no event '%.80s' that can be encoded",
		    entry->key, def->section, name);
	if (!error_suggest(err, &suggestion))
		error_append(err, "; add events/%.80s, or name its config as count.rHEX", name);
	return -ENOENT;
}

int rates_build(const struct section *keys, uint32_t own_layer, struct pmu_def *def,
		struct arena *arena, struct error *err)
{
	AUTO_MAP struct map given = { 0 };

	for (size_t i = keys->keys.n; i--;) {
		const struct entry *entry = &keys->keys.at[i];
		struct rate count = { .event = startswith(entry->key, "count."),
				      .where = entry->where };

		if (!count.event || map_get(&given, count.event))
			continue;
		map_put(&given, count.event, def);
		if (!*entry->value)
			continue;

		const int r = parse_value(entry, arena, &count, err);

		if (r < 0)
			return r;
		if (find_config(def, count.event, &count.config))
			ARENA_PUSH(arena, &def->driver.rates, count);
		else if (entry->layer >= own_layer && !pmu_lost_event(def, count.event))
			return refuse_event(entry, count.event, def, err);
	}
	return 0;
}

/* Failing an exact match, the same event with other filters in config1 and up will do. */
const struct rate *driver_find_rate(const struct driver *driver, const struct config *config)
{
	const struct rate *near = NULL;

	VEC_EACH(count, &driver->rates) {
		if (config_equal(&count->config, config))
			return count;
		if (!near && count->config.words[0] == config->words[0])
			near = count;
	}
	return near;
}
