#include "fs/serve/energy.h"

#include <inttypes.h>

#include "fs/render/powercap.h"

struct zone_meter {
	const struct tree_node *file;
	struct powercap_event source;
	bool has_started;
	uint64_t first_count;
};

struct zone_meters {
	struct count_reader reader;
	VEC(struct zone_meter) zones;
};

static int read_zone(const struct count_reader *reader, struct zone_meter *zone, struct buf *out)
{
	AUTO_BUF struct buf line = { 0 };
	const int r = reader->read(reader->data, zone->source.pmu, zone->source.event, &line);

	if (r < 0)
		return r;

	const uint64_t count = strtoull(buf_text(&line), NULL, 10);

	if (!zone->has_started) {
		zone->has_started = true;
		zone->first_count = count;
	}

	const long double microjoules =
		(long double)(count - zone->first_count) * zone->source.joules_per_count * 1e6L;
	const uint64_t whole = (uint64_t)MIN(microjoules, (long double)INT64_MAX);

	buf_printf(out, "%" PRIu64 "\n", whole % (POWERCAP_MAX_ENERGY_UJ + 1));
	return 0;
}

static int generate_energy(void *data, const struct tree_node *file, struct buf *out)
{
	struct zone_meters *meters = data;

	VEC_EACH(zone, &meters->zones)
		if (zone->file == file)
			return read_zone(&meters->reader, zone, out);
	return -ENODATA;
}

static void add_zones(struct tree *tree, const struct machine *machine,
		      const struct tree_node *directory, struct zone_meters *meters,
		      uint8_t generator)
{
	struct tree_node *file = tree_child(directory, POWERCAP_ENERGY_FILE);
	struct zone_meter zone = { .file = file };

	if (file && powercap_find_event(machine, directory, &zone.source)) {
		ARENA_PUSH(&tree->arena, &meters->zones, zone);
		file->generator = generator;
	}
	TREE_EACH(child, directory)
		add_zones(tree, machine, child, meters, generator);
}

void energy_make_live(struct tree *tree, const struct machine *machine, struct count_reader reader)
{
	const struct tree_node *top = tree_find(tree->root, "sys/" POWERCAP_DEVICES_PATH);

	if (!top)
		return;

	struct zone_meters *meters = arena_alloc(&tree->arena, 1, sizeof(*meters));
	const struct tree_generator generator = { .generate = generate_energy, .data = meters };

	meters->reader = reader;
	add_zones(tree, machine, top, meters, tree_add_generator(tree, generator));
}
