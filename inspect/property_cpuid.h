/* The properties of a machine's [cpuid] sections. */
#pragma once

#include "emu/machine/machine.h"
#include "inspect/property.h"

/* Their lines, as they are written. */
void properties_of_cpuid(const struct machine *machine, struct properties *out);
/*
 * What @machine answers for each leaf that it or @other gives. So two profiles that come to the
 * same answers in different words are equal.
 */
void properties_of_answers(const struct machine *machine, const struct machine *other,
			   struct properties *out);
