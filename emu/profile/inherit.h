/* What a [pmu] section holds once "like" and [pmu @core] are followed. */
#pragma once

#include "emu/profile/document.h"

struct flat_section {
	struct section section; /* Its layers are numbered anew, in the order of precedence. */
	uint32_t own_layer;     /* The first that is not inherited by "like". */
};

void flat_section_free(struct flat_section *flat);
/* Fills the zeroed @ret. */
int section_flatten(const struct document *document, const struct section *section,
		    struct flat_section *ret, struct error *err);
