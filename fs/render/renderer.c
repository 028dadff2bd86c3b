#include "fs/render/renderer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "fs/render/knob_tag.h"

/* Equal contents are stored once, but each costs time here and room in an export. */
bool renderer_has_room(struct renderer *renderer, size_t bytes)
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
	if (!directory || !renderer_has_room(renderer, renderer->scratch.size))
		return NULL;

	struct tree_node *node = tree_make(renderer->tree, directory, path, kind);

	if (!node)
		renderer->failure = error_at(
			renderer->err, renderer->where, -EEXIST,
			"'%.200s' would be a directory and a file or link at once; rename one, or !remove the other",
			path);
	return node;
}

struct tree_node *renderer_directory(struct renderer *renderer, struct tree_node *directory,
				     const char *path)
{
	return make(renderer, directory, path, TREE_DIRECTORY);
}

struct tree_node *renderer_node(struct renderer *renderer, struct tree_node *directory,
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
	return renderer_node(renderer, directory, path, TREE_FILE);
}

struct tree_node *renderer_text(struct renderer *renderer, struct tree_node *directory,
				const char *path, const char *text)
{
	buf_puts(&renderer->scratch, text);
	buf_putc(&renderer->scratch, '\n');
	return renderer_file(renderer, directory, path);
}

struct tree_node *renderer_number(struct renderer *renderer, struct tree_node *directory,
				  const char *path, int64_t number)
{
	char text[sizeof("-9223372036854775808")] = { 0 };
	char *start = &text[sizeof(text) - 1];
	uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;

	do {
		*--start = (char)('0' + rest % 10);
		rest /= 10;
	} while (rest > 0);
	if (number < 0)
		*--start = '-';
	return renderer_text(renderer, directory, path, start);
}

struct tree_node *renderer_line(struct renderer *renderer, struct tree_node *directory,
				const char *path, const char *format, ...)
{
	char line[128];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	return renderer_text(renderer, directory, path, line);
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

struct tree_node *renderer_copy(struct renderer *renderer, struct tree_node *directory,
				const char *path, const struct tree_node *original)
{
	if (!original)
		return NULL;

	struct tree_node *node = make(renderer, directory, path, TREE_FILE);

	if (node) {
		node->data = original->data;
		node->size = original->size;
	}
	return node;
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
	renderer_node(renderer, directory, name, TREE_LINK);
}

void renderer_knob(struct tree_node *file, uint16_t mode, enum knob_kind kind, int index)
{
	if (file) {
		file->mode = mode;
		file->write_tag = knob_to_tag((struct knob){ .kind = kind, .index = index });
	}
}
