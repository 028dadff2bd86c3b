#include "capture/emit/pmu_files.h"

#include "capture/emit/ini.h"

bool pmu_file_may_vary(const struct drivers *drivers, const struct dump_pmu *pmu,
		       const struct tree_node *file)
{
	AUTO_ARENA struct arena arena = { 0 };

	return file->parent == pmu->files && ini_word_of(file, &arena) &&
	       !tree_child(drivers_default_files(drivers, pmu->name), file->name);
}

/* Only a dump that shows "type" as read-only has kept the kernel's modes. */
static bool has_special_mode(const struct dump_pmu *pmu, const struct tree_node *node)
{
	const struct tree_node *type = tree_child(pmu->files, "type");

	if (!type || type->mode != 0444 || node->kind != TREE_FILE)
		return false;
	return node->mode != 0444 && (node->mode & 0400);
}

void pmu_file_put(const struct drivers *drivers, const struct dump_pmu *pmu,
		  const struct tree_node *node, struct buf *out)
{
	AUTO_BUF struct buf path = { 0 };
	const char *prefix = "./";
	int mode = USUAL_MODE;

	tree_path(node, pmu->files, &path);
	if (fits_any("format/* events/* caps/*", path.data))
		prefix = "";
	if (has_special_mode(pmu, node) &&
	    !tree_find(drivers_default_files(drivers, pmu->name), path.data))
		mode = node->mode;
	ini_put_node(out, prefix, path.data, node, mode);
}

static bool link_leads_out(const struct dump_pmu *pmu, const struct tree_node *link)
{
	const char *path = dump_pmu_path(pmu);
	/* "devices" is one level below /sys, and the first name of the path is another. */
	const size_t depth = 2 + text_count(path, strlen(path), '/');

	return !link_stays_inside(link->data, depth + tree_depth(link->parent, pmu->files));
}

static void put_directory(struct dump *dump, const struct drivers *drivers,
			  const struct dump_pmu *pmu, const struct tree_node *directory,
			  struct buf *out)
{
	const struct tree_node *defaults = drivers_default_files(drivers, pmu->name);

	TREE_EACH(node, directory) {
		AUTO_BUF struct buf path = { 0 };

		tree_path(node, pmu->files, &path);
		if (pmu_file_is_derived(path.data) || pmu_file_may_vary(drivers, pmu, node))
			continue;
		if (node->child_count)
			put_directory(dump, drivers, pmu, node, out);
		else if (node->kind == TREE_LINK && link_leads_out(pmu, node))
			dump_note(dump, "skipped the link %.80s/%.200s: it leads out of the tree",
				  pmu->name, path.data);
		else if (!dump_node_equals(node, tree_find(defaults, path.data)))
			pmu_file_put(drivers, pmu, node, out);
	}
}

void pmu_files_put(struct dump *dump, const struct drivers *drivers, const struct dump_pmu *pmu,
		   struct buf *out)
{
	put_directory(dump, drivers, pmu, pmu->files, out);
}
