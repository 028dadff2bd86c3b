/* What differs between two machines, by meaning. */
#pragma once

#include "emu/machine/machine.h"
#include "inspect/property.h"

struct change {
	enum property_kind kind;
	/* The PMUs that have this very change; NULL for one of the machine's own. */
	const struct strings *pmus;
	const char *name;   /* NULL where the PMUs themselves come or go. */
	const char *before; /* NULL if it was added. */
	const char *after;  /* NULL if it was removed. */
};

DEFINE_VEC(changes, struct change);

/* Appends to @out, which grows in @arena. The results also point into both machines. */
void machine_diff(const struct machine *old, const struct machine *new, struct arena *arena,
		  struct changes *out);
