#include "inspect/event_json.h"

#include "base/text.h"

static struct cpuset cpus_of(const struct topology *topology, const struct pmu *pmu)
{
	struct cpuset cpus;

	if (pmu && (pmu_cpumask(topology, pmu, &topology->online, &cpus) ||
		    pmu_cpus(topology, pmu, &topology->online, &cpus)))
		return cpus;
	return topology->online;
}

/* On the heap, or NULL. */
static char *read_note(const struct machine *machine, const struct pmu *pmu,
		       const struct named_event *event, const char *suffix)
{
	if (!pmu || !event)
		return NULL;

	AUTO_FREE char *path = xasprintf("events/%s.%s", event->name, suffix);

	return pmu_file_line(&machine->topology, pmu, path);
}

/* null if the file holds no number. */
static struct json_object *scale_json(const char *text)
{
	double scale;

	if (!text)
		return json_object_new_int(1);
	if (!parse_double(text, &scale))
		return NULL;
	return json_object_new_double(scale);
}

void event_counting_to_json(const struct machine *machine, const struct pmu *pmu,
			    const struct named_event *event, struct json_object *object)
{
	const struct cpuset cpus = cpus_of(&machine->topology, pmu);
	AUTO_FREE char *scale = read_note(machine, pmu, event, "scale");
	AUTO_FREE char *unit = read_note(machine, pmu, event, "unit");
	AUTO_BUF struct buf list = { 0 };

	cpuset_print_list(&cpus, &list);
	json_set_text(object, "cpus", buf_text(&list));
	json_object_object_add(object, "scale", scale_json(scale));
	json_set_text(object, "unit", unit ? unit : "");
}
