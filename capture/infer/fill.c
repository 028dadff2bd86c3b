#include "capture/infer/fill.h"

/* "perf list" shows the events, but not their scales and units. */
static bool is_ruled_out(const struct dump *dump, const struct dump_pmu *pmu, const char *path)
{
	if (!startswith(path, "events/") || !event_file_is_note(last_name(path)) ||
	    dump_pmu_has(pmu, path))
		return dump_pmu_lacks(dump, pmu, path);

	AUTO_FREE char *event = xstrndup(path, (size_t)(strrchr(path, '.') - path));

	if (!tree_find(pmu->files, event))
		return true;
	return dump_is_whole(dump, tree_child(pmu->files, "events")) ||
	       (!dump->lists_all_events && dump_pmu_lacks(dump, pmu, path));
}

size_t fill_pmu_path(struct dump *dump, struct dump_pmu *pmu, const char *path,
		     const struct tree_node *node)
{
	size_t filled = 0;

	if (is_ruled_out(dump, pmu, path))
		return 0;
	if (!tree_find(pmu->files, path) && dump_copy(dump, pmu->files, path, node) &&
	    node->kind != TREE_DIRECTORY)
		filled++;
	TREE_EACH(child, node) {
		AUTO_FREE char *below = xasprintf("%s/%s", path, child->name);

		filled += fill_pmu_path(dump, pmu, below, child);
	}
	return filled;
}
