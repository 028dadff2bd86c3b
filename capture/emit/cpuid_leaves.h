/* Writes the [cpuid] sections. */
#pragma once

#include "capture/emit/profile_text.h"

/* Copies those of @base. The ones for some CPUs only are copied if @own has the same CPUs. */
void emit_base_cpuid(const struct machine *base, const struct topology *own,
		     struct profile_text *text);

/* In a draft: the highest leaves of the dump, which decide what is derived. */
void emit_highest_leaves(struct dump *dump, struct profile_text *text);
/* Then adds all the bits in which the dump's leaves differ from those of the @draft. */
void emit_dumped_leaves(struct dump *dump, const struct machine *draft, struct profile_text *text);
/* Appends the TSC's frequency, if the dump tells it. */
void emit_tsc_frequency(struct dump *dump, struct profile_text *text);
