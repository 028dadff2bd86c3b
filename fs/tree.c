#include "fs/tree.h"

#include "base/text.h"

enum {
	/* What repeats at all repeats soon, and a table of every string would outgrow them. */
	RECENT_STRINGS = 16384,
	FIRST_ROOM = 4
};

static const uint16_t default_modes[] = {
	[TREE_DIRECTORY] = 0755, [TREE_FILE] = 0444, [TREE_LINK] = 0777
};

static const char *intern(struct tree *tree, const void *data, size_t size)
{
	if (size == 0)
		return "";

	char *copy = map_get_bytes(&tree->strings, data, size);

	if (!copy) {
		if (tree->strings.count >= RECENT_STRINGS)
			map_free(&tree->strings);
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
	node->kind = kind & 3;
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

/* As strcmp(), for a @name that is not ended by a NUL. */
static int compare_name(const struct tree_node *node, const char *name, size_t length)
{
	/* Most names differ in their first letter, and this saves a call. */
	if (length > 0 && node->name[0] != name[0])
		return (unsigned char)node->name[0] - (unsigned char)name[0];

	const int order = strncmp(node->name, name, length);

	if (order == 0 && node->name[length] != '\0')
		return 1;
	return order;
}

/* Says whether there is a child of that name. *@position is where it is, or would go. */
static bool search(const struct tree_node *directory, const char *name, size_t length,
		   uint32_t *position)
{
	uint32_t low = 0;
	uint32_t high = directory->child_count;

	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;
		const int order = compare_name(directory->children[middle], name, length);

		if (order == 0) {
			*position = middle;
			return true;
		}
		if (order > 0)
			high = middle;
		else
			low = middle + 1;
	}
	*position = low;
	return false;
}

static struct tree_node *find_child(const struct tree_node *directory, const char *name,
				    size_t length)
{
	uint32_t position;

	if (!directory || !search(directory, name, length, &position))
		return NULL;
	return directory->children[position];
}

struct tree_node *tree_child(const struct tree_node *directory, const char *name)
{
	return find_child(directory, name, strlen(name));
}

struct tree_node *tree_find(const struct tree_node *directory, const char *path)
{
	for (;;) {
		const size_t length = (size_t)(strchrnul(path, '/') - path);
		struct tree_node *child = find_child(directory, path, length);

		if (!child || !path[length])
			return child;
		directory = child;
		path += length + 1;
	}
}

/* The spare arrays of one size are linked through their first elements. */
static struct tree_node **take_array(struct tree *tree, uint32_t room)
{
	void **spare = &tree->spare_arrays[__builtin_ctz(room)];
	void *array = *spare;

	if (!array)
		return arena_alloc(&tree->arena, room, sizeof(void *));
	memcpy(spare, array, sizeof(*spare));
	return array;
}

static void spare_array(struct tree *tree, void *array, uint32_t room)
{
	void **spare = &tree->spare_arrays[__builtin_ctz(room)];

	memcpy(array, spare, sizeof(*spare));
	*spare = array;
}

/* A node does not store its array's room, which is a power of two from FIRST_ROOM up. */
static void make_room_for_child(struct tree *tree, struct tree_node *directory)
{
	const uint32_t count = directory->child_count;
	const bool is_power_of_two = (count & (count - 1)) == 0;

	if (!directory->children) {
		directory->children = take_array(tree, FIRST_ROOM);
	} else if (count >= FIRST_ROOM && is_power_of_two) {
		struct tree_node **larger = take_array(tree, 2 * count);

		memcpy(larger, directory->children, count * sizeof(void *));
		spare_array(tree, directory->children, count);
		directory->children = larger;
	}
}

static struct tree_node *make_child(struct tree *tree, struct tree_node *directory,
				    const char *name, size_t length, enum tree_node_kind kind)
{
	uint32_t at;

	tree_fill(tree, directory);
	if (search(directory, name, length, &at)) {
		if (directory->children[at]->kind != kind)
			return NULL;
		return directory->children[at];
	}

	struct tree_node *child = new_node(tree, name, length, kind);

	make_room_for_child(tree, directory);
	memmove(directory->children + at + 1, directory->children + at,
		(directory->child_count - at) * sizeof(void *));
	directory->children[at] = child;
	directory->child_count++;
	child->parent = directory;
	return child;
}

struct tree_node *tree_make(struct tree *tree, struct tree_node *directory, const char *path,
			    enum tree_node_kind kind)
{
	while (directory) {
		const size_t length = (size_t)(strchrnul(path, '/') - path);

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

uint8_t tree_add_generator(struct tree *tree, struct tree_generator generator)
{
	ARENA_PUSH(&tree->arena, &tree->generators, generator);
	return (uint8_t)tree->generators.n;
}

int tree_generate(const struct tree *tree, const struct tree_node *file, struct buf *out)
{
	const struct tree_generator *generator = &tree->generators.at[file->generator - 1];

	return generator->generate(generator->data, file, out);
}

bool tree_is_unfilled(const struct tree *tree, const struct tree_node *node)
{
	if (!node->generator)
		return false;
	return node->kind == TREE_DIRECTORY || !tree->generators.at[node->generator - 1].generate;
}

void tree_fill(const struct tree *tree, struct tree_node *node)
{
	if (!tree_is_unfilled(tree, node))
		return;

	const struct tree_generator generator = tree->generators.at[node->generator - 1];

	node->generator = 0;
	generator.fill(generator.data, node);
}

void tree_fill_all(const struct tree *tree, struct tree_node *directory)
{
	tree_fill(tree, directory);
	TREE_EACH(child, directory)
		tree_fill_all(tree, child);
}

struct tree_node *tree_fill_and_find(const struct tree *tree, struct tree_node *directory,
				     const char *path)
{
	while (directory) {
		const char *end = strchrnul(path, '/');

		tree_fill(tree, directory);
		directory = find_child(directory, path, (size_t)(end - path));
		if (!*end)
			break;
		path = end + 1;
	}
	return directory;
}

void tree_remove(struct tree_node *node)
{
	struct tree_node *directory = node->parent;
	uint32_t at;

	if (!search(directory, node->name, strlen(node->name), &at))
		return;
	directory->child_count--;
	memmove(directory->children + at, directory->children + at + 1,
		(directory->child_count - at) * sizeof(void *));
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
	size_t depth = 0;

	for (; node != top && node != node->parent; node = node->parent)
		depth++;
	return depth;
}

bool tree_holds(const struct tree_node *directory, const struct tree_node *node)
{
	while (node != directory && node != node->parent)
		node = node->parent;
	return node == directory;
}
