#include "fs/render/given_files.h"

#include "base/text.h"

static enum tree_node_kind kind_of(const struct file *file)
{
	switch (file->kind) {
	case FILE_DIRECTORY:
		return TREE_DIRECTORY;
	case FILE_LINK:
		return TREE_LINK;
	default:
		return TREE_FILE;
	}
}

/* Without these, "run" would show the host's CPUs and PMUs, and take writes to them. */
static bool is_vital(const struct renderer *renderer, const struct tree_node *node)
{
	const struct tree_node *cpus = tree_find(renderer->sys, "devices/system/cpu");
	const struct tree_node *bus = tree_find(renderer->sys, "bus/event_source");

	return tree_holds(node, cpus) || (bus && tree_holds(node, bus));
}

/* Removes what @file is to remove, or a derived node of another kind that is in its way. */
static int make_way(struct renderer *renderer, struct tree_node *directory, const struct file *file)
{
	struct tree_node *old = tree_fill_and_find(renderer->tree, directory, file->path);

	if (directory == renderer->sys && startswith(file->path, ".pmufs"))
		return error_at(renderer->err, file->where, -EINVAL,
				"%.80s: names that start with '.pmufs' are pmufs's own",
				file->path);
	if (!old)
		return 0;
	if (file->kind != FILE_REMOVED && (old->kind == kind_of(file) || old->is_given))
		return 0;
	if (is_vital(renderer, old))
		return error_at(
			renderer->err, file->where, -EINVAL,
			"%.80s: every machine has this directory; remove or replace what it holds instead",
			file->path);
	tree_remove(old);
	return 0;
}

static void print_full_path(const struct renderer *renderer, const struct tree_node *directory,
			    const char *path, struct buf *out)
{
	tree_path(directory, renderer->sys, out);
	if (out->size > 0)
		buf_putc(out, '/');
	buf_puts(out, path);
}

static void note_removal(struct renderer *renderer, struct tree_node *directory, const char *path)
{
	AUTO_BUF struct buf full = { 0 };

	print_full_path(renderer, directory, path, &full);
	/* A removal costs time and memory too, so it counts against the limits. */
	if (renderer_has_room(renderer, full.size))
		map_put(&renderer->removed, arena_strdup(&renderer->tree->arena, full.data),
			directory);
}

static bool was_removed(const struct renderer *renderer, const struct tree_node *directory,
			const char *path)
{
	AUTO_BUF struct buf full = { 0 };

	if (renderer->removed.count == 0)
		return false;
	print_full_path(renderer, directory, path, &full);
	for (size_t end = 1; end <= full.size; end++)
		if ((end == full.size || full.data[end] == '/') &&
		    map_get_bytes(&renderer->removed, full.data, end))
			return true;
	return false;
}

bool may_derive(const struct renderer *renderer, const struct tree_node *directory,
		const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);
	char *rest = copy;

	if (!directory || renderer->failure || was_removed(renderer, directory, path))
		return false;
	while (rest && directory->kind == TREE_DIRECTORY) {
		directory = tree_child(directory, strsep(&rest, "/"));
		if (!directory)
			return true;
	}
	return false;
}

bool file_is_plain(const struct file *file)
{
	return file->kind != FILE_LINK && file->kind != FILE_ERROR && file->kind != FILE_EACH;
}

static struct tree_node *make_node(struct renderer *renderer, struct tree_node *directory,
				   const struct file *file, const struct placeholders *placeholders)
{
	/* The machine outlives a lazy tree, so that needs no copy. */
	if (renderer->is_lazy && file->kind == FILE_BYTES) {
		renderer->bytes += file->size;
		return renderer_copy(renderer, directory, file->path,
				     &(struct tree_node){ .data = file->data, .size = file->size });
	}
	if (file->kind == FILE_EACH)
		renderer->bytes += file->size;
	renderer->failure = file_content(file, placeholders, &renderer->scratch, renderer->err);
	return renderer_node(renderer, directory, file->path, kind_of(file));
}

static void add_file(struct renderer *renderer, struct tree_node *directory,
		     const struct file *file, const struct placeholders *placeholders)
{
	renderer->where = file->where;
	renderer->failure = make_way(renderer, directory, file);
	if (renderer->failure)
		return;
	if (file->kind == FILE_REMOVED) {
		note_removal(renderer, directory, file->path);
		return;
	}

	struct tree_node *node = make_node(renderer, directory, file, placeholders);

	if (!node)
		return;
	node->is_given = true;
	node->error = (uint16_t)file->error;
	if (file->mode >= 0 && node->kind != TREE_LINK)
		node->mode = (uint16_t)file->mode;
	if (node->kind == TREE_LINK &&
	    !link_stays_inside(node->data, tree_depth(node->parent, renderer->sys)))
		renderer->failure = error_at(
			renderer->err, file->where, -EINVAL,
			"%.80s: the link to '%.200s' leaves the tree; make it relative, with '..' only at its start",
			file->path, file->data);
}

void render_given_files(struct renderer *renderer, struct tree_node *directory,
			const struct files *files, const struct placeholders *placeholders)
{
	const struct where where = renderer->where;
	struct placeholders counted = *placeholders;

	counted.total = &renderer->placeholders;
	VEC_EACH(file, files)
		if (directory && !renderer->failure)
			add_file(renderer, directory, file, &counted);
	renderer->where = where;
}
