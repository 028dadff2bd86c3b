/* Finds where in a source a machine's tree begins. */
#include "capture/read/source.h"

enum {
	MAX_ROOT_DEPTH = 32
};

struct search {
	struct source *source;
	struct roots trees;
	struct roots loose; /* PMUs with no tree around them. */
};

static bool has(const struct tree_node *directory, const char *name, enum tree_node_kind kind)
{
	const struct tree_node *child = tree_child(directory, name);

	return child && child->kind == kind;
}

/* Many devices have a "type", and some directories of /etc have "events". */
bool source_is_pmu(struct source *source, struct tree_node *directory)
{
	if (directory->kind != TREE_DIRECTORY)
		return false;
	source_load(source, directory);
	return has(directory, "perf_event_mux_interval_ms", TREE_FILE) ||
	       has(directory, "format", TREE_DIRECTORY) ||
	       (has(directory, "type", TREE_FILE) &&
		(has(directory, "events", TREE_DIRECTORY) || has(directory, "cpumask", TREE_FILE) ||
		 has(directory, "cpus", TREE_FILE)));
}

static bool holds_pmu(struct source *source, struct tree_node *directory)
{
	TREE_EACH(child, directory)
		if (source_is_pmu(source, child))
			return true;
	return false;
}

static bool holds_topology(struct source *source, struct tree_node *devices)
{
	return source_lookup(source, devices, "system/cpu", TREE_DIRECTORY) ||
	       source_lookup(source, devices, "system/node", TREE_DIRECTORY);
}

struct root source_root_at(struct source *source, struct tree_node *sys)
{
	return (struct root){
		.top = sys,
		.sys = sys,
		.devices = source_lookup(source, sys, "devices", TREE_DIRECTORY),
		.bus = source_lookup(source, sys, "bus/event_source/devices", TREE_DIRECTORY),
		.proc = streq(sys->name, "sys")
				? source_lookup(source, sys->parent, "proc", TREE_DIRECTORY)
				: NULL,
	};
}

static bool is_sys(struct source *source, struct tree_node *directory)
{
	if (!directory || directory->kind != TREE_DIRECTORY ||
	    streq(directory->name, "event_source"))
		return false;

	const struct root root = source_root_at(source, directory);

	return root.bus || (root.devices && (holds_topology(source, root.devices) ||
					     holds_pmu(source, root.devices)));
}

static void search_directory(struct search *search, struct tree_node *directory, int depth)
{
	struct source *source = search->source;

	if (source_load(source, directory)->kind != TREE_DIRECTORY || depth > MAX_ROOT_DEPTH)
		return;
	if (is_sys(source, directory)) {
		VEC_PUSH(&search->trees, source_root_at(source, directory));
		return;
	}
	if (holds_topology(source, directory)) {
		VEC_PUSH(&search->trees, (struct root){ .top = directory, .devices = directory });
		return;
	}
	if (depth == 0 && source_is_pmu(source, directory))
		VEC_PUSH(&search->loose, (struct root){ .top = directory, .pmu = directory });
	else if (holds_pmu(source, directory) || (streq(directory->name, "devices") &&
						  streq(directory->parent->name, "event_source")))
		VEC_PUSH(&search->loose, (struct root){ .top = directory, .bus = directory });

	/* Beside a "sys" lies the rest of a file system, which is not worth a walk. */
	const bool is_top = is_sys(source, tree_child(directory, "sys"));

	TREE_EACH(child, directory)
		if (child->kind == TREE_DIRECTORY &&
		    (is_top ? is_sys(source, child)
			    : !source_is_pmu(source, child) || is_sys(source, child)))
			search_directory(search, child, depth + 1);
}

struct roots source_find_roots(struct source *source)
{
	struct search search = { .source = source };

	search_directory(&search, source->tree->root, 0);
	free(search.trees.n ? search.loose.at : search.trees.at);
	return search.trees.n ? search.trees : search.loose;
}
