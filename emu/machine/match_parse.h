/* Reading a MATCH from a profile. */
#pragma once

#include "emu/machine/pmu.h"

/* @def supplies the operands. */
int match_parse(const char *text, const struct pmu_def *def, struct arena *arena, struct match *ret,
		struct error *err);
