#include "fs/render/renderer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

/* Equal contents are stored once, but each costs time here and room in an export. */
static bool has_room(struct canvas *canvas, size_t bytes)
{
	canvas->entries = MAX(canvas->entries + 1, canvas->tree->nodes);
	canvas->bytes += bytes;
	if (!canvas->failure &&
	    (canvas->entries > MAX_TREE_ENTRIES || canvas->bytes > MAX_TREE_BYTES))
		canvas->failure = error_at(canvas->err, canvas->where, -E2BIG,
					   "the tree grows past the limit of %d entries or %d MiB",
					   MAX_TREE_ENTRIES, MAX_TREE_BYTES >> 20);
	return !canvas->failure;
}

static struct tree_node *make(struct canvas *canvas, struct tree_node *directory, const char *path,
			      enum tree_node_kind kind)
{
	if (!directory || !has_room(canvas, canvas->scratch.size))
		return NULL;

	struct tree_node *node = tree_make(canvas->tree, directory, path, kind);

	if (!node)
		canvas->failure = error_at(
			canvas->err, canvas->where, -EEXIST,
			"'%.200s' would be a folder and a file or link at once; rename one, or !remove the other",
			path);
	return node;
}

struct tree_node *canvas_directory(struct canvas *canvas, struct tree_node *directory,
				   const char *path)
{
	return make(canvas, directory, path, TREE_DIRECTORY);
}

static struct tree_node *make_with_scratch(struct canvas *canvas, struct tree_node *directory,
					   const char *path, enum tree_node_kind kind)
{
	struct tree_node *node = make(canvas, directory, path, kind);

	if (node)
		tree_set_data(canvas->tree, node, canvas->scratch.data, canvas->scratch.size);
	buf_cut(&canvas->scratch, 0);
	return node;
}

struct tree_node *canvas_file(struct canvas *canvas, struct tree_node *directory, const char *path)
{
	return make_with_scratch(canvas, directory, path, TREE_FILE);
}

struct tree_node *canvas_line(struct canvas *canvas, struct tree_node *directory, const char *path,
			      const char *format, ...)
{
	char line[128];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	buf_puts(&canvas->scratch, line);
	buf_putc(&canvas->scratch, '\n');
	return canvas_file(canvas, directory, path);
}

struct tree_node *canvas_list(struct canvas *canvas, struct tree_node *directory, const char *path,
			      const struct cpuset *set)
{
	cpuset_print_list(set, &canvas->scratch);
	buf_putc(&canvas->scratch, '\n');
	return canvas_file(canvas, directory, path);
}

struct tree_node *canvas_mask(struct canvas *canvas, struct tree_node *directory, const char *path,
			      const struct cpuset *set)
{
	cpuset_print_mask(set, canvas->machine->topology.cpu_limit, &canvas->scratch);
	buf_putc(&canvas->scratch, '\n');
	return canvas_file(canvas, directory, path);
}

void canvas_copy(struct canvas *canvas, struct tree_node *directory, const char *path,
		 const struct tree_node *twin)
{
	struct tree_node *node = twin ? make(canvas, directory, path, TREE_FILE) : NULL;

	if (node) {
		node->data = twin->data;
		node->size = twin->size;
	}
}

void canvas_link(struct canvas *canvas, struct tree_node *directory, const char *name,
		 const struct tree_node *target)
{
	const struct tree_node *top = directory;

	if (!directory || !target)
		return;
	for (; !tree_holds(top, target->parent); top = top->parent)
		buf_puts(&canvas->scratch, "../");
	tree_path(target, top, &canvas->scratch);
	make_with_scratch(canvas, directory, name, TREE_LINK);
}

void canvas_knob(struct tree_node *file, uint16_t mode, enum knob_kind kind, int index)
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
static bool is_vital(const struct canvas *canvas, const struct tree_node *node)
{
	const struct tree_node *cpus = tree_find(canvas->sys, "devices/system/cpu");
	const struct tree_node *bus = tree_find(canvas->sys, "bus/event_source");

	return tree_holds(node, cpus) || (bus && tree_holds(node, bus));
}

/* Removes what is in the way of @file, and says whether @file is then to be made. */
static bool make_way(struct canvas *canvas, struct tree_node *directory, const struct file *file)
{
	struct tree_node *old = tree_find(directory, file->path);
	const bool goes = old && (file->kind == FILE_REMOVED ||
				  (old->kind != kind_of(file) && !old->is_given));

	if (directory == canvas->sys && startswith(file->path, ".pmufs"))
		canvas->failure = error_at(canvas->err, file->where, -EINVAL,
					   "%.80s: names that start with '.pmufs' are pmufs's own",
					   file->path);
	else if (goes && is_vital(canvas, old))
		canvas->failure = error_at(
			canvas->err, file->where, -EINVAL,
			"%.80s: every machine has this folder; remove or replace what it holds instead",
			file->path);
	else if (goes)
		tree_remove(old);
	if (file->kind == FILE_REMOVED)
		has_room(canvas, 0);
	return file->kind != FILE_REMOVED && !canvas->failure;
}

static void add_file(struct canvas *canvas, struct tree_node *directory, const struct file *file,
		     const struct placeholders *placeholders)
{
	canvas->where = file->where;
	if (!make_way(canvas, directory, file))
		return;
	canvas->bytes += file->kind == FILE_EACH ? file->size : 0;
	canvas->failure = file_content(file, placeholders, &canvas->scratch, canvas->err);

	struct tree_node *node = make_with_scratch(canvas, directory, file->path, kind_of(file));

	if (!node)
		return;
	node->is_given = true;
	node->error = (uint16_t)file->error;
	if (file->mode >= 0 && node->kind != TREE_LINK)
		node->mode = (uint16_t)file->mode;
	if (node->kind == TREE_LINK &&
	    !link_stays_inside(node->data, tree_depth(node->parent, canvas->sys)))
		canvas->failure = error_at(
			canvas->err, file->where, -EINVAL,
			"%.80s: the link to '%.200s' leaves the tree; make it relative, with '..' only at its start",
			file->path, file->data);
}

void canvas_files(struct canvas *canvas, struct tree_node *directory, const struct files *files,
		  const struct placeholders *placeholders)
{
	const struct where where = canvas->where;
	struct placeholders counted = *placeholders;

	counted.total = &canvas->placeholders;
	VEC_EACH(file, files)
		if (directory && !canvas->failure)
			add_file(canvas, directory, file, &counted);
	canvas->where = where;
}
