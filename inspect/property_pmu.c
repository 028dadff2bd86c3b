/* The properties of a PMU: its fields, events, files and rules. */
#include <inttypes.h>

#include "base/text.h"
#include "emu/event/terms.h"
#include "inspect/property.h"

/* pmufs makes these, unless the profile gives them outright. */
static const char *const made_files[] = { "type", "event_source_id", "cpumask", "cpus",
					  "perf_event_mux_interval_ms" };

static bool is_made(const struct file *file)
{
	for (size_t i = 0; i < ARRAY_SIZE(made_files); i++)
		if (streq(file->path, made_files[i]))
			return true;
	return false;
}

static void print_config(const struct config *config, struct buf *out)
{
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (!word || config->words[word])
			buf_printf(out, "%s%s=0x%" PRIx64, word ? "," : "", config_names[word],
				   config->words[word]);
}

static void add_field(const struct pmu_def *def, const struct field *field, struct properties *out)
{
	AUTO_FREE char *path = xasprintf("format/%s", field->name);
	AUTO_FREE char *written = file_line(files_find(&def->files, path));
	AUTO_BUF struct buf text = { 0 };

	if (field->bits)
		field_print(field, &text);
	property_add(out, PROPERTY_FIELD, field->name, "%s", text.data ?: written);
}

static void print_counters(uint64_t counters, struct buf *out)
{
	const struct cpuset general = { { counters & GENERAL_COUNTERS } };
	const size_t start = out->size;

	cpuset_print_list(&general, out);
	for (int fixed = 0; fixed < MAX_FIXED_COUNTERS; fixed++)
		if (counters & FIXED_COUNTER(fixed))
			buf_printf(out, "%sf%d", out->size > start ? "," : "", fixed);
}

/* An event's file may ask for a period, which is no part of its config. */
static void print_period(const struct pmu_def *def, const struct named_event *event,
			 struct buf *out)
{
	struct encoded_terms encoded;
	struct error ignored;

	if ((strstr(event->terms, "period") || strstr(event->terms, "freq")) &&
	    terms_encode(&def->catalog, event->terms, &encoded, &ignored) == 0 && encoded.period)
		buf_printf(out, ",%s=%" PRIu64, encoded.freq ? "freq" : "period", encoded.period);
}

static void add_event(const struct pmu_def *def, const struct named_event *event,
		      struct properties *out)
{
	AUTO_FREE char *path = xasprintf("events/%s", event->name);
	AUTO_FREE char *copy = xstrdup(event->terms);
	AUTO_BUF struct buf meaning = { 0 };
	AUTO_BUF struct buf notes = { 0 };
	struct strings parameters = { 0 };

	if (event->counters) {
		buf_puts(&notes, " on counters ");
		print_counters(event->counters, &notes);
	}
	if (!files_find(&def->files, path))
		buf_puts(&notes, " (from a list)");

	struct property *property = property_add(out, PROPERTY_EVENT, event->name, "%s%s",
						 text_trim(copy), buf_text(&notes));

	if (event->state == EVENT_BROKEN) {
		property->meaning =
			arena_printf(out->arena, "%s (does not encode)", property->value);
		return;
	}
	print_config(&event->config, &meaning);
	print_period(def, event, &meaning);
	if (event->state == EVENT_HAS_PARAMETERS)
		terms_parameters(event, out->arena, &parameters);
	VEC_SORT(&parameters, text_compare_naturally);
	VEC_EACH(parameter, &parameters)
		buf_printf(&meaning, ",%s=?", *parameter);
	property->meaning = arena_printf(out->arena, "%s%s", meaning.data, buf_text(&notes));
}

static bool is_field_or_event(const struct file *file)
{
	const char *event = file_name_in(file, "events/");

	return file->kind == FILE_BYTES &&
	       (event ? !event_file_is_note(event) : file_name_in(file, "format/") != NULL);
}

static void add_file(const struct file *file, const struct placeholders *placeholders,
		     struct properties *out)
{
	struct property *property =
		property_add(out, PROPERTY_FILE, file->path, "%s",
			     property_file_text(file, placeholders, out->arena));
	double scale;

