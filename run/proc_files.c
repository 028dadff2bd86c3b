#include "run/proc_files.h"

#include <inttypes.h>
#include <string.h>

#include "emu/backing/host.h"
#include "fs/render/memory.h"
#include "fs/render/proc_meminfo.h"
#include "fs/render/proc_stat.h"

struct stat_source {
	const struct tree *tree;
	struct host_cpus host;
};

static int generate_stat(void *data, const struct tree_node *file, struct buf *out)
{
	const struct stat_source *source = data;

	(void)file;
	return proc_stat_print(source->tree, &source->host, out);
}

static int generate_meminfo(void *data, const struct tree_node *file, struct buf *out)
{
	const uint64_t *total_kib = data;

	(void)file;
	return proc_meminfo_print(*total_kib, out);
}

static void add_generated_file(struct tree *tree, const char *path, struct tree_generator generator)
{
	struct tree_node *file = tree_make(tree, tree->root, path, TREE_FILE);
	AUTO_BUF struct buf now = { 0 };

	file->generator = tree_add_generator(tree, generator);

	/* Without FUSE, the file keeps this first content. */
	tree_generate(tree, file, &now);
	tree_set_data(tree, file, now.data, now.size);
}

void proc_files_add_stat(struct tree *tree)
{
	struct stat_source *source = arena_alloc(&tree->arena, 1, sizeof(*source));

	source->tree = tree;
	host_cpus_init(&source->host);
	add_generated_file(tree, "proc/stat",
			   (struct tree_generator){ .generate = generate_stat, .data = source });
}

void proc_files_add_meminfo(struct tree *tree, const struct machine *machine)
{
	uint64_t *total_kib = arena_alloc(&tree->arena, 1, sizeof(*total_kib));

	*total_kib = memory_total_kib(&machine->topology);
	if (*total_kib > 0)
		add_generated_file(
			tree, "proc/meminfo",
			(struct tree_generator){ .generate = generate_meminfo, .data = total_kib });
}

/* perf sizes its buffers by this file, and maps one for each of the machine's CPUs. */
void proc_files_add_buffer_allowance(struct tree *tree, const struct machine *machine)
{
	const uint64_t allowance =
		host_buffer_allowance_kb(cpuset_count(&machine->topology.online));

	if (allowance == 0)
		return;

	AUTO_FREE char *line = xasprintf("%" PRIu64 "\n", allowance);
	struct tree_node *file =
		tree_make(tree, tree->root, "proc/sys/kernel/perf_event_mlock_kb", TREE_FILE);

	tree_set_data(tree, file, line, strlen(line));
}
