#include "fs/serve/overlay_view.h"

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "fs/serve/listing.h"
#include "fs/serve/tree_copy.h"

enum {
	/* Linux follows no more in one path. */
	MAX_LINKS_FOLLOWED = 40
};

struct overlay_view {
	const struct tree *tree;
	int shuffle;
	struct tree_copy copy;
	/* The plan's lists: two by a node's number, and the patches by their path. */
	struct map covers;
	struct map mount_points;
	struct map patches;
};

/* Where one name of a path has led. */
struct step {
	size_t length;          /* Of the path up to here. */
	struct tree_node *node; /* The tree's at that path, or NULL. */
	bool is_ours;           /* The program sees that node, and not the host's file. */
	bool is_read_only;
};

struct path_walk {
	struct overlay_view *view;
	const struct path_request *request;
	struct buf done; /* It has no link and no "..". The root is "". */
	VEC(struct step) steps;
	struct buf names; /* What is left is at @rest, in here. */
	const char *rest;
	int links_followed;
	bool differs_from_host; /* The host's kernel would have gone another way. */
};

enum {
	WALK_GOES_ON,
	WALK_LEFT_TO_HOST, /* The host's kernel will fail the path here, with the right errno. */
};

static void walk_free(struct path_walk *walk)
{
	buf_free(&walk->done);
	buf_free(&walk->names);
	free(walk->steps.at);
}

static struct step *last_step(const struct path_walk *walk)
{
	return &walk->steps.at[walk->steps.n - 1];
}

static void go_back_to(struct path_walk *walk, size_t steps)
{
	walk->steps.n = steps;
	buf_cut(&walk->done, last_step(walk)->length);
}

static const char *shown_name(void *data, const char *path)
{
	const struct overlay_view *view = data;
	const char *name = startswith(path, view->copy.directory);

	if (name && (startswith(name, "/sys/") || startswith(name, "/proc/")))
		return name;
	return NULL;
}

/* Goes on with @path, and then with what was left. */
static void continue_with(struct path_walk *walk, const char *path)
{
	const char *name = shown_name(walk->view, path);
	struct buf names = { 0 };

	if (name)
		walk->differs_from_host = true;
	buf_printf(&names, "%s%s", name ? name : path, walk->rest);
	buf_free(&walk->names);
	walk->names = names;
	walk->rest = buf_text(&names);
	if (*path == '/')
		go_back_to(walk, 1);
}

static int follow_link(struct path_walk *walk, const char *target)
{
	if (++walk->links_followed > MAX_LINKS_FOLLOWED)
		return walk->differs_from_host ? -ELOOP : WALK_LEFT_TO_HOST;
	go_back_to(walk, walk->steps.n - 1);
	continue_with(walk, target);
	return WALK_GOES_ON;
}

static bool is_in(const struct map *set, const struct tree_node *node)
{
	return node && map_get_bytes(set, &node->number, sizeof(node->number));
}

static int add_step(struct path_walk *walk, const char *name)
{
	const struct overlay_view *view = walk->view;
	struct step step = *last_step(walk);

	buf_printf(&walk->done, "/%s", name);
	step.length = walk->done.size;
	if (step.node)
		tree_fill(view->tree, step.node);
	step.node = tree_child(step.node, name);
	if (is_in(&view->covers, step.node))
		step.is_ours = true;
	if (is_in(&view->mount_points, step.node))
		step.is_ours = false;

	const struct overlay_patch *patch = map_get(&view->patches, walk->done.data);

	if (patch && patch->kind == PATCH_DENY && walk->request->opens)
		return -EACCES;
	if (patch && patch->kind == PATCH_READ_ONLY)
		step.is_read_only = true;
	if (patch && patch->kind == PATCH_REPLACE) {
		step.node = (struct tree_node *)patch->replacement;
		step.is_ours = true;
	}
	VEC_PUSH(&walk->steps, step);
	return 0;
}

static int enter_our_node(struct path_walk *walk, bool follows_link)
{
	const struct tree_node *node = last_step(walk)->node;

	if (!node)
		return -ENOENT;
	if (node->kind == TREE_FILE && *walk->rest)
		return -ENOTDIR;
	if (node->kind != TREE_LINK || !follows_link)
		return WALK_GOES_ON;
	walk->differs_from_host = true;
	return follow_link(walk, node->data);
}

static int enter_host_file(struct path_walk *walk, bool follows_link)
{
	char target[PATH_MAX];

	if (!follows_link)
		return WALK_GOES_ON;
	/* To us, these would name pmufs. */
	if (streq(walk->done.data, "/proc/self") || streq(walk->done.data, "/proc/thread-self")) {
		AUTO_FREE char *task = xasprintf("%d", walk->request->task);

		return follow_link(walk, task);
	}

	const ssize_t length = readlink(walk->done.data, target, sizeof(target) - 1);

	if (length < 0)
		return errno == EINVAL ? WALK_GOES_ON : WALK_LEFT_TO_HOST;
	target[length] = '\0';
	return follow_link(walk, target);
}

