/* Fills what a dump lacks from a base profile. */
#pragma once

#include "capture/drivers.h"

int infer_from_base(struct dump *dump, const struct machine *base, const struct drivers *drivers,
		    struct error *err);
