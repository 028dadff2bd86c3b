#include "fs/render/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "fs/render/deferred.h"
#include "fs/render/given_files.h"

enum {
	/* Linux's limits for a block on x86. */
	SMALLEST_BLOCK_KIB = 128 << 10,
	LARGEST_BLOCK_KIB = 2 << 20,
	/* From this much memory on, it takes the largest. */
	LARGE_MEMORY_KIB = 64 << 20,
	/* Each block costs a run time, so a huge machine gets larger blocks than Linux has. */
	MOST_BLOCKS = 512,
};

uint64_t memory_total_kib(const struct topology *topology)
{
	uint64_t total = 0;

	VEC_EACH(node, &topology->nodes)
		total += node->memory >> 10;
	return total;
}

uint64_t memory_free_kib(uint64_t total_kib)
{
	return total_kib - total_kib / 16;
}

static bool divides_each_node(const struct topology *topology, uint64_t kib)
{
	VEC_EACH(node, &topology->nodes)
		if ((node->memory >> 10) % kib != 0)
			return false;
	return true;
}

static uint64_t block_size_kib(const struct topology *topology)
{
	const uint64_t total = memory_total_kib(topology);
	uint64_t size = LARGEST_BLOCK_KIB;

	while (total < LARGE_MEMORY_KIB && size > SMALLEST_BLOCK_KIB &&
	       !divides_each_node(topology, size))
		size /= 2;
	while (total / size > MOST_BLOCKS)
		size *= 2;
	return size;
}

/* NULL if the profile has removed or replaced it. */
static struct tree_node *find_node_directory(const struct renderer *renderer,
					     const struct numa_node *node)
{
	AUTO_FREE char *path = xasprintf("devices/system/node/node%d", node->id);
	struct tree_node *directory = tree_find(renderer->sys, path);

	if (directory && directory->kind != TREE_DIRECTORY)
		return NULL;
	return directory;
}

static bool profile_gives_blocks(const struct renderer *renderer)
{
	VEC_EACH(node, &renderer->machine->topology.nodes) {
		const struct tree_node *directory = find_node_directory(renderer, node);

		if (!directory)
			continue;
		TREE_EACH(child, directory) {
			const char *number = startswith(child->name, "memory");

			if (number && isdigit((unsigned char)*number))
				return true;
		}
	}
	return false;
}

/* @context is the directory of each block's node, or NULL, by the block's number. */
static void render_block(struct renderer *renderer, struct tree_node *block, void *context)
{
	struct tree_node *const *node_directories = context;
	const unsigned long number = strtoul(block->name + strlen("memory"), NULL, 10);
	const struct tree_node *node = node_directories[number];

	renderer_text(renderer, block, "online", "1");
	renderer_line(renderer, block, "phys_index", "%08lx", number);
	renderer_text(renderer, block, "removable", "1");
	renderer_text(renderer, block, "state", "online");
	renderer_text(renderer, block, "valid_zones", "Normal");
	if (node)
		renderer_link(renderer, block, node->name, node);
}

/* The nodes' memory lies end to end from address 0, in the order of their ids. */
static void render_blocks(struct renderer *renderer, struct tree_node *blocks, void *context)
{
	const struct topology *topology = &renderer->machine->topology;
	const uint64_t size = block_size_kib(topology);
	/* Each node may end in a block that is not full. */
	struct tree_node **node_directories = arena_alloc(
		&renderer->tree->arena, MOST_BLOCKS + 1 + topology->nodes.n, sizeof(void *));
	const struct deferral *deferral = deferral_new(renderer, render_block, node_directories);
	unsigned int number = 0;

	(void)context;
	renderer_line(renderer, blocks, "block_size_bytes", "%" PRIx64, size << 10);
	VEC_EACH(node, &topology->nodes) {
		struct tree_node *directory = find_node_directory(renderer, node);

		for (uint64_t done = 0; done < node->memory >> 10; done += size, number++) {
			char name[sizeof("memory4294967295")];

			snprintf(name, sizeof(name), "memory%u", number);

			struct tree_node *block = renderer_directory(renderer, blocks, name);

			if (may_derive(renderer, directory, name)) {
				renderer_link(renderer, directory, name, block);
				node_directories[number] = directory;
			}
			render_deferred(renderer, deferral, block);
		}
	}
}

/* A node's links come with the blocks, whose directory is @context. */
static void render_links_to_blocks(struct renderer *renderer, struct tree_node *node, void *context)
{
	(void)node;
	tree_fill(renderer->tree, context);
}

static void render_block_directory(struct renderer *renderer)
{
	struct tree_node *blocks = renderer_directory(renderer, renderer->sys, MEMORY_BLOCKS_PATH);

	if (!blocks)
		return;
	blocks->is_complete = true;

	/* What the profile has removed is not known later. */
	if (renderer->removed.count > 0) {
		render_blocks(renderer, blocks, NULL);
		return;
	}
	render_deferred(renderer, deferral_new(renderer, render_blocks, NULL), blocks);

	const struct deferral *links = deferral_new(renderer, render_links_to_blocks, blocks);

	VEC_EACH(node, &renderer->machine->topology.nodes)
		render_deferred(renderer, links, find_node_directory(renderer, node));
}

/* No page is really allocated on these nodes, so none is counted. */
static void render_numastat(struct renderer *renderer, struct tree_node *directory)
{
	if (!may_derive(renderer, directory, "numastat"))
		return;
	buf_puts(&renderer->scratch, "numa_hit 0\nnuma_miss 0\nnuma_foreign 0\n"
				     "interleave_hit 0\nlocal_node 0\nother_node 0\n");
	renderer_file(renderer, directory, "numastat");
}

static void render_proc_meminfo(struct renderer *renderer, uint64_t total)
{
	struct buf *out = &renderer->scratch;

	buf_printf(out, "MemTotal:       %8" PRIu64 " kB\n", total);
	buf_printf(out, "MemFree:        %8" PRIu64 " kB\n", memory_free_kib(total));
	buf_printf(out, "MemAvailable:   %8" PRIu64 " kB\n", memory_free_kib(total));
	renderer_file(renderer, renderer->tree->root, "proc/meminfo");
}

void render_memory(struct renderer *renderer)
{
	const struct topology *topology = &renderer->machine->topology;
	const uint64_t total = memory_total_kib(topology);

	VEC_EACH(node, &topology->nodes)
		render_numastat(renderer, find_node_directory(renderer, node));
	if (total == 0)
		return;
	if (may_derive(renderer, renderer->sys, MEMORY_BLOCKS_PATH) &&
	    !profile_gives_blocks(renderer))
		render_block_directory(renderer);
	render_proc_meminfo(renderer, total);
}
