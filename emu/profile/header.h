/* The syntax of a section's header. */
#pragma once

#include "emu/profile/document.h"

/* The name is copied into @arena. */
int header_parse(const char *text, struct arena *arena, struct section_header *ret,
		 struct error *err);
/* The header as the manual shows it, such as "pmu NAME". */
const char *header_form(enum section_kind kind);
