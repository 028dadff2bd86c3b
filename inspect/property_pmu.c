#include "inspect/property_pmu.h"

#include <inttypes.h>

#include "base/text.h"
#include "emu/event/terms.h"
#include "emu/machine/keys.h"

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

static void add_field(const struct pmu_def *def, const struct field *field, struct properties *out)
{
	AUTO_FREE char *path = xasprintf("format/%s", field->name);
	AUTO_FREE char *written = file_line(files_find(&def->files, path));
	AUTO_BUF struct buf text = { 0 };

	if (field->bits)
		field_print(field, &text);
	else
		buf_puts(&text, written);
	property_add(out, PROPERTY_FIELD, field->name, "%s", buf_text(&text));
}

static void print_counters(uint64_t counters, struct buf *out)
{
	const struct cpuset general = { .words = { counters & GENERAL_COUNTERS } };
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
	pmu_print_config(&event->config, &meaning);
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

	if (file->kind != FILE_BYTES)
		return false;
	if (event)
		return !event_file_is_note(event);
	return file_name_in(file, "format/") != NULL;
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

void properties_of_def(const struct pmu_def *def, struct properties *out)
{
	VEC_EACH(field, &def->catalog.fields)
		add_field(def, field, out);
	VEC_EACH(event, &def->catalog.events)
		add_event(def, event, out);
	properties_of_keys(driver_keys, def, PROPERTY_RULE, out);
	properties_of_keys(rate_keys, def, PROPERTY_RULE, out);
	properties_of_keys(formula_keys, def, PROPERTY_RULE, out);
}

/* @made is the text that pmufs gives the file, or NULL if it makes none. */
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
	const struct pmu_place place = { .topology = topology, .pmu = pmu };
	const struct placeholders placeholders = pmu_placeholders(&place);
	const bool has_type = machine->layout == LAYOUT_STANDARD;
	const char *type = arena_printf(out->arena, "%u", pmu->type);
	const char *cpumask = NULL;
	const char *cpus = NULL;
	struct cpuset set;

	if (pmu_cpumask(topology, pmu, &topology->online, &set))
		cpumask = cpu_list(&set, out->arena);
	if (pmu_cpus(topology, pmu, &topology->online, &set))
		cpus = cpu_list(&set, out->arena);
	property_add(out, PROPERTY_SETTING, "path", "%s", pmu->path);
	add_made_file(pmu, &placeholders, "type", has_type ? type : NULL, out);
	add_made_file(pmu, &placeholders, "event_source_id", has_type ? NULL : type, out);
	add_made_file(pmu, &placeholders, "perf_event_mux_interval_ms",
		      arena_printf(out->arena, "%d", pmu->mux_interval_ms), out);
	add_made_file(pmu, &placeholders, "cpumask", cpumask, out);
	add_made_file(pmu, &placeholders, "cpus", cpus, out);
	if (pmu->def->has_cpumask && pmu->def->driver.context == CONTEXT_CPU)
		property_add(out, PROPERTY_RULE, "scope", "%s", level_names[pmu->def->scope]);
	VEC_EACH(file, &pmu->def->files)
		if (file->kind != FILE_REMOVED && !is_made(file) && !is_field_or_event(file))
			add_file(file, &placeholders, out);
}
