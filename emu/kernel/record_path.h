/* Choosing who writes a new event's records, and what kind of descriptor it gets. */
#pragma once

#include "emu/kernel/kernel.h"

/* For an event that has its source and its leader. It says once what the host rules out. */
enum record_path record_path_choose(struct kernel *kernel, const struct open_event *event);
/* Refuses an event whose path can't carry its payload, and warns of fields that stay empty. */
bool record_path_check_payload(struct kernel *kernel, const struct open_event *event,
			       struct verdict *verdict);
/* Whether the host's own descriptor would do all that the machine's does. */
bool event_can_pass_through(const struct open_event *event);
