/* Writes a dump as a profile. */
#pragma once

#include "capture/drivers.h"

/* Appends the profile, which is known to load. @base may be NULL. */
int emit_profile(struct dump *dump, const struct drivers *drivers, const struct machine *base,
		 struct buf *out, struct error *err);
