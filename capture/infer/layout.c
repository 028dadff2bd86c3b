#include "capture/infer/layout.h"

static bool has_event_directories(const struct dump *dump)
{
	VEC_EACH(pmu, &dump->pmus)
		if (!tree_child((*pmu)->files, "event_source_id") ||
		    tree_child((*pmu)->files, "type"))
			return false;
	return dump->pmus.n > 0;
}

/* events/NAME/config becomes events/NAME, and events/NAME/scale becomes events/NAME.scale. */
static void flatten_event(struct dump *dump, struct tree_node *events, struct tree_node *directory)
{
	AUTO_BUF struct buf terms = { 0 };

	for (int word = 0; word < CONFIG_WORDS; word++) {
		const char *value = dump_line(dump, directory, config_names[word]);

		if (value)
			buf_printf(&terms, "%s%s=%s", terms.size ? "," : "", config_names[word],
				   value);
	}
	if (!terms.size)
		return;
	tree_remove(directory);
	dump_put_line(dump, events, directory->name, terms.data);
	TREE_EACH(file, directory) {
		AUTO_FREE char *name = xasprintf("%s.%s", directory->name, file->name);

		if (event_file_is_note(name))
			dump_copy(dump, events, name, file);
	}
}

static void flatten_events(struct dump *dump, struct tree_node *events)
{
	AUTO_VEC VEC(struct tree_node *) directories = { 0 };

	TREE_EACH(event, events)
		VEC_PUSH(&directories, event);
	VEC_EACH(directory, &directories)
		flatten_event(dump, events, *directory);
}

/* The events/ of the PMU that @link, which is in @pmu's directory, leads to. */
static const struct tree_node *find_shared(const struct map *by_path, const struct dump_pmu *pmu,
					   const struct tree_node *link)
{
	AUTO_BUF struct buf path = { 0 };
	const char *target = link->data;

	buf_printf(&path, "/%s", dump_pmu_path(pmu));
	for (; startswith(target, "../") && path.size; target += strlen("../"))
		buf_cut(&path, (size_t)(strrchr(path.data, '/') - path.data));
	buf_printf(&path, "/%s", target);
	return map_get(by_path, path.data);
}

bool dump_standardize_layout(struct dump *dump)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_MAP struct map by_path = { 0 };

	if (!has_event_directories(dump))
		return false;
	VEC_EACH(each, &dump->pmus) {
		const struct dump_pmu *pmu = *each;
		struct tree_node *id = tree_child(pmu->files, "event_source_id");
		struct tree_node *events = tree_child(pmu->files, "events");

		tree_remove(id);
		dump_copy(dump, pmu->files, "type", id);
		if (!events || events->kind != TREE_DIRECTORY)
			continue;
		flatten_events(dump, events);
		map_put(&by_path, arena_printf(&arena, "/%s/events", dump_pmu_path(pmu)), events);
	}
	VEC_EACH(pmu, &dump->pmus) {
		struct tree_node *link = tree_child((*pmu)->files, "events");

		if (!link || link->kind != TREE_LINK)
			continue;

		const struct tree_node *shared = find_shared(&by_path, *pmu, link);

		if (!shared)
			continue;
		tree_remove(link);

		struct tree_node *events = dump_copy(dump, (*pmu)->files, "events", shared);

		TREE_EACH(file, shared)
			dump_copy(dump, events, file->name, file);
	}
	return true;
}
