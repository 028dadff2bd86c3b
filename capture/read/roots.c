#include "capture/read/roots.h"

enum {
	MAX_ROOT_DEPTH = 32
};

struct root_search {
	struct dump_source *source;
	struct source_roots trees;
	struct source_roots loose; /* PMUs with no tree around them. */
};

static bool has(const struct tree_node *directory, const char *name, enum tree_node_kind kind)
{
	const struct tree_node *child = tree_child(directory, name);

	return child && child->kind == kind;
}

/* Many devices have a "type", and some directories of /etc have "events". */
bool source_is_pmu(struct dump_source *source, struct tree_node *directory)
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

static bool holds_pmu(struct dump_source *source, struct tree_node *directory)
{
	TREE_EACH(child, directory)
		if (source_is_pmu(source, child))
			return true;
	return false;
}

static bool holds_topology(struct dump_source *source, struct tree_node *devices)
{
	return source_lookup(source, devices, "system/cpu", TREE_DIRECTORY) ||
	       source_lookup(source, devices, "system/node", TREE_DIRECTORY);
}

struct source_root source_root_at(struct dump_source *source, struct tree_node *sys)
{
	struct source_root root = {
		.top = sys,
		.sys = sys,
		.devices = source_lookup(source, sys, "devices", TREE_DIRECTORY),
		.bus = source_lookup(source, sys, "bus/event_source/devices", TREE_DIRECTORY),
	};

	if (streq(sys->name, "sys"))
		root.proc = source_lookup(source, sys->parent, "proc", TREE_DIRECTORY);
	return root;
}

static bool is_sys(struct dump_source *source, struct tree_node *directory)
{
	if (!directory || directory->kind != TREE_DIRECTORY ||
	    streq(directory->name, "event_source"))
		return false;

	const struct source_root root = source_root_at(source, directory);

	return root.bus || (root.devices && (holds_topology(source, root.devices) ||
					     holds_pmu(source, root.devices)));
}

static void search_directory(struct root_search *search, struct tree_node *directory, int depth)
{
	struct dump_source *source = search->source;

	if (source_load(source, directory)->kind != TREE_DIRECTORY || depth > MAX_ROOT_DEPTH)
		return;
	if (is_sys(source, directory)) {
		VEC_PUSH(&search->trees, source_root_at(source, directory));
		return;
	}
	if (holds_topology(source, directory)) {
		VEC_PUSH(&search->trees,
			 (struct source_root){ .top = directory, .devices = directory });
		return;
	}
	if (depth == 0 && source_is_pmu(source, directory))
		VEC_PUSH(&search->loose,
			 (struct source_root){ .top = directory, .pmu = directory });
	else if (holds_pmu(source, directory) || (streq(directory->name, "devices") &&
						  streq(directory->parent->name, "event_source")))
		VEC_PUSH(&search->loose,
			 (struct source_root){ .top = directory, .bus = directory });

	/* Beside a "sys" lies the rest of a file system, which is not worth a walk. */
	const bool is_top = is_sys(source, tree_child(directory, "sys"));

	TREE_EACH(child, directory)
		if (child->kind == TREE_DIRECTORY &&
		    (is_sys(source, child) || (!is_top && !source_is_pmu(source, child))))
			search_directory(search, child, depth + 1);
}

struct source_roots source_find_roots(struct dump_source *source)
{
	struct root_search search = { .source = source };

	search_directory(&search, source->tree->root, 0);
	if (!search.trees.n)
		return search.loose;
	free(search.loose.at);
	return search.trees;
}
