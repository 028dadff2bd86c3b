#include "fs/serve/export_form.h"

#include "base/text.h"
#include "fs/serve/export.h"

enum {
	MOST_LINKS = 40 /* On one path, as in Linux. */
};

struct tree_copier {
	struct tree *copy;
	bool no_links;
};

/* NULL if the link dangles or loops. */
static const struct tree_node *resolve(const struct tree_node *node, int *links_left)
{
	if (!node || node->kind != TREE_LINK)
		return node;
	if ((*links_left)-- <= 0)
		return NULL;

	AUTO_FREE char *target = xstrdup(node->data);
	const struct tree_node *at = node->parent;

	for (char *rest = target; at && rest;) {
		const char *name = strsep(&rest, "/");

		if (streq(name, ".."))
			at = at->parent;
		else if (*name && !streq(name, "."))
			at = resolve(tree_child(at, name), links_left);
	}
	return at;
}

static const struct tree_node *target_of(const struct tree_node *link)
{
	int links_left = MOST_LINKS;

	return resolve(link, &links_left);
}

static bool has_links(const struct tree_node *node)
{
	TREE_EACH(child, node)
		if (has_links(child))
			return true;
	return node->kind == TREE_LINK;
}

/*
 * sysfs is full of circles, so some links can't become copies. "subsystem" leads back to the list
 * that led to the device. Within a copy, only a link that leads to no further link is followed.
 */
static const struct tree_node *target_to_copy(const struct tree_node *link, bool is_within_copy)
{
	const struct tree_node *target = target_of(link);

	if (!target || streq(link->name, "subsystem") || tree_holds(target, link))
		return NULL;
	if (is_within_copy && has_links(target))
		return NULL;
	return target;
}

/* Makes @path below @parent, which is in the copy, hold what @node does. */
static void copy_node(const struct tree_copier *copier, struct tree_node *parent, const char *path,
		      const struct tree_node *node, bool is_within_copy)
{
	if (node->kind == TREE_LINK && copier->no_links) {
		node = target_to_copy(node, is_within_copy);
		if (!node)
			return;
		is_within_copy = true;
	}

	struct tree_node *made = tree_make(copier->copy, parent, path, node->kind);

	if (!made)
		return;
	made->mode = node->mode;
	made->error = node->error;
	made->is_unlisted = node->is_unlisted;
	if (node->data)
		tree_set_data(copier->copy, made, node->data, node->size);
	TREE_EACH(child, node)
		copy_node(copier, made, child->name, child, is_within_copy);
}

static void copy_in_place(const struct tree_copier *copier, const struct tree *tree,
			  const struct tree_node *node)
{
	AUTO_BUF struct buf path = { 0 };

	tree_path(node, tree->root, &path);
	copy_node(copier, copier->copy->root, path.data, node, false);
}

static void copy_pmus(const struct tree_copier *copier, const struct tree *tree)
{
	const struct tree_node *bus = tree_find(tree->root, "sys/bus/event_source");
	const struct tree_node *top = tree_find(tree->root, "sys/devices");
	const struct tree_node *links = tree_child(bus, "devices");

	if (!links)
		return;
	copy_in_place(copier, tree, bus);
	TREE_EACH(link, links) {
		const struct tree_node *pmu = target_of(link);

		/*
		 * Programs read devices/NAME too. Only its link leads to a PMU that lies deeper,
		 * and its path may have a ':', which neither Windows nor go:embed takes.
		 */
		if (pmu && top && tree_holds(top, pmu) && (pmu->parent == top || !copier->no_links))
			copy_in_place(copier, tree, pmu);
	}
}

static struct tree *copy_tree(const struct tree *tree, struct export_form form)
{
	const struct tree_copier copier = { .copy = tree_new(), .no_links = form.no_links };

	tree_make(copier.copy, copier.copy->root, "sys", TREE_DIRECTORY);
	if (form.pmus_only) {
		copy_pmus(&copier, tree);
		return copier.copy;
	}
	TREE_EACH(child, tree->root)
		copy_in_place(&copier, tree, child);
	return copier.copy;
}

int export_in_form(const struct tree *tree, struct export_form form, const char *path,
		   struct error *err)
{
	AUTO_TREE struct tree *copy = NULL;
	const struct tree_node *top = tree->root;

	if (form.pmus_only || form.no_links) {
		copy = copy_tree(tree, form);
		top = copy->root;
	}
	if (!form.with_root)
		top = tree_child(top, "sys");
	return tree_export(top, path, err);
}