static int take_name(struct path_walk *walk)
{
	const size_t length = strcspn(walk->rest, "/");
	AUTO_FREE char *name = xstrndup(walk->rest, length);

	walk->rest += length;
	if (streq(name, "."))
		return WALK_GOES_ON;
	if (streq(name, "..")) {
		if (last_step(walk)->is_ours)
			walk->differs_from_host = true;
		go_back_to(walk, MAX(walk->steps.n - 1, 1));
		return WALK_GOES_ON;
	}

	const bool follows_link = *walk->rest || walk->request->follows_link;
	const int r = add_step(walk, name);

	if (r < 0)
		return r;
	if (last_step(walk)->is_ours)
		return enter_our_node(walk, follows_link);
	return enter_host_file(walk, follows_link);
}

static int find_our_file(const struct path_walk *walk, struct buf *out)
{
	struct tree_copy *copy = &walk->view->copy;
	struct tree_node *node = last_step(walk)->node;

	if (walk->request->writes && node->kind == TREE_FILE)
		return -EROFS;

	int r = tree_copy_find(copy, node, out);

	if (r == 0 && walk->request->opens && node->kind == TREE_FILE && node->generator)
		r = tree_copy_regenerate(copy, node);
	return r < 0 ? r : PATH_MOVED;
}

static int find(void *data, const struct path_request *request, struct buf *out)
{
	struct overlay_view *view = data;
	AUTO(walk_free) struct path_walk walk = { .view = view, .request = request, .rest = "" };
	int r = WALK_GOES_ON;

	buf_puts(&walk.done, "");
	VEC_PUSH(&walk.steps, (struct step){ .node = view->tree->root });
	continue_with(&walk, request->path);
	/* Slashes at the end stay in @rest, since they ask for a directory. */
	while (r == WALK_GOES_ON && walk.rest[strspn(walk.rest, "/")]) {
		walk.rest += strspn(walk.rest, "/");
		r = take_name(&walk);
	}
	if (r < 0)
		return r;
	if (last_step(&walk)->is_ours)
		return find_our_file(&walk, out);
	if (last_step(&walk)->is_read_only && request->writes)
		return -EROFS;
	buf_printf(out, "%s%s", walk.done.data, walk.rest);
	if (out->size == 0)
		buf_putc(out, '/');
	return walk.differs_from_host ? PATH_MOVED : PATH_KEPT;
}

static void add_entry(struct directory_entries *entries, const char *name,
		      const struct tree_node *node)
{
	static const uint8_t types[] = {
		[TREE_DIRECTORY] = DT_DIR, [TREE_FILE] = DT_REG, [TREE_LINK] = DT_LNK
	};

	VEC_PUSH(entries, (struct directory_entry){ .name = name,
						    .number = node->number,
						    .type = types[node->kind] });
}

static bool list(void *data, const char *path, struct directory_entries *entries)
{
	const struct overlay_view *view = data;
	const char *name = shown_name(data, path);
	struct tree_node *directory = name ? tree_find(view->tree->root, name + 1) : NULL;

	if (!directory || directory->kind != TREE_DIRECTORY)
		return false;
	tree_fill(view->tree, directory);

	AUTO_VEC struct tree_nodes children = listing_order(directory, view->shuffle);

	add_entry(entries, ".", directory);
	add_entry(entries, "..", directory->parent);
	VEC_EACH(child, &children)
		add_entry(entries, (*child)->name, *child);
	return true;
}

struct path_view overlay_view_paths(struct overlay_view *view)
{
	return (struct path_view){
		.find = find, .shown_name = shown_name, .list = list, .data = view
	};
}

static void add_nodes(struct map *set, const struct tree_nodes *nodes)
{
	VEC_EACH(node, nodes)
		map_put_bytes(set, &(*node)->number, sizeof((*node)->number), *node);
}

int overlay_view_new(const struct tree *tree, const struct overlay_plan *plan, int shuffle,
		     struct overlay_view **ret, struct error *err)
{
	struct overlay_view *view = xcalloc(1, sizeof(*view));
	const int r = tree_copy_start(&view->copy, tree, err);

	if (r < 0) {
		overlay_view_free(view);
		return r;
	}
	view->tree = tree;
	view->shuffle = shuffle;
	add_nodes(&view->covers, &plan->covers);
	add_nodes(&view->mount_points, &plan->mount_points);
	VEC_EACH(patch, &plan->patches)
		map_put(&view->patches, patch->path, patch);
	*ret = view;
	return 0;
}

void overlay_view_free(struct overlay_view *view)
{
	if (!view)
		return;
	tree_copy_end(&view->copy);
	map_free(&view->covers);
	map_free(&view->mount_points);
	map_free(&view->patches);
	free(view);
}

const char *overlay_view_directory(const struct overlay_view *view)
{
	return view->copy.directory;
}
