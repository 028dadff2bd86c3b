#include "fs/serve/writes.h"

#include <pthread.h>
#include <string.h>

#include "fs/render/cpufreq.h"
#include "fs/render/knob_tag.h"
#include "fs/render/render.h"

struct writable_tree {
	struct machine_state state;
	struct tree *tree;
	struct knob_listener listener;
	pthread_mutex_t tree_lock;
	pthread_mutex_t write_lock; /* One write at a time. It is taken before @tree_lock. */
};

struct writable_tree *writable_tree_new(const struct machine *machine, struct tree *tree,
					struct knob_listener listener)
{
	struct writable_tree *writable = xcalloc(1, sizeof(*writable));

	writable->state = machine_state_at_boot(machine);
	writable->tree = tree;
	writable->listener = listener;
	pthread_mutex_init(&writable->tree_lock, NULL);
	pthread_mutex_init(&writable->write_lock, NULL);
	return writable;
}

void writable_tree_free(struct writable_tree *writable)
{
	machine_state_free(&writable->state);
	free(writable);
}

void writable_tree_lock(struct writable_tree *writable)
{
	pthread_mutex_lock(&writable->tree_lock);
}

void writable_tree_unlock(struct writable_tree *writable)
{
	pthread_mutex_unlock(&writable->tree_lock);
}

static void remove_missing_children(struct tree_node *directory, const struct tree_node *fresh,
				    struct tree_changes *changes)
{
	for (uint32_t i = directory->child_count; i > 0; i--) {
		struct tree_node *child = directory->children[i - 1];

		if (!tree_child(fresh, child->name)) {
			VEC_PUSH(&changes->entries, child);
			tree_remove(child);
		}
	}
}

static bool has_same_content(const struct tree_node *a, const struct tree_node *b)
{
	return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

/*
 * Makes @node match @fresh, its newly rendered self. Entries come and go only in a complete
 * directory, because "run" has added the host's entries to the others and dropped some.
 */
static void update_node(struct tree *tree, struct tree_node *node, const struct tree_node *fresh,
			bool is_complete, struct tree_changes *changes)
{
	/* A directory that is filled later would show the machine as it booted. */
	tree_fill(tree, node);
	if (node->is_complete)
		is_complete = true;
	if (!node->was_written && !has_same_content(node, fresh)) {
		tree_set_data(tree, node, fresh->data, fresh->size);
		VEC_PUSH(&changes->contents, node);
	}
	if (is_complete)
		remove_missing_children(node, fresh, changes);
	TREE_EACH(fresh_child, fresh) {
		struct tree_node *child = tree_child(node, fresh_child->name);

		if (!child && is_complete) {
			child = tree_make(tree, node, fresh_child->name, fresh_child->kind);
			child->mode = fresh_child->mode;
			child->error = fresh_child->error;
			VEC_PUSH(&changes->entries, child);
		}
		if (child && child->kind == fresh_child->kind)
			update_node(tree, child, fresh_child, is_complete, changes);
	}
}

/* What @file reads as after a write of @text, which knob_parse() took for @value. */
static int print_new_content(const struct tree_node *file, const char *text, int value,
			     struct buf *out)
{
	switch (knob_of_file(file).kind) {
	case KNOB_NONE:
		buf_puts(out, text);
		return 0;
	case KNOB_UEVENT:
		return 0;
	case KNOB_GOVERNOR:
		return cpufreq_choose_governor(file, text, out);
	default:
		buf_printf(out, "%d\n", value);
		return 0;
	}
}

static int write_locked(struct writable_tree *writable, struct tree_node *file, const char *text,
			struct tree_changes *changes)
{
	const struct knob knob = knob_of_file(file);
	AUTO_TREE struct tree *fresh = NULL;
	AUTO_BUF struct buf content = { 0 };
	struct error ignored;
	int value;
	int r;

	r = knob_parse(knob.kind, text, &value);
	if (r < 0)
		return r;
	r = knob_turn(&writable->state, knob, value);
	if (r < 0)
		return r;
	if (writable->listener.turned)
		writable->listener.turned(writable->listener.data, knob, value);

	/* Hotplug changes files all over the tree, so the whole is rendered again and compared. */
	if (knob.kind == KNOB_CPU_ONLINE &&
	    tree_render_state(&writable->state, &fresh, &ignored) < 0)
		return -EIO;

	r = print_new_content(file, text, value, &content);
	if (r < 0)
		return r;

	writable_tree_lock(writable);
	tree_set_data(writable->tree, file, content.data, content.size);
	file->was_written = true;
	if (fresh)
		update_node(writable->tree, writable->tree->root, fresh->root, false, changes);
	writable_tree_unlock(writable);
	return 0;
}

int writable_tree_write(struct writable_tree *writable, struct tree_node *file, const char *text,
			struct tree_changes *changes)
{
	pthread_mutex_lock(&writable->write_lock);

	const int r = write_locked(writable, file, text, changes);

	pthread_mutex_unlock(&writable->write_lock);
	return r;
}
