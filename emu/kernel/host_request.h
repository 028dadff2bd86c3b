/* What the host is asked for, to back one of the machine's events. Pure. */
#pragma once

#include "emu/kernel/event.h"

/* Whether the attr asks for samples, or for any of the records that go beside them. */
bool attr_writes_records(const union attr *attr);

/* For the backing that counts it. Under RECORDS_BY_HOST, that also writes its records. */
struct backing_request host_request_to_count(const struct host *host,
					     const struct open_event *event);
/* For the backing of a sampler, under RECORDS_BY_PMUFS. */
struct backing_request host_request_to_sample(const struct host *host,
					      const struct open_event *event);
/* For a counting sibling of @sampler, whose samples then carry the count of @event. */
struct backing_request host_request_for_sibling(struct backing *sampler,
						const struct open_event *event);

/* The period or frequency at which the host samples, for that one of the machine's event. */
uint64_t host_period(const struct open_event *event, uint64_t period);
/* The same as PERF_EVENT_IOC_PERIOD takes it. */
uint64_t host_new_period(const struct open_event *event, uint64_t period);
/* What the machine's event counts in one of the host's periods, if no frequency was asked for. */
uint64_t machine_period(const struct open_event *event);
