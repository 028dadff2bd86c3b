#include "fs/render/powercap.h"

#include <inttypes.h>

#include "base/text.h"
#include "fs/render/given_files.h"

/* Linux names it so on AMD's CPUs too. */
#define CONTROL_TYPE "intel-rapl"

enum zone_place {
	ZONE_PACKAGE,
	ZONE_IN_PACKAGE,
	ZONE_PLATFORM
};

/* Linux's two names for each RAPL domain, in the order in which it numbers the zones. */
static const struct zone_kind {
	const char *zone;
	const char *event;
	enum zone_place place;
} zone_kinds[] = {
	{ .zone = "package", .event = "energy-pkg", .place = ZONE_PACKAGE },
	{ .zone = "core", .event = "energy-cores", .place = ZONE_IN_PACKAGE },
	{ .zone = "uncore", .event = "energy-gpu", .place = ZONE_IN_PACKAGE },
	{ .zone = "dram", .event = "energy-ram", .place = ZONE_IN_PACKAGE },
	{ .zone = "psys", .event = "energy-psys", .place = ZONE_PLATFORM },
};

struct zone_renderer {
	struct renderer *renderer;
	struct tree_node *class;
	struct tree_node *control_type;
};

static bool find_event(const struct machine *machine, const struct zone_kind *kind,
		       struct powercap_event *ret)
{
	ret->pmu = machine_find_pmu(machine, "power");
	if (!ret->pmu)
		return false;
	ret->event = catalog_find_event(&ret->pmu->def->catalog, kind->event);
	if (!ret->event || ret->event->state != EVENT_COMPLETE)
		return false;

	AUTO_FREE char *path = xasprintf("events/%s.scale", kind->event);
	AUTO_FREE char *scale = pmu_file_line(&machine->topology, ret->pmu, path);

	/* Linux's own unit serves where the profile's is missing or malformed. */
	if (!scale || !parse_double(scale, &ret->joules_per_count) || ret->joules_per_count <= 0)
		ret->joules_per_count = 0x1p-32;
	return true;
}

static struct tree_node *render_device(const struct zone_renderer *z, struct tree_node *parent,
				       const char *name)
{
	struct tree_node *directory = renderer_directory(z->renderer, parent, name);

	renderer_text(z->renderer, directory, "enabled", "1");
	renderer_knob(renderer_file(z->renderer, directory, "uevent"), 0644, KNOB_UEVENT, 0);
	renderer_link(z->renderer, directory, "subsystem", z->class);
	renderer_link(z->renderer, z->class, name, directory);
	return directory;
}

/* Adds @parent's next zone: intel-rapl has intel-rapl:0, which has intel-rapl:0:0. */
static struct tree_node *render_zone(const struct zone_renderer *z, struct tree_node *parent,
				     unsigned int number, const char *name)
{
	if (!parent)
		return NULL;

	AUTO_FREE char *id = xasprintf("%s:%x", parent->name, number);
	struct tree_node *zone = render_device(z, parent, id);
	struct tree_node *energy = renderer_text(z->renderer, zone, POWERCAP_ENERGY_FILE, "0");

	if (energy)
		energy->mode = 0400;
	renderer_line(z->renderer, zone, "max_energy_range_uj", "%" PRIu64, POWERCAP_MAX_ENERGY_UJ);
	renderer_text(z->renderer, zone, "name", name);
	renderer_link(z->renderer, zone, "device", parent);
	return zone;
}

static char *package_name(const struct topology *topology, int cpu, bool is_per_die)
{
	const int socket = topology_id(topology, LEVEL_SOCKET, cpu);

	if (is_per_die)
		return xasprintf("package-%d-die-%d", socket,
				 topology_id(topology, LEVEL_DIE, cpu));
	return xasprintf("package-%d", socket);
}

/* There is a package's zone for each CPU on which the PMU counts. */
static void render_zones(const struct zone_renderer *z, const struct cpuset *cpus)
{
	const struct machine *machine = z->renderer->machine;
	const bool is_per_die = cpuset_count(cpus) > machine->topology.levels[LEVEL_SOCKET].count;
	unsigned int top_zones = 0;

	CPUSET_EACH(cpu, cpus) {
		AUTO_FREE char *name = package_name(&machine->topology, cpu, is_per_die);
		struct tree_node *package = NULL;
		unsigned int inner_zones = 0;

		for (size_t i = 0; i < ARRAY_SIZE(zone_kinds); i++) {
			const struct zone_kind *kind = &zone_kinds[i];
			struct powercap_event event;

			if (!find_event(machine, kind, &event))
				continue;
			if (kind->place == ZONE_PACKAGE)
				package = render_zone(z, z->control_type, top_zones++, name);
			else if (kind->place == ZONE_IN_PACKAGE)
				render_zone(z, package, inner_zones++, kind->zone);
			else if (cpu == cpuset_next(cpus, 0))
				render_zone(z, z->control_type, top_zones++, kind->zone);
		}
	}
}

void render_powercap(struct renderer *renderer)
{
	const struct topology *topology = &renderer->machine->topology;
	struct zone_renderer z = { .renderer = renderer };
	struct powercap_event package;
	struct cpuset cpus;

	if (!find_event(renderer->machine, &zone_kinds[0], &package) ||
	    !pmu_cpumask(topology, package.pmu, &topology->online, &cpus) ||
	    !may_derive(renderer, renderer->sys, POWERCAP_CLASS_PATH) ||
	    !may_derive(renderer, renderer->sys, POWERCAP_DEVICES_PATH))
		return;

	struct tree_node *devices =
		renderer_directory(renderer, renderer->sys, POWERCAP_DEVICES_PATH);

	z.class = renderer_directory(renderer, renderer->sys, POWERCAP_CLASS_PATH);
	if (!z.class)
		return;
	z.class->is_complete = true;
	devices->is_complete = true;
	z.control_type = render_device(&z, devices, CONTROL_TYPE);
	cpuset_intersect(&cpus, &topology->present);
	render_zones(&z, &cpus);
}

bool powercap_find_event(const struct machine *machine, const struct tree_node *zone,
			 struct powercap_event *ret)
{
	const struct tree_node *name = tree_child(zone, "name");

	if (!name || name->is_given)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(zone_kinds); i++)
		if (startswith(name->data, zone_kinds[i].zone))
			return find_event(machine, &zone_kinds[i], ret);
	return false;
}
