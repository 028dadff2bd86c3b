#include "fs/tree.h"

#include "base/text.h"

static const uint16_t default_modes[] = {
	[TREE_DIRECTORY] = 0755, [TREE_FILE] = 0444, [TREE_LINK] = 0777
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

static struct tree_node *new_node(struct tree *tree, const char *name, size_t length,
				  enum tree_node_kind kind)
{
	struct tree_node *node = arena_alloc(&tree->arena, 1, sizeof(*node));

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

	tree->root = new_node(tree, "", 0, TREE_DIRECTORY);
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
static uint32_t position(const struct tree_node *directory, const char *name, size_t length,
			 bool *found)
{
	uint32_t low = 0;

	*found = false;
	for (uint32_t high = directory->child_count; low < high && !*found;) {
		const uint32_t middle = low + (high - low) / 2;
		const char *other = directory->children[middle]->name;
		const int order = strncmp(other, name, length) ?: other[length] != '\0';

		*found = order == 0;
		if (order > 0)
			high = middle;
		else
			low = middle + !*found;
	}
	return low;
}

static struct tree_node *find_child(const struct tree_node *directory, const char *name,
				    size_t length)
{
	bool found = false;
	const uint32_t at = directory ? position(directory, name, length, &found) : 0;

	return found ? directory->children[at] : NULL;
}

struct tree_node *tree_child(const struct tree_node *directory, const char *name)
{
	return find_child(directory, name, strlen(name));
}

struct tree_node *tree_find(const struct tree_node *directory, const char *path)
{
	for (;;) {
		const size_t length = strcspn(path, "/");
		struct tree_node *child = find_child(directory, path, length);

		if (!child || !path[length])
			return child;
		directory = child;
		path += length + 1;
	}
}

static struct tree_node *make_child(struct tree *tree, struct tree_node *directory,
				    const char *name, size_t length, enum tree_node_kind kind)
{
	const uint32_t count = directory->child_count;
	bool found;
	const uint32_t at = position(directory, name, length, &found);

	if (found)
		return directory->children[at]->kind == kind ? directory->children[at] : NULL;

	/* The array is full whenever its length is 0 or a power of two from 4 up. */
	size_t room = count == 0 || (count >= 4 && !(count & (count - 1))) ? count : SIZE_MAX;
	struct tree_node *child = new_node(tree, name, length, kind);

	directory->children =
		vec_grow(&tree->arena, directory->children, count, &room, sizeof(void *));
	memmove(directory->children + at + 1, directory->children + at,
		(count - at) * sizeof(void *));
	directory->children[at] = child;
	directory->child_count++;
	child->parent = directory;
	return child;
}

struct tree_node *tree_make(struct tree *tree, struct tree_node *directory, const char *path,
			    enum tree_node_kind kind)
{
	while (directory) {
		const size_t length = strcspn(path, "/");

		if (!path[length])
			return make_child(tree, directory, path, length, kind);
		directory = make_child(tree, directory, path, length, TREE_DIRECTORY);
		path += length + 1;
	}
	return NULL;
}

void tree_set_data(struct tree *tree, struct tree_node *node, const void *data, size_t size)
{
	node->data = intern(tree, data, size);
	node->size = (uint32_t)size;
}

void tree_remove(struct tree_node *node)
{
	struct tree_node *directory = node->parent;
	bool found;
	const uint32_t at = position(directory, node->name, strlen(node->name), &found);

	if (found)
		memmove(directory->children + at, directory->children + at + 1,
			(--directory->child_count - at) * sizeof(void *));
}

void tree_path(const struct tree_node *node, const struct tree_node *top, struct buf *out)
{
	if (node == top || node == node->parent)
		return;
	if (node->parent != top) {
		tree_path(node->parent, top, out);
		buf_putc(out, '/');
	}
	buf_puts(out, node->name);
}

size_t tree_depth(const struct tree_node *node, const struct tree_node *top)
{
	return node == top || node == node->parent ? 0 : 1 + tree_depth(node->parent, top);
}

bool tree_holds(const struct tree_node *directory, const struct tree_node *node)
{
	while (node != directory && node != node->parent)
		node = node->parent;
	return node == directory;
}
