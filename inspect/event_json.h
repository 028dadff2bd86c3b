/* What a tool needs besides the attr in order to count an event, as JSON. */
#pragma once

#include "base/json.h"
#include "emu/machine/machine.h"

/*
 * Adds "cpus", on which a system-wide count opens it, and its "scale" and "unit", which are 1 and
 * "" if it has no such files. @pmu and @event may be NULL.
 */
void event_counting_to_json(const struct machine *machine, const struct pmu *pmu,
			    const struct named_event *event, struct json_object *object);
