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

static bool has(const struct node *folder, const char *name, enum node_kind kind)
{
	const struct node *child = tree_child(folder, name);

	return child && child->kind == kind;
}

/* Many devices have a "type", and some folders of /etc have "events". */
bool source_is_pmu(struct source *source, struct node *folder)
{
	if (folder->kind != NODE_FOLDER)
		return false;
	source_load(source, folder);
	return has(folder, "perf_event_mux_interval_ms", NODE_FILE) ||
	       has(folder, "format", NODE_FOLDER) ||
	       (has(folder, "type", NODE_FILE) &&
		(has(folder, "events", NODE_FOLDER) || has(folder, "cpumask", NODE_FILE) ||
		 has(folder, "cpus", NODE_FILE)));
}

static bool holds_pmu(struct source *source, struct node *folder)
{
	TREE_EACH(child, folder)
		if (source_is_pmu(source, child))
			return true;
	return false;
}

static bool holds_topology(struct source *source, struct node *devices)
{
	return source_lookup(source, devices, "system/cpu", NODE_FOLDER) ||
	       source_lookup(source, devices, "system/node", NODE_FOLDER);
}

struct root source_root_at(struct source *source, struct node *sys)
{
	return (struct root){
		.top = sys,
		.sys = sys,
		.devices = source_lookup(source, sys, "devices", NODE_FOLDER),
		.bus = source_lookup(source, sys, "bus/event_source/devices", NODE_FOLDER),
		.proc = streq(sys->name, "sys")
				? source_lookup(source, sys->parent, "proc", NODE_FOLDER)
				: NULL,
	};
}

static bool is_sys(struct source *source, struct node *folder)
{
	if (!folder || folder->kind != NODE_FOLDER || streq(folder->name, "event_source"))
		return false;

	const struct root root = source_root_at(source, folder);

	return root.bus || (root.devices && (holds_topology(source, root.devices) ||
					     holds_pmu(source, root.devices)));
}

static void search_folder(struct search *search, struct node *folder, int depth)
{
	struct source *source = search->source;

	if (source_load(source, folder)->kind != NODE_FOLDER || depth > MAX_ROOT_DEPTH)
		return;
	if (is_sys(source, folder)) {
		VEC_PUSH(&search->trees, source_root_at(source, folder));
		return;
	}
	if (holds_topology(source, folder)) {
		VEC_PUSH(&search->trees, (struct root){ .top = folder, .devices = folder });
		return;
	}
	if (depth == 0 && source_is_pmu(source, folder))
		VEC_PUSH(&search->loose, (struct root){ .top = folder, .pmu = folder });
	else if (holds_pmu(source, folder) ||
		 (streq(folder->name, "devices") && streq(folder->parent->name, "event_source")))
		VEC_PUSH(&search->loose, (struct root){ .top = folder, .bus = folder });

	/* Beside a "sys" lies the rest of a file system, which is not worth a walk. */
	const bool is_top = is_sys(source, tree_child(folder, "sys"));

	TREE_EACH(child, folder)
		if (child->kind == NODE_FOLDER &&
		    (is_top ? is_sys(source, child)
			    : !source_is_pmu(source, child) || is_sys(source, child)))
			search_folder(search, child, depth + 1);
}

struct roots source_find_roots(struct source *source)
{
	struct search search = { .source = source };

	search_folder(&search, source->tree->root, 0);
	free(search.trees.n ? search.loose.at : search.trees.at);
	return search.trees.n ? search.trees : search.loose;
}
