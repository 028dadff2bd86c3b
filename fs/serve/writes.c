#include "fs/serve/writes.h"

#include <string.h>

#include "fs/render/render.h"

static void remove_the_gone(struct tree_node *directory, const struct tree_node *fresh,
			    struct tree_changes *changes)
{
	for (uint32_t i = directory->child_count; i--;)
		if (!tree_child(fresh, directory->children[i]->name)) {
			VEC_PUSH(&changes->entries, directory->children[i]);
			tree_remove(directory->children[i]);
		}
}

/* Only an opaque directory is all the machine's; elsewhere "run" has added and dropped entries. */
static void follow(struct tree *tree, struct tree_node *node, const struct tree_node *fresh,
		   bool is_own, struct tree_changes *changes)
{
	is_own |= node->is_opaque;
	if (!node->was_written &&
	    (node->size != fresh->size || memcmp(node->data, fresh->data, node->size) != 0)) {
		tree_set_data(tree, node, fresh->data, fresh->size);
		VEC_PUSH(&changes->contents, node);
	}
	if (is_own)
		remove_the_gone(node, fresh, changes);
	TREE_EACH(fresh_child, fresh) {
		struct tree_node *child = tree_child(node, fresh_child->name);

		if (!child && is_own) {
			child = *VEC_PUSH(
				&changes->entries,
				tree_make(tree, node, fresh_child->name, fresh_child->kind));
			child->mode = fresh_child->mode;
			child->error = fresh_child->error;
		}
		if (child && child->kind == fresh_child->kind)
			follow(tree, child, fresh_child, is_own, changes);
	}
}

static int turn(struct live *live, struct knob knob, int value, struct tree **fresh)
{
	struct error ignored;
	const int r = knob_turn(&live->state, knob, value);

	if (r < 0)
		return r;
	if (live->hooks.turned)
		live->hooks.turned(live->hooks.data, knob, value);
	if (knob.kind != KNOB_CPU_ONLINE)
		return 0;
	return tree_render_state(&live->state, fresh, &ignored) < 0 ? -EIO : 0;
}

int live_write(struct live *live, struct tree_node *file, const char *text,
	       struct tree_changes *changes)
{
	const struct knob knob = file->knob;
	AUTO_TREE struct tree *fresh = NULL;
	AUTO_BUF struct buf content = { 0 };
	int value = 0;

	pthread_mutex_lock(&live->write_lock);

	const int r = knob_parse(knob.kind, text, &value) ?: turn(live, knob, value, &fresh);

	if (knob.kind == KNOB_NONE)
		buf_puts(&content, text);
	else if (knob.kind != KNOB_UEVENT)
		buf_printf(&content, "%d\n", value);
	pthread_mutex_lock(&live->tree_lock);
	if (r == 0) {
		tree_set_data(live->tree, file, content.data, content.size);
		file->was_written = true;
	}
	if (fresh)
		follow(live->tree, live->tree->root, fresh->root, false, changes);
	pthread_mutex_unlock(&live->tree_lock);
	pthread_mutex_unlock(&live->write_lock);
	return r;
}
