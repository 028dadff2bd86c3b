#include "fs/render/renderer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

/* Equal contents are stored once, but each costs time here and room in an export. */
static bool has_room(struct renderer *renderer, size_t bytes)
{
	renderer->entries = MAX(renderer->entries + 1, renderer->tree->nodes);
	renderer->bytes += bytes;
	if (!renderer->failure &&
	    (renderer->entries > MAX_TREE_ENTRIES || renderer->bytes > MAX_TREE_BYTES))
		renderer->failure =
			error_at(renderer->err, renderer->where, -E2BIG,
				 "the tree grows past the limit of %d entries or %d MiB",
				 MAX_TREE_ENTRIES, MAX_TREE_BYTES >> 20);
	return !renderer->failure;
}

static struct tree_node *make(struct renderer *renderer, struct tree_node *directory,
			      const char *path, enum tree_node_kind kind)
{
	if (!directory || !has_room(renderer, renderer->scratch.size))
		return NULL;

	struct tree_node *node = tree_make(renderer->tree, directory, path, kind);

	if (!node)
		renderer->failure = error_at(
			renderer->err, renderer->where, -EEXIST,
			"'%.200s' would be a folder and a file or link at once; rename one, or !remove the other",
			path);
	return node;
}

struct tree_node *renderer_directory(struct renderer *renderer, struct tree_node *directory,
				     const char *path)
{
	return make(renderer, directory, path, TREE_DIRECTORY);
}

static struct tree_node *make_with_scratch(struct renderer *renderer, struct tree_node *directory,
					   const char *path, enum tree_node_kind kind)
{
	struct tree_node *node = make(renderer, directory, path, kind);

	if (node)
		tree_set_data(renderer->tree, node, renderer->scratch.data, renderer->scratch.size);
	buf_cut(&renderer->scratch, 0);
	return node;
}

struct tree_node *renderer_file(struct renderer *renderer, struct tree_node *directory,
				const char *path)
{
	return make_with_scratch(renderer, directory, path, TREE_FILE);
}

struct tree_node *renderer_line(struct renderer *renderer, struct tree_node *directory,
				const char *path, const char *format, ...)
{
	char line[128];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	buf_puts(&renderer->scratch, line);
	buf_putc(&renderer->scratch, '\n');
	return renderer_file(renderer, directory, path);
}

struct tree_node *renderer_list(struct renderer *renderer, struct tree_node *directory,
				const char *path, const struct cpuset *set)
{
	cpuset_print_list(set, &renderer->scratch);
	buf_putc(&renderer->scratch, '\n');
	return renderer_file(renderer, directory, path);
}

struct tree_node *renderer_mask(struct renderer *renderer, struct tree_node *directory,
				const char *path, const struct cpuset *set)
{
	cpuset_print_mask(set, renderer->machine->topology.cpu_limit, &renderer->scratch);
	buf_putc(&renderer->scratch, '\n');
	return renderer_file(renderer, directory, path);
}

void renderer_copy(struct renderer *renderer, struct tree_node *directory, const char *path,
		   const struct tree_node *twin)
{
	struct tree_node *node = twin ? make(renderer, directory, path, TREE_FILE) : NULL;

	if (node) {
		node->data = twin->data;
		node->size = twin->size;
	}
}

void renderer_link(struct renderer *renderer, struct tree_node *directory, const char *name,
		   const struct tree_node *target)
{
	const struct tree_node *top = directory;

	if (!directory || !target)
		return;
	for (; !tree_holds(top, target->parent); top = top->parent)
		buf_puts(&renderer->scratch, "../");
	tree_path(target, top, &renderer->scratch);
	make_with_scratch(renderer, directory, name, TREE_LINK);
}

void renderer_knob(struct tree_node *file, uint16_t mode, enum knob_kind kind, int index)
{
	if (file) {
		file->mode = mode;
		file->knob = (struct knob){ kind, index };
	}
}

static enum tree_node_kind kind_of(const struct file *file)
{
	if (file->kind == FILE_DIRECTORY)
		return TREE_DIRECTORY;
	return file->kind == FILE_LINK ? TREE_LINK : TREE_FILE;
}

/* Without these, "run" would show the host's CPUs and PMUs, and take writes to them. */
static bool is_vital(const struct renderer *renderer, const struct tree_node *node)
{
	const struct tree_node *cpus = tree_find(renderer->sys, "devices/system/cpu");
	const struct tree_node *bus = tree_find(renderer->sys, "bus/event_source");

	return tree_holds(node, cpus) || (bus && tree_holds(node, bus));
}

/* Removes what is in the way of @file, and says whether @file is then to be made. */
static bool make_way(struct renderer *renderer, struct tree_node *directory,
		     const struct file *file)
{
	struct tree_node *old = tree_find(directory, file->path);
	const bool goes = old && (file->kind == FILE_REMOVED ||
				  (old->kind != kind_of(file) && !old->is_given));

	if (directory == renderer->sys && startswith(file->path, ".pmufs"))
		renderer->failure = error_at(
			renderer->err, file->where, -EINVAL,
			"%.80s: names that start with '.pmufs' are pmufs's own", file->path);
	else if (goes && is_vital(renderer, old))
		renderer->failure = error_at(
			renderer->err, file->where, -EINVAL,
			"%.80s: every machine has this folder; remove or replace what it holds instead",
			file->path);
	else if (goes)
		tree_remove(old);
	if (file->kind == FILE_REMOVED)
		has_room(renderer, 0);
	return file->kind != FILE_REMOVED && !renderer->failure;
}

static void add_file(struct renderer *renderer, struct tree_node *directory,
		     const struct file *file, const struct placeholders *placeholders)
{
	renderer->where = file->where;
	if (!make_way(renderer, directory, file))
		return;
	renderer->bytes += file->kind == FILE_EACH ? file->size : 0;
	renderer->failure = file_content(file, placeholders, &renderer->scratch, renderer->err);

	struct tree_node *node = make_with_scratch(renderer, directory, file->path, kind_of(file));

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

void renderer_files(struct renderer *renderer, struct tree_node *directory,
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
