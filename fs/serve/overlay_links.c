#include "fs/serve/overlay_links.h"

#include <sys/stat.h>

#include "base/text.h"

enum {
	/* Linux follows no more in one path. */
	MAX_LINKS_FOLLOWED = 40
};

struct link_walk {
	const struct overlay_seams *seams;
	int links_followed;
	bool reached_host;
};

static bool list_holds(const struct tree_nodes *nodes, const struct tree_node *wanted)
{
	VEC_EACH(node, nodes)
		if (*node == wanted)
			return true;
	return false;
}

static bool host_has_entry(const struct tree_node *directory, const char *name)
{
	AUTO_BUF struct buf path = { 0 };
	struct stat status;

	buf_putc(&path, '/');
	tree_path(directory, NULL, &path);
	buf_printf(&path, "/%s", name);
	return lstat(path.data, &status) == 0;
}

/* The node that @link leads to, or NULL if it leads nowhere or to the host. */
static const struct tree_node *follow(struct link_walk *walk, const struct tree_node *link)
{
	AUTO_FREE char *target = xstrdup(link->data);
	const struct tree_node *at = link->parent;
	char *rest = target;

	if (++walk->links_followed > MAX_LINKS_FOLLOWED)
		return NULL;
	while (at && rest) {
		const char *name = strsep(&rest, "/");

		if (streq(name, "") || streq(name, "."))
			continue;
		if (streq(name, "..")) {
			at = at->parent;
			continue;
		}

		const struct tree_node *child = tree_child(at, name);

		if (!child) {
			if (list_holds(&walk->seams->merged_directories, at) &&
			    host_has_entry(at, name))
				walk->reached_host = true;
			return NULL;
		}
		if (list_holds(&walk->seams->host_entries, child)) {
			walk->reached_host = true;
			return NULL;
		}
		at = child;
		if (child->kind == TREE_LINK)
			at = follow(walk, child);
	}
	return at;
}

/* Linux's driver core gives devices these links, and no knob lies below one of them. */
static bool is_driver_core_link(const struct tree_node *link)
{
	return streq(link->name, "device") || streq(link->name, "driver") ||
	       streq(link->name, "subsystem");
}

static bool leads_to_host(const struct overlay_seams *seams, const struct tree_node *link,
			  bool in_complete_directory)
{
	struct link_walk walk = { .seams = seams };
	const struct tree_node *target = follow(&walk, link);

	if (is_driver_core_link(link))
		return false;
	if (!list_holds(&seams->merged_directories, target))
		return walk.reached_host;
	/* A bus or class lists a device under its own name, even one that the host has too. */
	return in_complete_directory || !streq(link->name, target->name);
}

static void find_host_links(const struct overlay_seams *seams, const struct tree_node *directory,
			    bool is_complete, struct tree_nodes *found)
{
	TREE_EACH(child, directory) {
		if (child->kind == TREE_DIRECTORY)
			find_host_links(seams, child, is_complete || child->is_complete, found);
		else if (child->kind == TREE_LINK && child->is_given &&
			 leads_to_host(seams, child, is_complete))
			VEC_PUSH(found, child);
	}
}

void overlay_drop_host_links(struct tree *tree, const struct overlay_seams *seams,
			     struct arena *arena, struct strings *dropped)
{
	AUTO_VEC struct tree_nodes links = { 0 };

	find_host_links(seams, tree->root, false, &links);
	VEC_EACH(link, &links) {
		AUTO_BUF struct buf path = { 0 };

		tree_path(*link, tree->root, &path);
		ARENA_PUSH(arena, dropped, arena_printf(arena, "/%s", buf_text(&path)));
		tree_remove(*link);
	}
}
