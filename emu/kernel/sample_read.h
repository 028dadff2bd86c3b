/* The counts inside a sample (PERF_SAMPLE_READ), in the machine's terms. */
#pragma once

#include "emu/kernel/event.h"
#include "emu/kernel/record.h"

/* The host's group whose counts a sampler's samples carry. */
struct sample_group *sample_group_new(void);
/* @group may be NULL. */
void sample_group_free(struct sample_group *group);

/* Makes sure that the host's group has a sibling for @member, the newest of the machine's. */
int sample_group_add(struct sample_group *group, struct backing *sampler,
		     const struct open_event *member);
/* Switches that sibling as @member is switched. */
void sample_group_follow(struct sample_group *group, const struct open_event *member, uint64_t now);

/*
 * Notes the counts of a sample, in the host's read format. If the sample belongs to an @event, it
 * also points @fields at that event's own counts, which stay valid until the next call. The event
 * has its counter for that @share of the time.
 */
void sample_group_translate(struct sample_group *group, uint64_t host_format,
			    struct open_event *event, double share, struct record_fields *fields);
