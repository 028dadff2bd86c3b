#include "fs/serve/overlay_plan.h"

#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "emu/machine/pmu.h"
#include "fs/render/memory.h"
#include "fs/render/powercap.h"
#include "fs/serve/overlay_links.h"

struct planner {
	struct tree *tree;
	struct overlay_plan *plan;
	struct overlay_seams seams;
	struct strings hidden; /* What the host has of a machine: its PMUs and its nodes. */
};

static bool is_hidden(const struct planner *p, const char *path)
{
	VEC_EACH(hidden, &p->hidden)
		if (streq(*hidden, path))
			return true;
	return false;
}

/* A profile may come from a stranger, and must not dress up the host's cgroups or network. */
static bool may_replace(const struct planner *p, const char *path)
{
	static const char *const parts[] = {
		"/sys/bus/event_source",  "/sys/devices/system/cpu",
		"/sys/bus/pci/devices/*", "/sys/class/hwmon/*",
		"/sys/class/drm/*",       "/sys/devices/*/hwmon/*",
		"/sys/devices/*/drm/*",   "/proc/*",
	};
	AUTO_FREE char *directory = xstrndup(path, (size_t)(strrchr(path, '/') - path));

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (fnmatch(parts[i], path, 0) == 0)
			return true;
	/* A PCI device's own files, but not the disk or network card that lies below it. */
	return fnmatch("/sys/devices/pci*/????:??:??.?", directory, 0) == 0 || is_hidden(p, path);
}

/* These may be replaced by what the renderer derives, but not by a profile's own files. */
static bool is_derived_part(const struct tree_node *node, const char *path)
{
	return node->is_complete && (streq(path, "/sys/" MEMORY_BLOCKS_PATH) ||
				     streq(path, "/sys/" POWERCAP_CLASS_PATH) ||
				     streq(path, "/sys/" POWERCAP_DEVICES_PATH));
}

/* A link needs no mount: a copy of it leads to the same place. */
static void copy_link(struct planner *p, struct tree_node *directory, const char *name,
		      const char *path)
{
	char target[PATH_MAX];
	const ssize_t length = readlink(path, target, sizeof(target));

	if (length < 0)
		return;

	struct tree_node *link = tree_make(p->tree, directory, name, TREE_LINK);

	tree_set_data(p->tree, link, target, (size_t)length);
	ARENA_PUSH(&p->plan->arena, &p->seams.host_entries, link);
}

static void add_mount_point(struct planner *p, struct tree_node *directory, const char *name,
			    enum tree_node_kind kind)
{
	struct tree_node *mount_point = tree_make(p->tree, directory, name, kind);

	VEC_PUSH(&p->plan->mount_points, mount_point);
	ARENA_PUSH(&p->plan->arena, &p->seams.host_entries, mount_point);
}

static void add_mount_points(struct planner *p, struct tree_node *directory, const char *path)
{
	struct arena *arena = &p->plan->arena;
	struct strings names = { 0 };

	io_list_directory(path, arena, &names);
	VEC_EACH(name, &names) {
		const char *entry = arena_printf(arena, "%s/%s", path, *name);
		struct stat status;

		if (tree_child(directory, *name) || is_hidden(p, entry) ||
		    lstat(entry, &status) < 0)
			continue;
		if (S_ISLNK(status.st_mode))
			copy_link(p, directory, *name, entry);
		else if (S_ISDIR(status.st_mode))
			add_mount_point(p, directory, *name, TREE_DIRECTORY);
		else
			add_mount_point(p, directory, *name, TREE_FILE);
	}
}

static bool hides_an_entry(const struct planner *p, const struct tree_node *directory,
			   const char *path)
{
	VEC_EACH(hidden, &p->hidden) {
		const char *name = startswith(*hidden, path);

		if (name && *name == '/' && !strchr(name + 1, '/') &&
		    !tree_child(directory, name + 1))
			return true;
	}
	return false;
}

static void leave_out(struct planner *p, struct tree_node *node, const char *path)
{
	ARENA_PUSH(&p->plan->arena, &p->plan->left_out, path);
	tree_remove(node);
}

/* How an entry of the tree relates to the host's entry at the same path. */
enum overlap {
	OVERLAP_NONE,     /* The host has no such entry. */
	OVERLAP_MERGE,    /* Both are directories, and both contents show. */
	OVERLAP_COVER,    /* Ours can be mounted over the host's. */
	OVERLAP_EXCHANGE, /* Ours replaces it, but a link or another kind can't be mounted. */
	OVERLAP_REFUSED,
};

