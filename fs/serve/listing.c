#include "fs/serve/listing.h"

#include "base/text.h"

struct ranked_node {
	uint64_t rank;
	struct tree_node *node;
};

static int compare_ranks(const void *a, const void *b)
{
	const struct ranked_node *left = a;
	const struct ranked_node *right = b;

	if (left->rank == right->rank)
		return 0;
	return left->rank < right->rank ? -1 : 1;
}

/* A 64-bit Linux lists a sysfs directory in the order of this hash of the names. */
static uint64_t sysfs_rank(const char *name)
{
	uint64_t hash = 0;

	for (const unsigned char *c = (const unsigned char *)name; *c; c++)
		hash = (hash + (uint64_t)(*c << 4) + (*c >> 4)) * 11;
	return (hash * UINT64_C(0x61c8864680b583eb)) >> 32 & INT32_MAX;
}

static uint64_t shuffled_rank(const char *name, int seed)
{
	const uint64_t parts[] = { (uint64_t)seed, text_hash(name, strlen(name)) };

	return text_hash(parts, sizeof(parts));
}

struct tree_nodes listing_order(const struct tree_node *directory, int seed)
{
	AUTO_VEC VEC(struct ranked_node) ranked = { 0 };
	struct tree_nodes listing = { 0 };

	/* PMUs come in Linux's order, because perf 6.1 needs cpu_core before cpu_atom. */
	if (seed == 0 && !streq(directory->name, "devices")) {
		TREE_EACH(child, directory)
			VEC_PUSH(&listing, child);
		return listing;
	}
	TREE_EACH(child, directory) {
		const uint64_t rank =
			seed ? shuffled_rank(child->name, seed) : sysfs_rank(child->name);

		VEC_PUSH(&ranked, (struct ranked_node){ .rank = rank, .node = child });
	}
	VEC_SORT(&ranked, compare_ranks);
	VEC_EACH(entry, &ranked)
		VEC_PUSH(&listing, entry->node);
	return listing;
}
