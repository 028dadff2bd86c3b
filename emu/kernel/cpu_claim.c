#include "emu/kernel/cpu_claim.h"

#include "emu/kernel/count.h"

struct cpu_claim {
	struct cpu_claim_key {
		pid_t process;
		int host_cpu;
	} key;
	struct event_list events; /* The first of them has the claim. */
};

struct cpu_claims {
	const struct host *host;
	const struct tasks *tasks;
	struct map by_key;
};

struct cpu_claims *cpu_claims_new(const struct host *host, const struct tasks *tasks)
{
	struct cpu_claims *claims = xcalloc(1, sizeof(*claims));

	claims->host = host;
	claims->tasks = tasks;
	return claims;
}

void cpu_claims_free(struct cpu_claims *claims)
{
	map_free(&claims->by_key);
	free(claims);
}

bool cpu_claims_concern(const struct open_event *event)
{
	const struct pmu_def *def = event->spec.pmu->def;

	if (def->driver.context != CONTEXT_CPU)
		return true;
	return !def->has_cpumask && event->records != RECORDS_NONE;
}

static bool needs_claim(const struct open_event *event)
{
	if (event->task || !cpu_claims_concern(event))
		return false;
	return event->records != RECORDS_NONE || !count_source_is_clock(&event->source);
}

/* The first of @cpus that @host_cpu stands in for, or ANY_CPU. */
static int first_on_host_cpu(const struct host *host, const struct cpuset *cpus, int host_cpu)
{
	CPUSET_EACH(cpu, cpus)
		if (host_cpu_for(&host->cpus, cpu) == host_cpu)
			return cpu;
	return ANY_CPU;
}

/* Whether the host's event of a task should write records, where pmufs can't sort them. */
static bool sees_own_task(const struct cpu_claims *claims, const struct open_event *event)
{
	const struct cpuset *pmu_cpus = event->spec.pmu->def->cpus;
	struct cpuset usable;

	if (event->spec.cpu == ANY_CPU)
		return !pmu_cpus || cpuset_has(pmu_cpus, event->task->cpu);

	const int host_cpu = host_cpu_for(&claims->host->cpus, event->spec.cpu);

	tasks_usable_cpus(claims->tasks, event->task, &usable);

	int cpu = first_on_host_cpu(claims->host, &usable, host_cpu);

	/* The task never runs there, but a child with another mask may. */
	if (cpu == ANY_CPU && event->spec.attr.perf.inherit) {
		tasks_usable_cpus(claims->tasks, NULL, &usable);
		cpu = first_on_host_cpu(claims->host, &usable, host_cpu);
	}
	return cpu == event->spec.cpu;
}

void cpu_claims_enter(struct cpu_claims *claims, struct open_event *event)
{
	if (event->task && event->records == RECORDS_BY_HOST)
		event->is_alias = !sees_own_task(claims, event);
	if (!needs_claim(event) || event->cpu_claim)
		return;

	const struct cpu_claim_key key = {
		.process = event->owner->process,
		.host_cpu = host_cpu_for(&claims->host->cpus, event->spec.cpu),
	};
	struct cpu_claim *claim = map_get_bytes(&claims->by_key, &key, sizeof(key));

	if (!claim) {
		claim = xcalloc(1, sizeof(*claim));
		claim->key = key;
		map_put_bytes(&claims->by_key, &claim->key, sizeof(key), claim);
	}
	VEC_PUSH(&claim->events, event);
	event->cpu_claim = claim;
	event->is_alias = event->spec.cpu != claim->events.at[0]->spec.cpu;
}

static void set_alias(struct open_event *event, bool is_alias, uint64_t now)
{
	if (event->is_alias == is_alias)
		return;
	count_settle(event, now);
	event->is_alias = is_alias;
	if (event->records == RECORDS_BY_HOST)
		count_follow_switches(event, now);
}

void cpu_claims_leave(struct cpu_claims *claims, struct open_event *event, uint64_t now)
{
	struct cpu_claim *claim = TAKE(event->cpu_claim);

	if (!claim)
		return;
	VEC_REMOVE(&claim->events, event);
	if (claim->events.n == 0) {
		map_remove_bytes(&claims->by_key, &claim->key, sizeof(claim->key));
		free(claim->events.at);
		free(claim);
		return;
	}
	/* The claim stays with a CPU for as long as one of its events is open. */
	VEC_EACH(other, &claim->events) {
		if ((*other)->is_alias)
			continue;

		struct open_event *holder = *other;

		*other = claim->events.at[0];
		claim->events.at[0] = holder;
		return;
	}
	VEC_EACH(other, &claim->events)
		set_alias(*other, (*other)->spec.cpu != claim->events.at[0]->spec.cpu, now);
}

void cpu_claims_follow_task(const struct cpu_claims *claims, struct open_event *event, uint64_t now)
{
	if (event->records == RECORDS_BY_HOST)
		set_alias(event, !sees_own_task(claims, event), now);
}

int cpu_claims_locate(const struct cpu_claims *claims, const struct open_event *event,
		      const struct task *task, int host_cpu)
{
	struct cpuset usable;

	if (!event->task && !event->cpu_claim)
		return event->spec.cpu;
	tasks_usable_cpus(claims->tasks, task, &usable);
	if (event->cpu_claim) {
		VEC_EACH(other, &event->cpu_claim->events)
			if (cpuset_has(&usable, (*other)->spec.cpu))
				return (*other)->spec.cpu;
		return ANY_CPU;
	}

	const int cpu = first_on_host_cpu(claims->host, &usable, host_cpu);

	if (cpu == ANY_CPU)
		return cpuset_next(&usable, 0);
	return cpu;
}
