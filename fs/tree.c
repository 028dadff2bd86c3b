#include "fs/tree.h"

#include "base/text.h"

static const uint16_t default_modes[] = {
	[NODE_FOLDER] = 0755, [NODE_FILE] = 0444, [NODE_LINK] = 0777
};

static const char *intern(struct tree *tree, const void *data, size_t size)
{
	char *copy = size ? map_get_bytes(&tree->strings, data, size) : (char *)"";

	if (!copy) {
		copy = arena_copy(&tree->arena, data, size);
		map_put_bytes(&tree->strings, copy, size, copy);
		tree->bytes += size;
	}
	return copy;
}

static struct node *new_node(struct tree *tree, const char *name, size_t length,
			     enum node_kind kind)
{
	struct node *node = arena_alloc(&tree->arena, 1, sizeof(*node));

	node->name = intern(tree, name, length);
	node->data = "";
	node->number = (uint32_t)++tree->nodes;
	node->mode = default_modes[kind];
	node->kind = (uint8_t)kind;
	return node;
}

struct tree *tree_new(void)
{
	struct tree *tree = xcalloc(1, sizeof(*tree));

	tree->root = new_node(tree, "", 0, NODE_FOLDER);
	tree->root->parent = tree->root;
	return tree;
}

void tree_release(struct tree **tree)
{
	if (!*tree)
		return;
	map_free(&(*tree)->strings);
	arena_free(&(*tree)->arena);
	free(*tree);
}

/* Where a child of that name is, or would go. */
static uint32_t position(const struct node *folder, const char *name, size_t length, bool *found)
{
	uint32_t low = 0;

	*found = false;
	for (uint32_t high = folder->child_count; low < high && !*found;) {
		const uint32_t middle = low + (high - low) / 2;
		const char *other = folder->children[middle]->name;
		const int order = strncmp(other, name, length) ?: other[length] != '\0';

		*found = order == 0;
		if (order > 0)
			high = middle;
		else
			low = middle + !*found;
	}
	return low;
}

static struct node *find_child(const struct node *folder, const char *name, size_t length)
{
	bool found = false;
	const uint32_t at = folder ? position(folder, name, length, &found) : 0;

	return found ? folder->children[at] : NULL;
}

struct node *tree_child(const struct node *folder, const char *name)
{
	return find_child(folder, name, strlen(name));
}

struct node *tree_find(const struct node *folder, const char *path)
{
	for (;;) {
		const size_t length = strcspn(path, "/");
		struct node *child = find_child(folder, path, length);

		if (!child || !path[length])
			return child;
		folder = child;
		path += length + 1;
	}
}

static struct node *make_child(struct tree *tree, struct node *folder, const char *name,
			       size_t length, enum node_kind kind)
{
	const uint32_t count = folder->child_count;
	bool found;
	const uint32_t at = position(folder, name, length, &found);

	if (found)
		return folder->children[at]->kind == kind ? folder->children[at] : NULL;

	/* The array is full whenever its length is 0 or a power of two from 4 up. */
	size_t room = count == 0 || (count >= 4 && !(count & (count - 1))) ? count : SIZE_MAX;
	struct node *child = new_node(tree, name, length, kind);

	folder->children = vec_grow(&tree->arena, folder->children, count, &room, sizeof(void *));
	memmove(folder->children + at + 1, folder->children + at, (count - at) * sizeof(void *));
	folder->children[at] = child;
	folder->child_count++;
	child->parent = folder;
	return child;
}

struct node *tree_make(struct tree *tree, struct node *folder, const char *path,
		       enum node_kind kind)
{
	while (folder) {
		const size_t length = strcspn(path, "/");

		if (!path[length])
			return make_child(tree, folder, path, length, kind);
		folder = make_child(tree, folder, path, length, NODE_FOLDER);
		path += length + 1;
	}
	return NULL;
}

void tree_set_data(struct tree *tree, struct node *node, const void *data, size_t size)
{
	node->data = intern(tree, data, size);
	node->size = (uint32_t)size;
}

void tree_remove(struct node *node)
{
	struct node *folder = node->parent;
	bool found;
	const uint32_t at = position(folder, node->name, strlen(node->name), &found);

	if (found)
		memmove(folder->children + at, folder->children + at + 1,
			(--folder->child_count - at) * sizeof(void *));
}

void tree_path(const struct node *node, const struct node *top, struct buf *out)
{
	if (node == top || node == node->parent)
		return;
	if (node->parent != top) {
		tree_path(node->parent, top, out);
		buf_putc(out, '/');
	}
	buf_puts(out, node->name);
}

size_t tree_depth(const struct node *node, const struct node *top)
{
	return node == top || node == node->parent ? 0 : 1 + tree_depth(node->parent, top);
}

bool tree_holds(const struct node *folder, const struct node *node)
{
	while (node != folder && node != node->parent)
		node = node->parent;
	return node == folder;
}
