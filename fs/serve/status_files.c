#include "fs/serve/status_files.h"

#include <string.h>
#include <unistd.h>

struct count_files {
	const struct machine *machine;
	struct count_reader reader;
	struct tree *tree;
	uint8_t generator;
};

/* @file is counts/PMU/EVENT. */
static int generate_count(void *data, const struct tree_node *file, struct buf *out)
{
	const struct count_files *source = data;
	const struct pmu *pmu = machine_find_pmu(source->machine, file->parent->name);

	return source->reader.read(source->reader.data, pmu,
				   catalog_find_event(&pmu->def->catalog, file->name), out);
}

/* @directory is counts/PMU. Few are ever looked into, and a machine may have 100,000 events. */
static void fill_counts(void *data, struct tree_node *directory)
{
	const struct count_files *source = data;
	const struct pmu *pmu = machine_find_pmu(source->machine, directory->name);
	struct error ignored;

	VEC_EACH(event, &pmu->def->catalog.events) {
		if (event->state != EVENT_COMPLETE || path_check(event->name, &ignored) < 0)
			continue;

		struct tree_node *file = tree_make(source->tree, directory, event->name, TREE_FILE);

		if (file)
			file->generator = source->generator;
	}
}

void status_files_add(struct tree *tree, struct tree_node *top, const struct machine *machine,
		      struct count_reader reader)
{
	struct tree_node *pid = tree_make(tree, top, STATUS_PID_FILE, TREE_FILE);
	AUTO_FREE char *line = xasprintf("%d\n", getpid());

	if (!pid)
		return;
	pid->parent->is_unlisted = true;
	tree_set_data(tree, pid, line, strlen(line));
	if (!reader.read)
		return;

	struct count_files *source = arena_alloc(&tree->arena, 1, sizeof(*source));
	struct tree_node *counts = tree_make(tree, pid->parent, "counts", TREE_DIRECTORY);
	const struct tree_generator generator = { .generate = generate_count,
						  .fill = fill_counts,
						  .data = source };

	*source = (struct count_files){ .machine = machine,
					.reader = reader,
					.tree = tree,
					.generator = tree_add_generator(tree, generator) };
	VEC_EACH(pmu, &machine->pmus)
		tree_make(tree, counts, pmu->name, TREE_DIRECTORY)->generator = source->generator;
}
