/*
 * Which of the machine's CPUs shows what happens on a CPU of the host.
 *
 * Many of the machine's CPUs share each of the host's. That does no harm to a clock. But a fault,
 * a tracepoint or a sample must show on only one of them, or it would be counted several times.
 * The first of those CPUs that a process watches has the claim, and the process's events on the
 * others are aliases.
 */
#pragma once

#include "emu/kernel/event.h"

struct cpu_claims *cpu_claims_new(const struct host *host, const struct tasks *tasks);
/* Every event must have left. */
void cpu_claims_free(struct cpu_claims *claims);

/* Whether it tells of the tasks on its CPU. One of an uncore PMU does not, and IBS's does. */
bool cpu_claims_concern(const struct open_event *event);
/* Sets event->is_alias. It needs the event's source and the path of its records. */
void cpu_claims_enter(struct cpu_claims *claims, struct open_event *event);
/* If that passes the claim on to another CPU, the events there start to count. */
void cpu_claims_leave(struct cpu_claims *claims, struct open_event *event, uint64_t now);
/* Decides anew for a task's event whose records are the host's, after the task has moved. */
void cpu_claims_follow_task(const struct cpu_claims *claims, struct open_event *event,
			    uint64_t now);

/*
 * The machine's CPU on which @event's owner sees @task, when that runs on @host_cpu; or ANY_CPU if
 * the owner watches no CPU where it can be. @task is NULL for one with no record.
 */
int cpu_claims_locate(const struct cpu_claims *claims, const struct open_event *event,
		      const struct task *task, int host_cpu);
