#include "emu/machine/numa.h"

#include "base/text.h"
#include "emu/profile/value.h"

static const uint64_t default_memory = UINT64_C(16) << 30;

static int read_distances(const struct entry *entry, struct arena *arena, struct numbers *ret,
			  struct error *err)
{
	if (!entry)
		return 0;

	struct entry list = *entry;
	char *value = arena_strdup(arena, entry->value);

	for (char *space = value; (space = strpbrk(space, SPACES));)
		*space = ',';
	list.value = value;

	const int r = value_numbers(&list, arena, ret, err);

	if (r == 0 && ret->n > MAX_NODES)
		return entry_error(err, entry, "more distances than the limit of %d nodes",
				   MAX_NODES);
	return r;
}

/* @nodes is by id; an absent node has the id -1. */
static int read_section(const struct section *section, struct numa_node *nodes, struct arena *arena,
			struct error *err)
{
	const struct entry *memory = section_get(section, "memory");
	struct numbers distances = { 0 };
	struct cpuset ids = { 0 };
	struct files files = { 0 };
	uint64_t bytes = 0;

	if (strcaseeq(section->name, "all")) {
		for (int id = 0; id < MAX_NODES; id++)
			if (nodes[id].id >= 0)
				cpuset_add(&ids, id);
	} else if (cpuset_parse(section->name, &ids, err) < 0 || cpuset_last(&ids) >= MAX_NODES) {
		return error_at(err, section->where, -EINVAL,
				"[node %.40s]: expected a list of ids below the limit of %d",
				section->name, MAX_NODES);
	}

	int r = value_size(memory, &bytes, err);

	if (r < 0)
		return r;
	r = read_distances(section_get(section, "distances"), arena, &distances, err);
	if (r < 0)
		return r;
	r = files_build(&section->files, arena, &files, err);
	if (r < 0)
		return r;
	CPUSET_EACH(id, &ids) {
		struct numa_node *node = &nodes[id];

		node->id = id;
		if (memory)
			node->memory = bytes;
		if (distances.n)
			node->distances = distances;
		if (files.n)
			ARENA_PUSH(arena, &node->files, files);
	}
	return 0;
}

static int add_nodes_with_cpus(const struct document *document, const struct cpu_partition *groups,
			       struct numa_node *nodes, struct error *err)
{
	const struct section *section = document_find(document, SECTION_TOPOLOGY, "");

	if (!section)
		section = document_machine(document);
	for (int group = 0; group < groups->count; group++) {
		const int id = groups->ids[group];

		if (id < 0 || id >= MAX_NODES || nodes[id].id >= 0)
			return error_at(
				err, section->where, -EINVAL,
				"node %d: each node needs an id of its own, below the limit of %d",
				id, MAX_NODES);
		nodes[id].id = id;
		nodes[id].group = group;
	}
	return 0;
}

int numa_build(const struct document *document, struct arena *arena, struct topology *topology,
	       struct error *err)
{
	const struct cpu_partition *groups = &topology->levels[LEVEL_NODE];
	AUTO_FREE struct numa_node *nodes = xcalloc(MAX_NODES, sizeof(*nodes));
	int sections = 0;

	if (groups->hidden)
		return 0;
	for (int id = 0; id < MAX_NODES; id++)
		nodes[id] = (struct numa_node){ .id = -1, .group = -1, .memory = default_memory };

	int r = add_nodes_with_cpus(document, groups, nodes, err);

	if (r < 0)
		return r;
	VEC_EACH(section, &document->sections) {
		if ((*section)->kind != SECTION_NODE || (*section)->removed)
			continue;
		if (++sections > MAX_NODE_SECTIONS)
			return error_at(err, (*section)->where, -E2BIG,
					"more [node] sections than the limit of %d",
					MAX_NODE_SECTIONS);
		r = read_section(*section, nodes, arena, err);
		if (r < 0)
			return r;
	}
	for (int id = 0; id < MAX_NODES; id++)
		if (nodes[id].id >= 0)
			ARENA_PUSH(arena, &topology->nodes, nodes[id]);
	return 0;
}
