/* Filling a catalog, which takes the encoder of terms to find each event's config. */
#pragma once

#include "emu/event/catalog.h"

/* Fills the zeroed @ret from format/ and events/ among a PMU's @files. */
void catalog_read_files(const struct files *files, struct arena *arena, struct event_catalog *ret);
/* Sorts and encodes the events. Call it after adding some. */
void catalog_index_events(struct event_catalog *catalog);
