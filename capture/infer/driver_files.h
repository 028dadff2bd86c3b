/* The files that Linux gives a PMU, for a dump that shows little but its name. */
#pragma once

#include "capture/drivers.h"

/* Takes them from the templates, for each PMU that has no namesake in a base profile. */
void infer_driver_files(struct dump *dump, struct drivers *drivers);
