#include "base/text.h"
#include "cli/show.h"
#include "inspect/property_cpuid.h"
#include "inspect/property_machine.h"
#include "inspect/property_pmu.h"

static struct json_object *add_array(struct json_object *object, const char *key)
{
	struct json_object *array = json_object_new_array();

	json_object_object_add(object, key, array);
	return array;
}

static struct json_object *add_item(struct json_object *array)
{
	struct json_object *item = json_object_new_object();

	json_object_array_add(array, item);
	return item;
}

static void add_groups(struct json_object *array, const struct cpu_partition *groups,
		       const struct cpuset *present)
{
	for (int group = 0; group < groups->count; group++) {
		struct json_object *item = add_item(array);
		struct cpuset cpus;

		partition_cpus(groups, group, present, &cpus);
		json_set_int(item, "id", groups->ids[group]);
		json_set_cpus(item, "cpus", &cpus);
	}
}

static void add_nodes(struct json_object *array, const struct topology *topology)
{
	VEC_EACH(node, &topology->nodes) {
		struct json_object *item = add_item(array);
		struct cpuset cpus = { 0 };

		if (node->group >= 0)
			partition_cpus(&topology->levels[LEVEL_NODE], node->group,
				       &topology->present, &cpus);
		json_set_int(item, "id", node->id);
		json_set_cpus(item, "cpus", &cpus);
		json_set_hex(item, "memory", node->memory);
	}
}

static void add_caches(struct json_object *array, const struct topology *topology)
{
	VEC_EACH(cache, &topology->caches) {
		struct json_object *item = add_item(array);

		json_set_int(item, "level", cache->level);
		json_set_text(item, "type", cache->type);
		json_set_hex(item, "size", cache->size);
		add_groups(add_array(item, "groups"), &cache->groups, &topology->present);
	}
}

static void add_properties(struct json_object *array, const struct properties *properties,
			   enum property_kind kind)
{
	VEC_EACH(property, properties)
		if (property->kind == kind && !property->is_derived) {
			struct json_object *item = add_item(array);

			json_set_text(item, "name", property->name);
			json_set_text(item, "value", property->value);
		}
}

static void add_workload(struct json_object *array, const struct timeline *timeline)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct properties properties = { .arena = &arena };

	properties_of_workload(timeline, &properties);
	add_properties(array, &properties, PROPERTY_SETTING);
}

static void add_cpuid_leaves(struct json_object *array, const struct machine *machine)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct properties properties = { .arena = &arena };

	properties_of_cpuid(machine, &properties);
	add_properties(array, &properties, PROPERTY_SETTING);
}

struct json_object *machine_to_json(const struct machine *machine)
{
	const struct topology *topology = &machine->topology;
	struct json_object *object = json_object_new_object();

	json_set_text(object, "name", machine->name);
	json_set_text(object, "description", machine->description);
	json_set_text(object, "source", machine->source);
	json_set_text(object, "cpuid", machine->cpuid);
	json_set_text(object, "kernel", machine_kernel_name(machine));
	json_set_cpus(object, "possible", &topology->possible);
	json_set_cpus(object, "present", &topology->present);
	json_set_cpus(object, "online", &topology->online);
	add_groups(add_array(object, "sockets"), &topology->levels[LEVEL_SOCKET],
		   &topology->present);
	add_nodes(add_array(object, "nodes"), topology);
	add_groups(add_array(object, "cores"), &topology->levels[LEVEL_CORE], &topology->present);
	add_caches(add_array(object, "caches"), topology);
	add_cpuid_leaves(add_array(object, "cpuid_leaves"), machine);
	add_workload(add_array(object, "workload"), &machine->timeline);

	struct json_object *pmus = add_array(object, "pmus");

	VEC_EACH(pmu, &machine->pmus)
		json_object_array_add(pmus, pmu_to_json(machine, pmu, false));
	return object;
}

static void add_fields(struct json_object *array, const struct pmu_def *def)
{
	VEC_EACH(field, &def->catalog.fields) {
		struct json_object *item = add_item(array);

		json_set_text(item, "name", field->name);
		json_set_text(item, "word", field->bits ? config_names[field->word] : NULL);
		json_set_hex(item, "mask", field->bits);
	}
}

static void add_events(struct json_object *array, const struct pmu_def *def)
{
	VEC_EACH(event, &def->catalog.events) {
		struct json_object *item = add_item(array);
		AUTO_FREE char *terms = xstrdup(event->terms);

		json_set_text(item, "name", event->name);
		json_set_text(item, "terms", text_trim(terms));
		json_set_bool(item, "vendor", !event->file);
		for (int word = 0; word < CONFIG_WORDS; word++)
			json_object_object_add(item, config_names[word],
					       event->state == EVENT_COMPLETE
						       ? json_hex(event->config.words[word])
						       : NULL);
	}
}

struct json_object *pmu_to_json(const struct machine *machine, const struct pmu *pmu, bool in_full)
{
	struct json_object *object = json_object_new_object();
	AUTO_ARENA struct arena arena = { 0 };
	struct properties properties = { .arena = &arena };
	const struct topology *topology = &machine->topology;
	struct cpuset cpumask;
	struct cpuset cpus;
	const bool has_cpumask = pmu_cpumask(topology, pmu, &topology->online, &cpumask);
	const bool has_cpus = pmu_cpus(topology, pmu, &topology->online, &cpus);

	json_set_text(object, "name", pmu->name);
	json_set_text(object, "section", pmu->def->section);
	json_set_int(object, "type", pmu->type);
	json_set_text(object, "path", pmu->path);
	json_set_bool(object, "core", pmu->def->driver.takes_generic);
	json_set_cpus(object, "cpumask", has_cpumask ? &cpumask : NULL);
	json_set_cpus(object, "cpus", has_cpus ? &cpus : NULL);
	if (!in_full)
		return object;
	properties_of_instance(machine, pmu, &properties);
	properties_of_def(pmu->def, &properties);
	add_fields(add_array(object, "fields"), pmu->def);
	add_events(add_array(object, "events"), pmu->def);
	add_properties(add_array(object, "files"), &properties, PROPERTY_FILE);
	add_properties(add_array(object, "rules"), &properties, PROPERTY_RULE);
	return object;
}
