/* What an event's mapped page and the RDPMC instruction show of its count, on x86. */
#pragma once

#include "emu/kernel/kernel.h"

/* The members of struct perf_event_mmap_page that tell how to read a counter. */
struct counter_view {
	int64_t offset;
	uint64_t time_enabled;
	uint64_t time_running;
	uint32_t index; /* RDPMC's operand plus one; 0 while the event is not counting. */
	uint16_t width;
};

/* The value of its PMU's "rdpmc" file, or 0 if no RDPMC of its opener could read the event. */
int counter_access(const struct kernel *kernel, const struct open_event *event);
/* Whether the event counts the @thread that is on the machine's @cpu. */
bool counter_is_local(const struct open_event *event, pid_t thread, int cpu);
/* Whether one thread could find both events on its CPU, so that they need different numbers. */
bool counters_may_meet(const struct open_event *a, const struct open_event *b);
/*
 * An operand of RDPMC for the event that is not among @taken: that of a counter which can take it,
 * or one that no CPU has if events outnumber those counters.
 */
uint32_t counter_choose_number(const struct open_event *event, const struct numbers *taken);

bool counter_is_active(const struct kernel *kernel, const struct open_event *event);
/* The page as of now. @reading is what RDPMC gives with it. It may close any other event. */
struct counter_view counter_look(struct kernel *kernel, struct open_event *event, uint32_t number,
				 uint64_t *reading);
/* Writes @view under the page's sequence lock, since the program may be reading it. */
void counter_view_write(const struct counter_view *view, struct perf_event_mmap_page *page);
