#include "capture/emit/pmu_files.h"

#include "capture/emit/ini.h"

bool pmu_file_may_vary(const struct drivers *drivers, const struct dump_pmu *pmu,
		       const struct tree_node *file)
{
	AUTO_ARENA struct arena arena = { 0 };

	if (pmu->template && tree_child(pmu->template->directory, file->name))
		return false;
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

static const char *key_prefix(const char *path)
{
	return fits_any("format/* events/* caps/*", path) ? "" : "./";
}

void pmu_file_put(const struct drivers *drivers, const struct dump_pmu *pmu,
		  const struct tree_node *node, struct buf *out)
{
	AUTO_BUF struct buf path = { 0 };
	int mode = USUAL_MODE;

	tree_path(node, pmu->files, &path);
	if (has_special_mode(pmu, node) &&
	    !tree_find(drivers_default_files(drivers, pmu->name), path.data))
		mode = node->mode;
	ini_put_node(out, key_prefix(path.data), path.data, node, mode);
}

static bool link_leads_out(const struct dump_pmu *pmu, const struct tree_node *link)
{
	const char *path = dump_pmu_path(pmu);
	/* "devices" is one level below /sys, and the first name of the path is another. */
	const size_t depth = 2 + text_count(path, strlen(path), '/');

	return !link_stays_inside(link->data, depth + tree_depth(link->parent, pmu->files));
}

/*
 * Whether it is shorter to remove one of the template's directories, and to give all its files
 * anew.
 */
static bool replaces_directory(const struct dump_pmu *pmu, const char *name)
{
	const struct tree_node *usual = tree_child(pmu->template->directory, name);
	const struct tree_node *own = tree_child(pmu->files, name);
	size_t kept = 0;

	if (!usual || !fits_any("format events caps", name))
		return false;
	TREE_EACH(file, usual)
		if (tree_child(own, file->name))
			kept++;
	return 2 * kept < usual->child_count;
}

/* Whether the PMU's template gives this very file, or pmufs makes it. */
static bool comes_unasked(const struct drivers *drivers, const struct dump_pmu *pmu,
			  const char *path, const struct tree_node *node)
{
	if (!pmu->template)
		return dump_node_equals(node,
					tree_find(drivers_default_files(drivers, pmu->name), path));
	if (node->parent != pmu->files && replaces_directory(pmu, node->parent->name))
		return false;
	return dump_node_equals(node, tree_find(pmu->template->directory, path));
}

/* Removes the files of the template's @directory that the dump rules out. */
static void put_removals(const struct drivers *drivers, const struct dump_pmu *pmu,
			 const struct tree_node *directory, struct buf *out)
{
	TREE_EACH(node, directory) {
		AUTO_BUF struct buf path = { 0 };

		tree_path(node, pmu->template->directory, &path);
		if (pmu_file_is_derived(path.data) ||
		    tree_find(drivers_default_files(drivers, pmu->name), path.data))
			continue;
		if (replaces_directory(pmu, path.data)) {
			buf_printf(out, "%s/ = !remove\n", path.data);
		} else if (node->child_count) {
			put_removals(drivers, pmu, node, out);
		} else if (!tree_find(pmu->files, path.data)) {
			ini_put_key(out, key_prefix(path.data), path.data);
			buf_puts(out, " !remove\n");
		}
	}
}

static void put_directory(struct dump *dump, const struct drivers *drivers,
			  const struct dump_pmu *pmu, const struct tree_node *directory,
			  struct buf *out)
{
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
		else if (!comes_unasked(drivers, pmu, path.data, node))
			pmu_file_put(drivers, pmu, node, out);
	}
}

void pmu_files_put(struct dump *dump, const struct drivers *drivers, const struct dump_pmu *pmu,
		   struct buf *out)
{
	if (pmu->template)
		put_removals(drivers, pmu, pmu->template->directory, out);
	put_directory(dump, drivers, pmu, pmu->files, out);
}
