/* The driver rules of a family of PMUs. */
#pragma once

#include "capture/emit/pmu_family.h"
#include "capture/emit/profile_text.h"

/* Sets the family's driver and what follows from it, and includes the driver's file in @text. */
void family_choose_driver(struct pmu_family *family, struct dump *dump,
			  const struct drivers *drivers, struct profile_text *text);
