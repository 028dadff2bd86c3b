/* Copies what matters from one root of a source into the dump. */
#pragma once

#include "capture/read/roots.h"

void source_import(struct dump_source *source, const struct source_root *root, struct dump *dump);
