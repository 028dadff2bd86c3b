#include "capture/read/import.h"

#include <fnmatch.h>

#include "capture/kept_files.h"

struct source_import {
	struct dump_source *source;
	const struct source_root *root;
	struct dump *dump;
};

static bool is_usable(const struct source_import *import, const struct tree_node *node,
		      const char *owner, const char *path)
{
	if (node->error != EACCES && node->error != EPERM && node->error != EFBIG)
		return true;
	dump_note(import->dump, "skipped %.80s/%.200s: %s", owner, path, strerror(node->error));
	return false;
}

/* Copies the files that fit @pattern. @path is where @directory goes in the dump. */
static void copy_matches(const struct source_import *import, struct tree_node *directory,
			 const char *pattern, struct buf *path)
{
	const size_t length = strcspn(pattern, "/");
	const size_t start = path->size;
	AUTO_FREE char *part = xstrndup(pattern, length);

	if (!directory)
		return;
	TREE_EACH(child, directory) {
		if (fnmatch(part, child->name, 0) != 0)
			continue;

		const enum tree_node_kind kind = pattern[length] ? TREE_DIRECTORY : TREE_FILE;
		struct tree_node *node =
			source_lookup(import->source, directory, child->name, kind);
		struct tree_node *top = import->dump->tree->root;

		buf_printf(path, "/%s", child->name);
		if (kind == TREE_DIRECTORY)
			copy_matches(import, node, pattern + length + 1, path);
		else if (name_number(child->name, "node", MAX_NODES) >= 0)
			dump_put(import->dump, top, path->data, TREE_FILE, "", 0);
		else if (node && is_usable(import, node, "", path->data) && !node->error)
			dump_copy(import->dump, top, path->data, node);
		buf_cut(path, start);
	}
}

/* The same for each pattern of @names, after @below, which is "" or starts with a slash. */
static void copy_named(const struct source_import *import, struct tree_node *directory,
		       const char *below, const char *names, struct buf *path)
{
	AUTO_FREE char *copy = xstrdup(names);
	char *rest = copy;

	for (const char *name; (name = text_next(&rest, " "));) {
		AUTO_FREE char *pattern = xasprintf("%s/%s", below, name);

		copy_matches(import, directory, pattern + 1, path);
	}
}

/* @directory is the source's one for @prefix. */
static void copy_kept_files(const struct source_import *import, struct tree_node *directory,
			    const char *prefix)
{
	AUTO_BUF struct buf path = { 0 };

	buf_puts(&path, prefix);
	for (const struct kept_files *kept = kept_files; kept->directory; kept++) {
		const char *below = startswith(kept->directory, prefix);

		if (below)
			copy_named(import, directory, below, kept->names, &path);
	}
}

static void copy_files(const struct source_import *import, struct dump_pmu *pmu,
		       struct tree_node *top, struct tree_node *directory, int depth)
{
	TREE_EACH(child, directory) {
		AUTO_BUF struct buf path = { 0 };

		/* A copy that followed links has the whole bus, or the parent device, in here. */
		if (directory == top &&
		    (streq(child->name, "subsystem") ||
		     (child->kind == TREE_DIRECTORY && streq(child->name, "device"))))
			continue;
		tree_path(source_load(import->source, child), top, &path);
		if (!is_usable(import, child, pmu->name, path.data))
			continue;

		struct tree_node *copy = dump_copy(import->dump, pmu->files, path.data, child);

		if (copy && copy->kind == TREE_DIRECTORY && depth < MAX_DEPTH) {
			dump_mark_whole(import->dump, copy);
			copy_files(import, pmu, top, child, depth + 1);
		}
	}
}

/* Tools find a PMU's PCI device by going up from it. */
static void copy_device(const struct source_import *import, struct tree_node *device)
{
	AUTO_FREE char *link_path = xasprintf("sys/bus/pci/devices/%s", device->name);
	const struct tree_node *link = tree_child(
		source_lookup(import->source, import->root->sys, "bus/pci/devices", TREE_DIRECTORY),
		device->name);
	AUTO_BUF struct buf path = { 0 };

	buf_puts(&path, "sys/devices/");
	tree_path(device, import->root->devices, &path);
	copy_named(import, device, "", kept_device_files, &path);
	if (link && link->kind == TREE_LINK)
		dump_copy(import->dump, import->dump->tree->root, link_path, link);
}

