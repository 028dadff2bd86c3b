/* Which version of Linux a dump is of. */
#pragma once

#include "capture/drivers.h"

/*
 * Loads the templates for the version that the dump names; or else for the @base's; or else for the
 * one whose drivers show the files that it shows. @twin is the bundled machine that has the same
 * CPU, and settles a tie. Both may be NULL.
 */
int infer_kernel(struct dump *dump, const struct machine *base, const struct machine *twin,
		 const char *bundled, struct drivers **ret, struct error *err);
