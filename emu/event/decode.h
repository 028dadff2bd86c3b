/* From an attr's type and config words back to an event string. */
#pragma once

#include "emu/event/source.h"

struct decoded {
	const struct event_source *pmu; /* NULL for a generic event that no PMU takes. */
	struct buf text;                /* "cpu/event=0x3c/" */
	struct buf name;                /* Empty if the event has none. */
};

#define AUTO_DECODED AUTO(decoded_free)

void decoded_free(struct decoded *decoded);

/* Fills the zeroed @ret with the event that @config is on @pmu. */
void decode_on(const struct event_source *pmu, const struct config *config, struct decoded *ret);
/* The same for an attr's words, generic and cache events included. */
int decode(const struct event_sources *sources, uint32_t type, const struct config *config,
	   struct decoded *ret, struct error *err);

/* Appends terms that encode to @config, with as few fields as will do. */
void terms_decode(const struct event_catalog *catalog, const struct config *config,
		  struct buf *out);
