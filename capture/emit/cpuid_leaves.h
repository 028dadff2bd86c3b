/* Writes the [cpuid] sections. */
#pragma once

#include "capture/emit/profile_text.h"

/* Copies those of @base. The ones for some CPUs only are copied if @own has the same CPUs. */
void emit_base_cpuid(const struct machine *base, const struct topology *own,
		     struct profile_text *text);
