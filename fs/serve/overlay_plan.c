#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "fs/serve/overlay.h"

struct planner {
	struct tree *tree;
	struct graft *graft;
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

static void add_stand_ins(struct planner *p, struct tree_node *directory, const char *path)
{
	struct arena *arena = &p->graft->arena;
	struct strings names = { 0 };

	io_list_directory(path, arena, &names);
	VEC_EACH(name, &names) {
		const char *entry = arena_printf(arena, "%s/%s", path, *name);
		char target[PATH_MAX];
		struct stat status;

		if (tree_child(directory, *name) || is_hidden(p, entry) ||
		    lstat(entry, &status) < 0)
			continue;

		const ssize_t length =
			S_ISLNK(status.st_mode) ? readlink(entry, target, sizeof(target)) : -1;

		if (length >= 0)
			tree_set_data(p->tree, tree_make(p->tree, directory, *name, TREE_LINK),
				      target, (size_t)length);
		else
			VEC_PUSH(&p->graft->stand_ins,
				 tree_make(p->tree, directory, *name,
					   S_ISDIR(status.st_mode) ? TREE_DIRECTORY : TREE_FILE));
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
	ARENA_PUSH(&p->graft->arena, &p->graft->left_out, path);
	tree_remove(node);
}

/* @directory is on both sides. @is_ours says that a directory above it is already the tree's. */
static void plan_directory(struct planner *p, struct tree_node *directory, const char *path,
			   bool is_ours)
{
	AUTO_VEC struct tree_nodes shared = { 0 };
	AUTO_VEC struct tree_nodes replaced = { 0 };
	bool must_be_ours = hides_an_entry(p, directory, path);

	for (uint32_t i = directory->child_count; i--;) {
		struct tree_node *child = directory->children[i];
		const char *entry = arena_printf(&p->graft->arena, "%s/%s", path, child->name);
		const bool is_directory = child->kind == TREE_DIRECTORY;
		struct stat status;

		if (lstat(entry, &status) < 0) {
			must_be_ours = true;
		} else if (is_directory && S_ISDIR(status.st_mode) && !child->is_opaque &&
			   !is_hidden(p, entry)) {
			VEC_PUSH(&shared, child);
		} else if (may_replace(p, entry) &&
			   (!S_ISDIR(status.st_mode) || !startswith(path, "/sys/devices/pci") ||
			    is_hidden(p, entry))) {
			must_be_ours |= child->kind == TREE_LINK || S_ISLNK(status.st_mode) ||
					is_directory != S_ISDIR(status.st_mode);
			VEC_PUSH(&replaced, child);
		} else {
			leave_out(p, child, entry);
		}
	}
	if (must_be_ours && !is_ours)
		VEC_PUSH(&p->graft->covers, directory);
	is_ours |= must_be_ours;
	if (is_ours)
		add_stand_ins(p, directory, path);
	for (size_t i = 0; !is_ours && i < replaced.n; i++)
		VEC_PUSH(&p->graft->covers, replaced.at[i]);
	VEC_EACH(child, &shared)
		plan_directory(p, *child,
			       arena_printf(&p->graft->arena, "%s/%s", path, (*child)->name),
			       is_ours);
}

void graft_plan(struct tree *tree, struct graft *graft)
{
	struct planner p = { .tree = tree, .graft = graft };
	struct tree_node *sys = tree_child(tree->root, "sys");
	struct arena *arena = &graft->arena;
	struct strings pmus = { 0 };

	io_list_directory(HOST_PMUS, arena, &pmus);
	VEC_EACH(name, &pmus) {
		AUTO_FREE char *path = realpath(arena_printf(arena, HOST_PMUS "/%s", *name), NULL);

		if (path)
			ARENA_PUSH(arena, &p.hidden, arena_strdup(arena, path));
	}
	ARENA_PUSH(arena, &p.hidden, "/sys/devices/system/node");

	/* /sys itself stays the host's sysfs, which perf checks. */
	for (uint32_t i = sys->child_count; i--;) {
		struct tree_node *top = sys->children[i];
		const char *path = arena_printf(arena, "/sys/%s", top->name);

		if (top->kind == TREE_DIRECTORY &&
		    (streq(top->name, "bus") || streq(top->name, "class") ||
		     streq(top->name, "devices")))
			plan_directory(&p, top, path, false);
		else
			leave_out(&p, top, path);
	}
	plan_directory(&p, tree_child(tree->root, "proc"), "/proc", false);
}

void graft_free(struct graft *graft)
{
	free(graft->stand_ins.at);
	free(graft->covers.at);
	arena_free(&graft->arena);
}