	if (endswith(file->path, ".scale") && parse_double(property->value, &scale))
		property->meaning = arena_printf(out->arena, "%a", scale);
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* In terms of the attr's bits, so that "event=0x3c" and "config&0xff=0x3c" come out the same. */
static const char *condition_meaning(const struct condition *condition, struct arena *arena)
{
	const struct field *field = &condition->field;
	struct config mask = { 0 };
	struct config value = { 0 };

	if (condition->member || !field->bits || condition->value > field_max(field))
		return arena_printf(arena, "%s %d %d %" PRIx64 "&%" PRIx64 "%c%" PRIx64,
				    condition->member ? condition->member->name : "",
				    condition->member ? 0 : (int)condition->fact, field->word,
				    field->bits, condition->mask, condition->comparison,
				    condition->value);
	field_deposit(field, condition->mask, &mask);
	field_deposit(field, condition->value, &value);
	return arena_printf(arena, "%s&%" PRIx64 "%c%" PRIx64, config_names[field->word],
			    mask.words[field->word], condition->comparison,
			    value.words[field->word]);
}

/* Its WHY is a comment, and no part of this. */
static const char *rule_meaning(const struct rule *rule, struct arena *arena)
{
	AUTO_VEC struct strings conditions = { 0 };
	AUTO_BUF struct buf text = { 0 };

	VEC_EACH(condition, &rule->match.conditions)
		VEC_PUSH(&conditions, condition_meaning(condition, arena));
	VEC_SORT(&conditions, compare_texts);
	VEC_EACH(condition, &conditions)
		buf_printf(&text, "%s,", *condition);
	return arena_printf(arena, "%s:%d %" PRIx64 " %d %d %" PRIx64 " %" PRIu64 " %s;",
			    buf_text(&text), rule->error, rule->placement.counters,
			    rule->placement.pair, rule->needs_leader, rule->config, rule->nth,
			    rule->target ?: "");
}

/* The first match wins, so the same rules in another order are a change too. */
static void add_rules(const struct rules *rules, const char *key, struct properties *out)
{
	AUTO_BUF struct buf texts = { 0 };
	AUTO_BUF struct buf meanings = { 0 };
	AUTO_MAP struct map seen = { 0 };
	uint64_t in_any_order = 0;

	VEC_EACH(rule, rules) {
		const char *meaning = rule_meaning(rule, out->arena);

		if (map_get(&seen, meaning))
			continue;
		map_put(&seen, meaning, out);
		ARENA_PUSH(out->arena, out,
			   (struct property){ PROPERTY_RULE, key, rule->text, meaning,
					      .id = meaning });
		buf_printf(&texts, "%s%s", texts.size ? " | " : "", rule->text);
		buf_puts(&meanings, meaning);
		in_any_order += text_hash(meaning, strlen(meaning));
	}

	struct property *order =
		property_add(out, PROPERTY_RULE, arena_printf(out->arena, "%s order", key), "%s",
			     buf_text(&texts));

	order->meaning = arena_strdup(out->arena, buf_text(&meanings));
	order->id = arena_printf(out->arena, "%" PRIx64, in_any_order);
	order->is_derived = true;
}

static void add_generic_events(const struct driver *driver, struct properties *out)
{
	if (!driver->takes_generic)
		return;
	VEC_EACH(mapping, &driver->generic) {
		AUTO_BUF struct buf name = { 0 };
		AUTO_BUF struct buf config = { 0 };

		if (mapping->error && mapping->error == driver->generic_error)
			continue;
		generic_print(mapping->id, &name);
		print_config(&mapping->config, &config);
		property_add(out, PROPERTY_RULE,
			     arena_printf(out->arena, "generic %s", buf_text(&name)), "%s",
			     mapping->error ? errno_name(mapping->error) : config.data);
	}
	property_add(out, PROPERTY_RULE, "generic *", "%s", errno_name(driver->generic_error));
	property_add(out, PROPERTY_RULE, "extended_type", "%s",
		     driver->extended_type ? "yes" : "no");
}

/* Its event is spelt as the PMU or perf does, whichever way the key has it. */
static const char *count_key(const struct pmu_def *def, const struct rate *count,
			     struct arena *arena)
{
	const struct named_event *event = catalog_find_event(&def->catalog, count->event);
	AUTO_BUF struct buf name = { 0 };
	struct generic_id id;

