/* Holds a profile's tree against the dump that it was made from. */
#pragma once

#include "capture/emit/emit.h"

/* Gives outright each file that @made has wrong, and notes the files that are broken. */
void lift_review(struct lift *lift, const struct machine *machine, const struct tree *made);
