/* What a machine shows that no real kernel would. */
#pragma once

#include "emu/machine/machine.h"

struct finding {
	const char *kind; /* "format", "event", "scale", "cpumask", "type" or "link". */
	const char *pmu;  /* For a defect that all instances share, the first of them. */
	const char *path; /* Within the PMU's directory; NULL for its link on the bus. */
	const char *message;
	struct where where;
};

DEFINE_VEC(findings, struct finding);

/* Appends to @out, which grows in @arena. The results also point into @machine. */
void machine_check(const struct machine *machine, struct arena *arena, struct findings *out);
