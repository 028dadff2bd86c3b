#include "emu/machine/generic_map.h"

#include <inttypes.h>

#include "base/text.h"
#include "emu/machine/pmu.h"
#include "emu/profile/value.h"

/* Entries come in the order in which they are tried, so the first for an id stays. */
static void add_mapping(const struct key_reader *reader, struct mapping mapping)
{
	struct pmu_def *def = reader->object;

	if (!mappings_find(&def->driver.generic, mapping.id))
		ARENA_PUSH(reader->arena, &def->driver.generic, mapping);
}

/* An event that the PMU lacks leaves the id to whatever is tried next. */
static void map_to_event(const struct key_reader *reader, struct generic_id id, const char *name)
{
	const struct pmu_def *def = reader->object;
	const struct named_event *event = catalog_find_event(&def->catalog, name);

	if (event && event->state == EVENT_COMPLETE)
		add_mapping(reader, (struct mapping){ .id = id, .config = event->config });
}

static struct generic_id hardware_id(uint64_t number)
{
	return (struct generic_id){ .type = PERF_TYPE_HARDWARE, .config = number };
}

static bool parse_id(const char *name, struct generic_id *ret)
{
	uint64_t number;

	if (parse_u64(name, &number))
		*ret = hardware_id(number);
	else if (!generic_by_name(name, ret))
		return false;
	return type_is_generic(ret->type) && generic_exists(*ret);
}

/* @config1 may be NULL. */
static bool parse_configs(const char *config, char *config1, struct config *ret)
{
	if (!parse_u64(config, &ret->words[0]))
		return false;
	return !config1 || parse_u64(text_trim(config1), &ret->words[1]);
}

static bool may_name_an_event(const char *text)
{
	return *text && !strspn(text, "0123456789") && !strpbrk(text, "=" SPACES);
}

/* ID=CONFIG[/CONFIG1], ID=EVENT or ID=ERRNO */
static int read_pair(const struct entry *entry, char *rest, const struct key_reader *reader)
{
	struct pmu_def *def = reader->object;
	struct error *err = reader->err;
	const char *name = text_trim(strsep(&rest, "="));

	if (!rest)
		return entry_error(err, entry, "'%.40s' is not ID=CONFIG, such as cycles=0x3c",
				   name);

	const char *target = text_trim(strsep(&rest, "/"));
	struct mapping mapping = { .error = errno_by_name(target) };

	if (streq(name, "*")) {
		if (def->driver.generic_error)
			return 0;
		return value_errno(entry, target, "", &def->driver.generic_error, err);
	}
	if (!parse_id(name, &mapping.id))
		return entry_error(
			err, entry,
			"'%.40s' is no generic or cache event, such as cycles or L1-dcache-loads",
			name);
	if (mapping.error || parse_configs(target, rest, &mapping.config))
		add_mapping(reader, mapping);
	else if (!rest && may_name_an_event(target))
		map_to_event(reader, mapping.id, target);
	else
		return entry_error(
			err, entry,
			"%s: '%.40s' is no config, event or errno; commas go between the pairs",
			name, target);
	return 0;
}

/* An id that no key lists takes the file of its name in events/. */
static void map_event_files(const struct key_reader *reader)
{
	for (uint64_t number = 0; number < GENERIC_HARDWARE_EVENTS; number++)
		map_to_event(reader, hardware_id(number), generic_file_name(number));
	map_to_event(reader, hardware_id(PERF_COUNT_HW_CPU_CYCLES), "cycles");
	map_to_event(reader, hardware_id(PERF_COUNT_HW_BRANCH_INSTRUCTIONS), "branches");
}

static int read_generic(const struct key *key, const struct key_reader *reader)
{
	AUTO_VEC struct entries entries = section_get_all(reader->section, key->name);
	struct driver *driver = &((struct pmu_def *)reader->object)->driver;

	VEC_EACH(entry, &entries) {
		AUTO_FREE char *copy = xstrdup(entry->value);
		char *rest = copy;

		for (char *pair; (pair = text_next(&rest, ","));) {
			const int r = read_pair(entry, pair, reader);

			if (r < 0)
				return r;
		}
	}
	if (!driver->generic_error)
		driver->generic_error = ENOENT;
	driver->takes_generic = entries.n > 0 || driver->context == CONTEXT_CORE;
	if (driver->takes_generic)
		map_event_files(reader);
	return 0;
}

static void write_pair(const struct key *key, const char *id, const struct mapping *mapping,
		       struct key_values *out)
{
	AUTO_BUF struct buf shown = { 0 };
	struct key_value *value;

	if (mapping->error) {
		value = key_value_add(out, key->name, "%s=%s", id, errno_name(mapping->error));
		buf_puts(&shown, errno_name(mapping->error));
	} else {
		value = key_value_add(out, key->name, "%s=0x%" PRIx64 "/0x%" PRIx64, id,
				      mapping->config.words[0], mapping->config.words[1]);
		pmu_print_config(&mapping->config, &shown);
	}
	value->label = arena_printf(out->arena, "%s %s", key->name, id);
	value->shown = arena_strdup(out->arena, buf_text(&shown));
	value->meaning = value->shown;
}

static void write_mapping(const struct key *key, const struct mapping *mapping,
			  struct key_values *out)
{
	AUTO_BUF struct buf id = { 0 };

	generic_print(mapping->id, &id);
	write_pair(key, buf_text(&id), mapping, out);
}

static void write_generic(const struct key *key, const void *object, struct key_values *out)
{
	const struct driver *driver = &((const struct pmu_def *)object)->driver;

	if (!driver->takes_generic)
		return;
	VEC_EACH(mapping, &driver->generic)
		if (mapping->error != driver->generic_error)
			write_mapping(key, mapping, out);
	write_pair(key, "*", &(struct mapping){ .error = driver->generic_error }, out);
}

/* Clearing the key would not unmap the ids that take a file in events/, so this goes id by id. */
static void override_generic(const struct key *key, const void *wanted_def, const void *given_def,
			     struct key_values *out)
{
	const struct driver *wanted = &((const struct pmu_def *)wanted_def)->driver;
	const struct driver *given = &((const struct pmu_def *)given_def)->driver;

	VEC_EACH(mapping, &wanted->generic) {
		const struct mapping *old = mappings_find(&given->generic, mapping->id);

		if (!old || old->error != mapping->error ||
		    !config_equal(&old->config, &mapping->config))
			write_mapping(key, mapping, out);
	}
	VEC_EACH(old, &given->generic) {
		const struct mapping refusal = { .id = old->id, .error = wanted->generic_error };

		if (wanted->takes_generic && !mappings_find(&wanted->generic, old->id))
			write_mapping(key, &refusal, out);
	}
	if (wanted->generic_error != given->generic_error)
		write_pair(key, "*", &(struct mapping){ .error = wanted->generic_error }, out);
}

const struct key_type key_type_generic = { .read_all = read_generic,
					   .write = write_generic,
					   .override = override_generic };
