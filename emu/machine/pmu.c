#include "emu/machine/pmu.h"

#include "base/text.h"
#include "emu/event/terms.h"

bool event_file_is_note(const char *name)
{
	return endswith(name, ".scale") || endswith(name, ".unit") || endswith(name, ".per-pkg") ||
	       endswith(name, ".snapshot");
}

/* The name of a readable file directly in @directory, or NULL. */
static const char *name_in(const struct file *file, const char *directory)
{
	return file->kind == FILE_BYTES ? file_name_in(file, directory) : NULL;
}

void pmu_index_files(struct pmu_def *def, struct arena *arena)
{
	def->events.at = arena_alloc(arena, def->files.n, sizeof(*def->events.at));
	def->events.room = def->files.n;
	VEC_EACH(file, &def->files) {
		struct field field = { .name = name_in(file, "format/") };
		const char *event = name_in(file, "events/");
		struct error ignored;

		if (field.name) {
			field_parse(file->data, &field, &ignored);
			ARENA_PUSH(arena, &def->fields, field);
		} else if (event && !event_file_is_note(event)) {
			ARENA_PUSH(arena, &def->events,
				   (struct named_event){
					   .name = event, .terms = file->data, .file = file });
		}
	}
	pmu_index_events(def);
}

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(((const struct named_event *)a)->name,
			  ((const struct named_event *)b)->name);
}

static int compare_events(const void *a, const void *b)
{
	return compare_names(a, b)
		       ?: strcmp(((const struct named_event *)a)->name,
				 ((const struct named_event *)b)->name);
}

void pmu_index_events(struct pmu_def *def)
{
	VEC_SORT(&def->events, compare_events);
	VEC_EACH(event, &def->events)
		event->state = terms_encode_event(def, event, &event->config);
}

static int compare_fields(const void *a, const void *b)
{
	return strcmp(((const struct field *)a)->name, ((const struct field *)b)->name);
}

const struct field *pmu_find_field(const struct pmu_def *def, const char *name)
{
	const struct field key = { .name = name };

	return VEC_SEARCH(&def->fields, &key, compare_fields);
}

struct field pmu_term_field(const struct pmu_def *def, const char *name)
{
	const struct field *field = pmu_find_field(def, name);
	const int word = config_word(name);

	if (word >= 0)
		return (struct field){ config_names[word], UINT64_MAX, word };
	return field ? *field : (struct field){ 0 };
}

const struct named_event *pmu_find_event(const struct pmu_def *def, const char *name)
{
	const struct named_event key = { .name = name };

	return VEC_SEARCH(&def->events, &key, compare_events)
		       ?: VEC_SEARCH(&def->events, &key, compare_names);
}

const struct named_event *pmu_find_config(const struct pmu_def *def, const struct config *config)
{
	const struct named_event *found = NULL;

	VEC_EACH(event, &def->events) {
		if (event->state != EVENT_COMPLETE || !config_equal(&event->config, config))
			continue;
		if (event->file)
			return event;
		found = found ?: event;
	}
	return found;
}

bool pmu_lost_event(const struct pmu_def *def, const char *name)
{
	AUTO_FREE char *path = xasprintf("events/%s", name);

	return pmu_find_event(def, name) || files_find_any(&def->files, path) ||
	       files_find_any(&def->files, "events");
}

bool pmu_serves(const struct topology *topology, const struct pmu *pmu, int cpu)
{
	return cpuset_has(&topology->present, cpu) &&
	       topology->levels[pmu->def->per].of[cpu] == pmu->unit;
}

static void add_first_online(const struct topology *topology, const struct pmu *pmu,
			     const struct cpuset *online, int group, struct cpuset *set)
{
	const struct cpu_partition *scope = &topology->levels[pmu->def->scope];

	for (int32_t i = scope->start[group]; i < scope->start[group + 1]; i++)
		if (cpuset_has(online, scope->cpus[i]) &&
		    pmu_serves(topology, pmu, scope->cpus[i])) {
			cpuset_add(set, scope->cpus[i]);
			return;
		}
}

bool pmu_cpumask(const struct topology *topology, const struct pmu *pmu,
		 const struct cpuset *online, struct cpuset *ret)
{
	const struct pmu_def *def = pmu->def;
	const struct cpu_partition *scope = &topology->levels[def->scope];
	const struct cpu_partition *per = &topology->levels[def->per];

	*ret = (struct cpuset){ 0 };
	if (def->cpumask) {
		CPUSET_EACH(cpu, def->cpumask)
			if (cpuset_has(online, cpu) || !cpuset_has(&topology->present, cpu))
				cpuset_add(ret, cpu);
			else
				add_first_online(topology, pmu, online, scope->of[cpu], ret);
	} else if (def->has_cpumask && def->per == LEVEL_MACHINE) {
		for (int group = 0; group < scope->count; group++)
			add_first_online(topology, pmu, online, group, ret);
	} else if (def->has_cpumask) {
		for (int32_t i = per->start[pmu->unit], last = -1; i < per->start[pmu->unit + 1];
		     i++)
			if (scope->of[per->cpus[i]] != last) {
				last = scope->of[per->cpus[i]];
				add_first_online(topology, pmu, online, last, ret);
			}
	}
	return def->has_cpumask;
}

bool pmu_cpus(const struct topology *topology, const struct pmu *pmu, const struct cpuset *online,
	      struct cpuset *ret)
{
	struct cpuset offline = topology->present;

	*ret = pmu->def->cpus ? *pmu->def->cpus : (struct cpuset){ 0 };
	cpuset_subtract(&offline, online);
	cpuset_subtract(ret, &offline);
	return pmu->def->cpus;
}

static bool fill_placeholder(const void *context, const char *name, struct buf *out)
{
	const struct pmu_place *place = context;
	const struct topology *topology = place->topology;
	const struct pmu *pmu = place->pmu;
	const struct cpu_partition *per = &topology->levels[pmu->def->per];
	const int cpu = per->cpus[per->start[pmu->unit]];

	if (strcaseeq(name, "n")) {
		buf_printf(out, "%d", pmu->number);
	} else if (strcaseeq(name, "i")) {
		buf_printf(out, "%d", pmu->index);
	} else if (strcaseeq(name, "socket") || strcaseeq(name, "node")) {
		buf_printf(out, "%d",
			   topology_id(topology,
				       strcaseeq(name, "node") ? LEVEL_NODE : LEVEL_SOCKET, cpu));
	} else if (strcaseeq(name, "cpus")) {
		buf_puts(out, per->lists[pmu->unit]);
	} else {
		return false;
	}
	return true;
}

struct placeholders pmu_placeholders(const struct pmu_place *place)
{
	return (struct placeholders){ .fill = fill_placeholder,
				      .context = place,
				      .turn = place->pmu->turn };
}

char *pmu_file_line(const struct topology *topology, const struct pmu *pmu, const char *path)
{
	const struct file *file = files_find(&pmu->def->files, path);
	const struct pmu_place place = { topology, pmu };
	const struct placeholders placeholders = pmu_placeholders(&place);
	AUTO_BUF struct buf content = { 0 };
	struct error ignored;

	if (!file || file->kind > FILE_LIST ||
	    file_content(file, &placeholders, &content, &ignored) < 0)
		return NULL;
	return xstrdup(text_trim(content.data));
}
