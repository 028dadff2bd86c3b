/* What differs between two machines, by meaning. */
#pragma once

#include "inspect/property.h"

struct change {
	enum property_kind kind;
	const struct strings
		*pmus;      /* Those that have this very change; NULL for the machine's own. */
	const char *name;   /* NULL where the PMUs themselves come or go. */
	const char *before; /* NULL if it was added. */
	const char *after;  /* NULL if it was removed. */
};

struct changes {
	struct change *at;
	size_t n;
	size_t room;
};

/* Appends to @out, which grows in @arena. The results also point into both machines. */
void machine_diff(const struct machine *old, const struct machine *new, struct arena *arena,
		  struct changes *out);