static void copy_pmu(const struct source_import *import, const char *name,
		     struct tree_node *directory)
{
	struct dump_pmu *pmu = dump_add_pmu(import->dump, name);
	const struct tree_node *devices = import->root->devices;
	AUTO_BUF struct buf target = { 0 };

	if (!pmu)
		return;
	dump_mark_whole(import->dump, pmu->files);
	copy_files(import, pmu, directory, directory, 0);
	if (!devices || directory == devices || !tree_holds(devices, directory))
		return;
	buf_puts(&target, "/sys/devices/");
	tree_path(directory, devices, &target);
	dump_place_pmu(import->dump, pmu, target.data);
	if (directory->parent != devices)
		copy_device(import, directory->parent);
}

static size_t search_devices(const struct source_import *import, struct tree_node *directory,
			     int depth)
{
	size_t found = 0;

	TREE_EACH(child, directory) {
		if (child->kind != TREE_DIRECTORY || depth == MAX_DEPTH)
			continue;
		if (source_is_pmu(import->source, child) ||
		    (depth == 0 && tree_child(child, "type"))) {
			copy_pmu(import, child->name, child);
			found++;
		} else if (!streq(child->name, "subsystem")) {
			found += search_devices(import, child, depth + 1);
		}
	}
	return found;
}

static struct tree_node *follow(const struct source_import *import, struct tree_node *entry)
{
	const char *absolute = entry->kind == TREE_LINK ? startswith(entry->data, "/sys/") : NULL;

	if (absolute)
		return source_lookup(import->source, import->root->sys, absolute, TREE_DIRECTORY);
	return source_lookup(import->source, entry->parent, entry->name, TREE_DIRECTORY);
}

/* Where every link dangles, the dump was made without their targets. One alone may be the bug. */
static void keep_dangling(const struct source_import *import, struct tree_node *bus,
			  bool all_dangle)
{
	AUTO_VEC struct strings names = { 0 };
	struct dump *dump = import->dump;

	TREE_EACH(entry, bus) {
		if (entry->kind != TREE_LINK || follow(import, entry))
			continue;

		AUTO_FREE char *path = xasprintf(BUS_PATH "/%s", entry->name);
		struct dump_pmu *pmu = all_dangle ? dump_add_pmu(dump, entry->name) : NULL;

		if (pmu)
			dump_place_pmu(dump, pmu, entry->data);
		else
			dump_copy(dump, dump->tree->root, path, entry);
		VEC_PUSH(&names, entry->name);
	}
	dump_note_names(dump,
			all_dangle
				? "the dump has the links of these PMUs but not their directories"
				: "warning: links on the bus that lead to no PMU in the dump",
			&names);
}

static size_t copy_bus(const struct source_import *import, struct tree_node *bus)
{
	const bool is_real = import->root->sys || streq(bus->name, "devices");
	size_t found = 0;

	TREE_EACH(entry, bus) {
		struct tree_node *directory = follow(import, entry);

		if (directory && (is_real || source_is_pmu(import->source, directory) ||
				  tree_child(directory, "type"))) {
			copy_pmu(import, entry->name, directory);
			found++;
		}
	}
	keep_dangling(import, bus, found == 0);
	return found;
}

void source_import(struct dump_source *source, const struct source_root *root, struct dump *dump)
{
	const struct source_import import = { .source = source, .root = root, .dump = dump };
	size_t found = root->bus ? copy_bus(&import, root->bus) : 0;

	if (!found && root->devices)
		found = search_devices(&import, root->devices, 0);
	if (root->pmu) {
		AUTO_FREE char *path = realpath(source->name, NULL);

		copy_pmu(&import, path && source->fd >= 0 ? last_name(path) : "pmu", root->pmu);
	}
	dump->lists_all_pmus |= found && (root->sys || root->devices);
	copy_kept_files(&import, root->devices, "sys/devices");
	copy_kept_files(&import, root->proc, "proc");
}
