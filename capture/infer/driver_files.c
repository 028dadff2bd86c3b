#include "capture/infer/driver_files.h"

#include "capture/infer/fill.h"

void infer_driver_files(struct dump *dump, struct drivers *drivers)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings completed = { 0 };

	VEC_EACH(each, &dump->pmus) {
		struct dump_pmu *pmu = *each;

		if (pmu->base || dump_is_whole(dump, pmu->files))
			continue;

		const struct driver_match *match = drivers_match(drivers, dump, pmu);
		const struct driver_files *files = match ? drivers_files(drivers, match) : NULL;
		size_t filled = 0;

		if (!files)
			continue;
		TREE_EACH(node, files->directory)
			if (!pmu_file_is_derived(node->name) &&
			    !tree_child(drivers_default_files(drivers, pmu->name), node->name))
				filled += fill_pmu_path(dump, pmu, node->name, node);
		if (!filled)
			continue;
		pmu->template = files;
		ARENA_PUSH(&arena, &completed,
			   arena_printf(&arena, "%s (%s)", pmu->name, match->template_name));
	}
	dump_note_names(dump, "inferred from their drivers: the files that are not shown of",
			&completed);
}
