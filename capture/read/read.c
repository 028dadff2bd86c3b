/* Tells the kinds of source apart, and hands each to its reader. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/read/archive.h"
#include "capture/read/import.h"
#include "capture/read/leaves.h"
#include "capture/read/text/readers.h"
#include "capture/read/ttar.h"

enum {
	ROOTS_LISTED = 24
};

struct source_reading {
	struct dump *dump;
	const struct strings *roots;
	bool *root_used;
	struct error *err;
};

/* The directory that holds "sys" stands for it too. */
static bool is_chosen(const struct source_reading *reading, struct dump_source *source,
		      const struct source_root *root)
{
	bool chosen = false;

	for (size_t i = 0; i < reading->roots->n; i++) {
		struct tree_node *directory = source_lookup(source, source->tree->root,
							    reading->roots->at[i], TREE_DIRECTORY);

		if (directory == root->top || tree_child(directory, "sys") == root->top)
			chosen = reading->root_used[i] = true;
	}
	return chosen;
}

static int refuse_roots(const struct dump_source *source, const struct source_roots *roots,
			struct error *err)
{
	error_write(err, (struct where){ source->name, 0 },
		    "it holds %zu trees; choose with --root PATH, one of:", roots->n);
	for (size_t i = 0; i < MIN(roots->n, (size_t)ROOTS_LISTED); i++) {
		AUTO_BUF struct buf path = { 0 };

		tree_path(roots->at[i].top, source->tree->root, &path);
		error_append(err, " %s", path.size ? path.data : ".");
	}
	if (roots->n > ROOTS_LISTED)
		error_append(err, " ...");
	return -EINVAL;
}

static int read_tree(const struct source_reading *reading, struct dump_source *source)
{
	AUTO_VEC struct source_roots roots = source_find_roots(source);
	const size_t nodes = reading->dump->tree->nodes;
	size_t imported = 0;

	VEC_EACH(root, &roots)
		if (is_chosen(reading, source, root) || roots.n == 1) {
			source_import(source, root, reading->dump);
			/* hwloc-gather-topology puts its dump of CPUID beside "sys". */
			if (root->sys && root->sys->parent &&
			    tree_child(root->sys->parent, "cpuid"))
				read_hwloc_leaves(source, tree_child(root->sys->parent, "cpuid"),
						  reading->dump);
			imported++;
		}
	if (!roots.n && read_hwloc_leaves(source, source->tree->root, reading->dump))
		return 0;
	if (roots.n && !imported)
		return refuse_roots(source, &roots, reading->err);
	if (!roots.n || (nodes == 1 && reading->dump->tree->nodes == 1))
		return error_at(
			reading->err, ((struct where){ source->name, 0 }), -ENOENT,
			"nothing usable: it has no PMU's directory and no devices/system/cpu; 'pmufs capture --script' shows how to make a dump");
	return 0;
}

/* @source is empty, and only names the text. */
static int read_text(const struct source_reading *reading, struct dump_source *source,
		     const struct buf *text)
{
	const struct where where = { .file = source->name };
	const char *data = buf_text(text);
	struct error *err = reading->err;
	int r;

	if (startswith(data, "PERFILE2") || startswith(data, "2ELIFREP"))
		return error_at(
			err, where, -EINVAL,
			"a binary perf.data file; capture the text of 'perf report --header-only -I' on it instead");
	if (ttar_is_archive(data)) {
		r = ttar_read(source, data, err);
		if (r < 0)
			return r;
		return read_tree(reading, source);
	}
	r = read_paste(reading->dump, source->name, data, text->size, err);
	if (r < 0)
		return error_at(err, where, r, "%s", err->text);
	return 0;
}

int capture_read_text(struct dump *dump, const char *name, const char *data, size_t size,
		      struct error *err)
{
	const struct strings no_roots = { 0 };
	const struct source_reading reading = { .dump = dump, .roots = &no_roots, .err = err };
	AUTO_SOURCE struct dump_source source = { .tree = tree_new(), .name = name, .fd = -1 };
	AUTO_BUF struct buf text = { 0 };

	buf_add(&text, data, size);
	return read_text(&reading, &source, &text);
}

static int read_source(const struct source_reading *reading, const char *path)
{
	const bool is_input = streq(path, "-");
	AUTO_SOURCE struct dump_source source = { .tree = tree_new(),
						  .name = is_input ? "standard input" : path,
						  .fd = -1 };
	AUTO_FD int fd = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	AUTO_BUF struct buf text = { 0 };
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return error_errno(reading->err, "can't read %s", source.name);
	if (S_ISDIR(status.st_mode)) {
		source.fd = TAKE_FD(fd);
		return read_tree(reading, &source);
	}

	const int r = source_read_stream(&source, fd, &text, reading->err);

	if (r < 0)
		return r;
	if (source.tree->root->child_count)
		return read_tree(reading, &source);
	return read_text(reading, &source, &text);
}

static int read_this_machine(struct dump *dump, struct error *err)
{
	AUTO_SOURCE struct dump_source source = { .tree = tree_new(),
						  .name = "/",
						  .fd = open("/", O_RDONLY | O_CLOEXEC) };
	struct tree_node *sys = source_lookup(&source, source.tree->root, "sys", TREE_DIRECTORY);
	const struct source_root root =
		sys ? source_root_at(&source, sys) : (struct source_root){ 0 };

	if (!root.devices)
		return error_set(err, -ENOENT, "this machine has no /sys/devices; name a dump");
	source_import(&source, &root, dump);
	read_own_leaves(dump);
	return 0;
}

int capture_read(struct dump *dump, const struct strings *sources, const struct strings *roots,
		 struct error *err)
{
	AUTO_FREE bool *used = xcalloc(roots->n + 1, sizeof(*used));
	const struct source_reading reading = {
		.dump = dump, .roots = roots, .root_used = used, .err = err
	};
	int r = sources->n ? 0 : read_this_machine(dump, err);

	for (size_t i = 0; r == 0 && i < sources->n; i++)
		r = read_source(&reading, sources->at[i]);
	for (size_t i = 0; r == 0 && i < roots->n; i++)
		if (!used[i])
			r = error_set(err, -ENOENT, "--root %.200s: no source has a tree there",
				      roots->at[i]);
	return r;
}
