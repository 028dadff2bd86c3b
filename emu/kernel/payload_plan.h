/* What pmufs adds to an event's samples, since the host's clock has no such thing. Pure. */
#pragma once

#include "emu/kernel/open_request.h"

struct payload_plan {
	uint64_t fields;                 /* The bits of sample_type that pmufs fills. */
	const struct payload_rule *rule; /* NULL if the driver has none for the event. */
	uint64_t threshold;              /* The value of the rule's. */
};

/* For an event that was accepted. */
struct payload_plan payload_plan_of(const struct verdict *verdict);
/* Adds what the payload is made from to @attr, which is the host's and comes from @spec's. */
void payload_plan_ask_host(const struct payload_plan *plan, const struct event_spec *spec,
			   union attr *attr);
/* Of the registers at the interrupt, those that only the machine's PMU samples. They read 0. */
uint64_t payload_missing_registers(const union attr *attr);
