/* Changes to a sketch, each of which takes one trait away and keeps the others if it can. */
#pragma once

#include "verify/sketch.h"
#include "verify/traits.h"

/* False if there is no way to take that trait away. */
bool sketch_remove_trait(struct sketch *sketch, enum trait trait, struct arena *arena);

/* Renames the files of @directory, "format/" or "events/", to f0 and up or to e0 and up. */
void sketch_use_plain_names(struct sketch *sketch, const char *directory, struct arena *arena);
