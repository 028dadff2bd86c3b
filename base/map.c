#include "base/map.h"

#include "base/text.h"

struct map_slot {
	const void *key;
	void *value;
	uint32_t size;
	uint32_t hash;
};

/* The slot that holds the key, or the empty one that would. */
static struct map_slot *find_slot(const struct map *map, const struct map_slot *wanted)
{
	for (size_t i = wanted->hash;; i++) {
		struct map_slot *slot = &map->slots[i & (map->room - 1)];

		if (!slot->key || (slot->hash == wanted->hash && slot->size == wanted->size &&
				   !memcmp(slot->key, wanted->key, wanted->size)))
			return slot;
	}
}

static struct map_slot slot_for(const void *key, size_t size, void *value)
{
	return (struct map_slot){ .key = key,
				  .value = value,
				  .size = (uint32_t)size,
				  .hash = (uint32_t)text_hash(key, size) };
}

static void grow(struct map *map)
{
	const struct map old = *map;

	map->room = MAX(old.room * 2, 16);
	map->slots = xcalloc(map->room, sizeof(*map->slots));
	for (size_t i = 0; i < old.room; i++)
		if (old.slots[i].key)
			*find_slot(map, &old.slots[i]) = old.slots[i];
	free(old.slots);
}

void *map_get_bytes(const struct map *map, const void *key, size_t size)
{
	if (map->count == 0)
		return NULL;

	const struct map_slot wanted = slot_for(key, size, NULL);

	return find_slot(map, &wanted)->value;
}

/* The slot of the key, which is added with a NULL value if it is absent. */
static struct map_slot *claim_slot(struct map *map, const void *key, size_t size)
{
	const struct map_slot wanted = slot_for(key, size, NULL);

	if (map->count * 3 >= map->room * 2)
		grow(map);

	struct map_slot *slot = find_slot(map, &wanted);

	if (!slot->key) {
		map->count++;
		*slot = wanted;
	}
	return slot;
}

void map_put_bytes(struct map *map, const void *key, size_t size, void *value)
{
	struct map_slot *slot = claim_slot(map, key, size);

	slot->key = key;
	slot->value = value;
}

void map_remove_bytes(struct map *map, const void *key, size_t size)
{
	const struct map_slot wanted = slot_for(key, size, NULL);
	struct map_slot *slot = map->room ? find_slot(map, &wanted) : NULL;

	if (!slot || !slot->key)
		return;
	*slot = (struct map_slot){ 0 };
	map->count--;

	/* The keys that were pushed past this slot must be placed anew. */
	for (size_t i = (size_t)(slot - map->slots) + 1;; i++) {
		slot = &map->slots[i & (map->room - 1)];
		if (!slot->key)
			return;

		const struct map_slot moved = *slot;

		*slot = (struct map_slot){ 0 };
		*find_slot(map, &moved) = moved;
	}
}

void *map_get(const struct map *map, const char *key)
{
	return map_get_bytes(map, key, strlen(key));
}

void map_put(struct map *map, const char *key, void *value)
{
	map_put_bytes(map, key, strlen(key), value);
}

bool map_add_bytes(struct map *map, const void *key, size_t size)
{
	struct map_slot *slot = claim_slot(map, key, size);

	if (slot->value)
		return false;

	/* Any value but NULL will do. */
	slot->value = map;
	return true;
}

bool map_add(struct map *map, const char *key)
{
	return map_add_bytes(map, key, strlen(key));
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}