static enum overlap find_overlap(const struct planner *p, const struct tree_node *node,
				 const char *path)
{
	struct stat status;

	if (lstat(path, &status) < 0)
		return OVERLAP_NONE;

	const bool ours_is_directory = node->kind == TREE_DIRECTORY;
	const bool hosts_is_directory = S_ISDIR(status.st_mode);

	if (hosts_is_directory && !is_hidden(p, path)) {
		if (ours_is_directory && !node->is_complete)
			return OVERLAP_MERGE;
		if (startswith(path, "/sys/devices/pci"))
			return OVERLAP_REFUSED;
	}
	if (!may_replace(p, path) && !is_derived_part(node, path))
		return OVERLAP_REFUSED;
	if (node->kind == TREE_LINK || S_ISLNK(status.st_mode) ||
	    ours_is_directory != hosts_is_directory)
		return OVERLAP_EXCHANGE;
	return OVERLAP_COVER;
}

/* To list the host's directory is quicker than to ask it for each of a machine's many PMUs. */
static bool list_if_many(struct planner *p, const struct tree_node *directory, const char *path,
			 struct strings *ret)
{
	const uint32_t many = 16;

	return directory->child_count > many && io_list_directory(path, &p->plan->arena, ret) == 0;
}

/* @directory is on both sides. @is_ours says that a directory above it is already the tree's. */
static void plan_directory(struct planner *p, struct tree_node *directory, const char *path,
			   bool is_ours)
{
	struct arena *arena = &p->plan->arena;
	AUTO_VEC struct tree_nodes merged = { 0 };
	AUTO_VEC struct tree_nodes covers = { 0 };
	struct strings hosts_names = { 0 };
	const bool is_listed = list_if_many(p, directory, path, &hosts_names);
	bool must_be_ours = hides_an_entry(p, directory, path);

	ARENA_PUSH(arena, &p->seams.merged_directories, directory);
	/* Backwards, since a child may be removed on the way. */
	for (uint32_t i = directory->child_count; i > 0; i--) {
		struct tree_node *child = directory->children[i - 1];

		if (is_listed && !VEC_SEARCH(&hosts_names, &child->name, text_compare_naturally)) {
			must_be_ours = true;
			continue;
		}

		const char *entry = arena_printf(arena, "%s/%s", path, child->name);

		switch (find_overlap(p, child, entry)) {
		case OVERLAP_NONE:
		case OVERLAP_EXCHANGE:
			must_be_ours = true;
			break;
		case OVERLAP_MERGE:
			VEC_PUSH(&merged, child);
			break;
		case OVERLAP_COVER:
			VEC_PUSH(&covers, child);
			break;
		case OVERLAP_REFUSED:
			leave_out(p, child, entry);
			break;
		}
	}
	if (must_be_ours && !is_ours) {
		VEC_PUSH(&p->plan->covers, directory);
		is_ours = true;
	}
	if (is_ours) {
		add_mount_points(p, directory, path);
	} else {
		VEC_EACH(child, &covers)
			VEC_PUSH(&p->plan->covers, *child);
	}
	VEC_EACH(child, &merged)
		plan_directory(p, *child, arena_printf(arena, "%s/%s", path, (*child)->name),
			       is_ours);
}

void overlay_plan_make(struct tree *tree, struct overlay_plan *plan)
{
	struct planner p = { .tree = tree, .plan = plan };
	struct tree_node *sys = tree_child(tree->root, "sys");
	struct arena *arena = &plan->arena;
	struct strings pmus = { 0 };

	io_list_directory(HOST_PMUS, arena, &pmus);
	VEC_EACH(name, &pmus) {
		AUTO_FREE char *path = realpath(arena_printf(arena, HOST_PMUS "/%s", *name), NULL);

		if (path)
			ARENA_PUSH(arena, &p.hidden, arena_strdup(arena, path));
	}
	ARENA_PUSH(arena, &p.hidden, "/sys/devices/system/node");

	/* /sys itself stays the host's sysfs, which perf checks. */
	for (uint32_t i = sys->child_count; i > 0; i--) {
		struct tree_node *top = sys->children[i - 1];
		const char *path = arena_printf(arena, "/sys/%s", top->name);

		if (top->kind == TREE_DIRECTORY &&
		    (streq(top->name, "bus") || streq(top->name, "class") ||
		     streq(top->name, "devices")))
			plan_directory(&p, top, path, false);
		else
			leave_out(&p, top, path);
	}
	plan_directory(&p, tree_child(tree->root, "proc"), "/proc", false);
	ARENA_PUSH(arena, &p.seams.merged_directories, sys);
	overlay_drop_host_links(tree, &p.seams, arena, &plan->dropped_links);
}

void overlay_plan_free(struct overlay_plan *plan)
{
	free(plan->mount_points.at);
	free(plan->covers.at);
	arena_free(&plan->arena);
}
