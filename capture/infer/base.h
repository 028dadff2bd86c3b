/* Fills what a dump lacks from a base profile. */
#pragma once

#include "capture/dump.h"

int infer_from_base(struct dump *dump, const struct machine *base, struct error *err);
