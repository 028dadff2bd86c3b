#include "run/host_pci.h"

#include <limits.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"

#define HOST_DEVICES "/sys/bus/pci/devices"
#define HOST_BUSES "/sys/class/pci_bus"

enum {
	NO_NODE = -1
};

struct pci_planner {
	const struct topology *topology;
	struct tree *tree;
	struct overlay_plan *plan;
};

/* The real path of a device or bus, which lives as long as the plan; NULL if it has gone. */
static const char *resolve(struct pci_planner *p, const char *list, const char *name)
{
	struct arena *arena = &p->plan->arena;
	char target[PATH_MAX] = { 0 };

	if (readlink(arena_printf(arena, "%s/%s", list, name), target, sizeof(target) - 1) < 0)
		return NULL;

	const char *below_sys = strstr(target, "devices/");

	return below_sys ? arena_printf(arena, "/sys/%s", below_sys) : NULL;
}

static int64_t read_host_node(struct pci_planner *p, const char *device)
{
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;
	int64_t node;

	if (io_read_file(arena_printf(&p->plan->arena, "%s/numa_node", device), MAX_FILE_SIZE,
			 &text, &ignored) < 0 ||
	    !parse_i64(text_trim(text.data), &node))
		return NO_NODE;
	return node;
}

/* The machine's node that stands in for the host's. NULL means all CPUs, as -1 does in Linux. */
static const struct numa_node *machine_node_for(const struct topology *topology, int64_t host_node)
{
	const struct numa_node *first_with_cpus = NULL;

	if (host_node < 0)
		return NULL;
	VEC_EACH(node, &topology->nodes) {
		if (node->group < 0)
			continue;
		if (node->id == host_node)
			return node;
		if (!first_with_cpus)
			first_with_cpus = node;
	}
	return first_with_cpus;
}

static void add_line(struct tree *tree, struct tree_node *directory, const char *name,
		     struct buf *text)
{
	buf_putc(text, '\n');
	tree_set_data(tree, tree_make(tree, directory, name, TREE_FILE), text->data, text->size);
	buf_cut(text, 0);
}

/* The files that all devices on @node share. They lie beside "sys", where no program looks. */
static const struct tree_node *locality_files(struct pci_planner *p, const struct numa_node *node)
{
	const int id = node ? node->id : NO_NODE;
	AUTO_FREE char *path = xasprintf("pci/%d", id);
	struct tree_node *directory = tree_make(p->tree, p->tree->root, path, TREE_DIRECTORY);
	struct cpuset cpus = p->topology->online;
	AUTO_BUF struct buf text = { 0 };

	if (directory->child_count > 0)
		return directory;
	if (node)
		partition_cpus(&p->topology->levels[LEVEL_NODE], node->group, &p->topology->online,
			       &cpus);
	cpuset_print_list(&cpus, &text);
	add_line(p->tree, directory, "list", &text);
	cpuset_print_mask(&cpus, p->topology->cpu_limit, &text);
	add_line(p->tree, directory, "mask", &text);
	buf_printf(&text, "%d", id);
	add_line(p->tree, directory, "node", &text);
	return directory;
}

/* A file that the profile gives for this device stays the profile's. */
static void replace(struct pci_planner *p, const char *device, const char *name,
		    const struct tree_node *replacement)
{
	const char *path = arena_printf(&p->plan->arena, "%s/%s", device, name);
	const struct tree_node *own = tree_find(p->tree->root, path + 1);

	if (!own || !own->is_given)
		ARENA_PUSH(&p->plan->arena, &p->plan->patches,
			   (struct overlay_patch){ .kind = PATCH_REPLACE,
						   .path = path,
						   .replacement = replacement });
}

/* Each mount costs time, so a user who can't write there anyway gets none. */
static void make_read_only(struct pci_planner *p, const char *path)
{
	const struct tree_node *own = tree_find(p->tree->root, path + 1);

	if (own && own->is_given)
		return;
	if (geteuid() == 0 || euidaccess(path, W_OK) == 0)
		ARENA_PUSH(&p->plan->arena, &p->plan->patches,
			   (struct overlay_patch){ .kind = PATCH_READ_ONLY, .path = path });
}

static void plan_device(struct pci_planner *p, const char *device)
{
	const int64_t host_node = read_host_node(p, device);
	const struct numa_node *node = machine_node_for(p->topology, host_node);
	const struct tree_node *files = locality_files(p, node);

	replace(p, device, "local_cpulist", tree_child(files, "list"));
	replace(p, device, "local_cpus", tree_child(files, "mask"));
	if (host_node != (node ? node->id : NO_NODE))
		replace(p, device, "numa_node", tree_child(files, "node"));
	make_read_only(p, arena_printf(&p->plan->arena, "%s/config", device));
}

/* A bus is on the node of the bridge that leads to it. */
static void plan_bus(struct pci_planner *p, const char *bus)
{
	const int64_t host_node =
		read_host_node(p, arena_printf(&p->plan->arena, "%s/device", bus));
	const struct tree_node *files = locality_files(p, machine_node_for(p->topology, host_node));

	replace(p, bus, "cpulistaffinity", tree_child(files, "list"));
	replace(p, bus, "cpuaffinity", tree_child(files, "mask"));
}

static void plan_each(struct pci_planner *p, const char *list,
		      void (*plan_one)(struct pci_planner *p, const char *path))
{
	struct strings names = { 0 };

	io_list_directory(list, &p->plan->arena, &names);
	VEC_EACH(name, &names) {
		const char *path = resolve(p, list, *name);

		if (path)
			plan_one(p, path);
	}
}

void host_pci_plan(const struct machine *machine, struct tree *tree, struct overlay_plan *plan)
{
	struct pci_planner p = { .topology = &machine->topology, .tree = tree, .plan = plan };

	plan_each(&p, HOST_DEVICES, plan_device);
	plan_each(&p, HOST_BUSES, plan_bus);
	make_read_only(&p, "/proc/bus/pci");
}
