/* The command line's --set SECTION:KEY=VALUE. */
#pragma once

#include "emu/profile/document.h"

/* Adds the setting to the empty @layer. It may only name a PMU that @document has. */
int setting_read(const char *setting, const struct document *document, struct document *layer,
		 struct error *err);
/* Whether its SECTION is "machine", so that it reads the same whatever the document has. */
bool setting_is_for_machine(const char *setting);
