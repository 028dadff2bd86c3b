/* The [pmu NAME] sections. */
#pragma once

#include "capture/drivers.h"
#include "capture/emit/profile_text.h"

/* @topology is the dump's, as the profile gives it. */
void emit_pmus(struct dump *dump, const struct drivers *drivers, const struct topology *topology,
	       struct profile_text *text);