	if (!event && generic_by_name(count->event, &id))
		generic_print(id, &name);
	return arena_printf(arena, "count.%s", event ? event->name : name.data ?: count->event);
}

/* Of several counts for one config, only the first is ever used. */
static void add_counts(const struct pmu_def *def, struct properties *out)
{
	AUTO_MAP struct map seen = { 0 };

	VEC_EACH(count, &def->driver.rates) {
		const char *name = count_key(def, count, out->arena);

		if (map_get_bytes(&seen, &count->config, sizeof(count->config)))
			continue;
		map_put_bytes(&seen, &count->config, sizeof(count->config), out);
		if (count->host_event)
			property_add(out, PROPERTY_RULE, name, "%.15g * %s", count->factor,
				     count->host_event);
		else
			property_add(out, PROPERTY_RULE, name, "%" PRIu64, count->fixed);
	}
}

static void add_verdict(const char *key, int verdict, const char *allowed, struct properties *out)
{
	property_add(out, PROPERTY_RULE, key, "%s",
		     verdict == ALLOWED             ? allowed
		     : verdict == SAMPLING_REQUIRED ? "required"
						    : errno_name(verdict));
}

static void add_exclude(const struct driver *driver, struct properties *out)
{
	AUTO_BUF struct buf bits = { 0 };

	for (int bit = 0; driver->exclude && bit < EXCLUDE_BITS; bit++)
		if (driver->exclude_mask & BIT(bit))
			buf_printf(&bits, "%c%s", bits.size ? ',' : ':', exclude_names[bit]);
	property_add(out, PROPERTY_RULE, "exclude", "%s%s",
		     driver->exclude ? errno_name(driver->exclude) : "any",
		     driver->exclude_mask == BIT(EXCLUDE_BITS) - 1 ? "" : buf_text(&bits));
}

void properties_of_driver_keys(const struct driver *driver, struct properties *out)
{
	property_add(out, PROPERTY_RULE, "context", "%s", context_names[driver->context]);
	if (driver->host)
		property_add(out, PROPERTY_RULE, "host", "%s", driver->host);
	add_verdict("other_cpu", driver->other_cpu, "move", out);
	add_verdict("sampling", driver->sampling, "yes", out);
	add_exclude(driver, out);
	add_verdict("unlisted", driver->unlisted, "accept", out);
	property_add(out, PROPERTY_RULE, "max_precise", "%d", driver->max_precise);
	property_add(out, PROPERTY_RULE, "counters", "%d", driver->counters);
	property_add(out, PROPERTY_RULE, "fixed", "%d", driver->fixed);
	property_add(out, PROPERTY_RULE, "taken", "%d", driver->taken);
	property_add(out, PROPERTY_RULE, "group_check", "%s",
		     group_check_names[driver->group_check]);
	property_add(out, PROPERTY_RULE, "exclusive", "%s", driver->exclusive ? "yes" : "no");
}

void properties_of_def(const struct pmu_def *def, struct properties *out)
{
	VEC_EACH(field, &def->catalog.fields)
		add_field(def, field, out);
	VEC_EACH(event, &def->catalog.events)
		add_event(def, event, out);
	properties_of_driver_keys(&def->driver, out);
	add_generic_events(&def->driver, out);
	for (enum rule_kind kind = 0; kind < RULE_KINDS; kind++)
		add_rules(&def->driver.rules[kind], rule_keys[kind], out);
	add_counts(def, out);
}

static void add_made_file(const struct pmu *pmu, const struct placeholders *placeholders,
			  const char *path, const char *made, struct properties *out)
{
	const struct file *given = files_find(&pmu->def->files, path);

	if (given)
		add_file(given, placeholders, out);
	else if (made && !files_find_any(&pmu->def->files, path))
		property_add(out, PROPERTY_FILE, path, "%s", made);
}

static const char *cpu_list(const struct cpuset *cpus, struct arena *arena)
{
	AUTO_BUF struct buf list = { 0 };

	cpuset_print_list(cpus, &list);
	return arena_strdup(arena, buf_text(&list));
}

void properties_of_instance(const struct machine *machine, const struct pmu *pmu,
			    struct properties *out)
{
	const struct topology *topology = &machine->topology;
	const struct pmu_place place = { topology, pmu };
	const struct placeholders placeholders = pmu_placeholders(&place);
	const bool has_type = machine->layout == LAYOUT_STANDARD;
	const char *type = arena_printf(out->arena, "%u", pmu->type);
	struct cpuset cpus;

	property_add(out, PROPERTY_SETTING, "path", "%s", pmu->path);
	add_made_file(pmu, &placeholders, "type", has_type ? type : NULL, out);
	add_made_file(pmu, &placeholders, "event_source_id", has_type ? NULL : type, out);
	add_made_file(pmu, &placeholders, "perf_event_mux_interval_ms",
		      arena_printf(out->arena, "%d", pmu->mux_interval_ms), out);
	add_made_file(pmu, &placeholders, "cpumask",
		      pmu_cpumask(topology, pmu, &topology->online, &cpus)
			      ? cpu_list(&cpus, out->arena)
			      : NULL,
		      out);
	add_made_file(pmu, &placeholders, "cpus",
		      pmu_cpus(topology, pmu, &topology->online, &cpus)
			      ? cpu_list(&cpus, out->arena)
			      : NULL,
		      out);
	if (pmu->def->has_cpumask && pmu->def->driver.context == CONTEXT_CPU)
		property_add(out, PROPERTY_RULE, "scope", "%s", level_names[pmu->def->scope]);
	VEC_EACH(file, &pmu->def->files)
		if (file->kind != FILE_REMOVED && !is_made(file) && !is_field_or_event(file))
			add_file(file, &placeholders, out);
}
