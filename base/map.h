/* A hash table from keys of bytes to pointers. It owns neither. */
#pragma once

#include "base/mem.h"

/* All zero is empty. */
struct map {
	struct map_slot *slots;
	size_t count;
	size_t room;
};

#define AUTO_MAP AUTO(map_free)

/* NULL if the key is absent. */
void *map_get_bytes(const struct map *map, const void *key, size_t size);
/* @key must stay as it is while it is in the map. Replaces the value that it had. */
void map_put_bytes(struct map *map, const void *key, size_t size, void *value);
void map_remove_bytes(struct map *map, const void *key, size_t size);

/* The same, with a string as the key. */
void *map_get(const struct map *map, const char *key);
void map_put(struct map *map, const char *key, void *value);

/* For a map that serves as a set: each adds the key, and says whether it is new. */
bool map_add_bytes(struct map *map, const void *key, size_t size);
bool map_add(struct map *map, const char *key);

void map_free(struct map *map);
