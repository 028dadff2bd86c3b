#include "emu/kernel/count.h"

#include "emu/backing/backing_open.h"
#include "emu/backing/clock_rate.h"
#include "emu/kernel/fixed_count.h"
#include "emu/kernel/host_request.h"

struct cohort {
	struct open_event *event;
	struct cohort *parent; /* Whose backing counts these tasks too. NULL for the first. */
	struct task_list tasks;
	int cpu;
	double share;
	double offered_share;
	struct backing *backing;
	struct reading last;
	uint64_t read_at;
};

struct count {
	VEC(struct cohort *) cohorts;
	struct clock_rate *rate; /* NULL unless it is made from a clock. */
	bool has_shares;
	long double value; /* In the machine's units. For a fixed count, the time that it ran. */
	long double whole; /* What @value would be if it had always had a counter. */
	long double enabled;
	long double running;
	uint64_t lost;
	struct read_values shown;
};

static void add_task(struct cohort *cohort, struct task *task)
{
	VEC_PUSH(&cohort->tasks, task_hold(task));
	VEC_PUSH(&task->cohorts, cohort);
}

static struct cohort *add_cohort(struct open_event *event, struct backing *backing, int cpu)
{
	struct cohort *cohort = xcalloc(1, sizeof(*cohort));

	*cohort = (struct cohort){ .event = event,
				   .cpu = cpu,
				   .share = 1,
				   .backing = backing,
				   .read_at = backing->host->ops->now() };
	VEC_PUSH(&event->count->cohorts, cohort);
	return cohort;
}

static void free_cohort(struct cohort *cohort)
{
	VEC_EACH(task, &cohort->tasks) {
		VEC_REMOVE(&(*task)->cohorts, cohort);
		task_release(*task);
	}
	free(cohort->tasks.at);
	backing_free(cohort->backing);
	free(cohort);
}

static void add_first_cohort(struct open_event *event, struct backing *backing)
{
	const int cpu = event_is_on_one_host_cpu(event) ? event->spec.cpu : event->task->cpu;
	struct cohort *first = add_cohort(event, backing, cpu);

	if (event->task)
		add_task(first, event->task);
}

static void free_cohorts(struct count *count)
{
	while (count->cohorts.n > 0)
		free_cohort(count->cohorts.at[--count->cohorts.n]);
}

void count_start(struct open_event *event, struct backing *backing)
{
	event->count = xcalloc(1, sizeof(*event->count));
	event->count->rate = clock_rate_new(backing->host, event->spec.pmu->def,
					    &event->spec.config, &event->source, &event->spec.attr);
	add_first_cohort(event, backing);
}

void count_free(struct open_event *event)
{
	if (!event->count)
		return;
	free_cohorts(event->count);
	free(event->count->cohorts.at);
	clock_rate_free(event->count->rate);
	free(TAKE(event->count));
}

struct backing *count_backing(const struct open_event *event)
{
	return event->count->cohorts.at[0]->backing;
}

void count_replace_backing(struct open_event *event, struct backing *backing, uint64_t now)
{
	count_settle(event, now);
	free_cohorts(event->count);
	add_first_cohort(event, backing);
	count_forget_shares(event);
}

int count_ioctl(struct open_event *event, unsigned int command, uint64_t argument)
{
	const struct count *count = event->count;
	const int r = backing_ioctl(count_backing(event), command, argument);

	for (size_t i = 1; r >= 0 && i < count->cohorts.n; i++)
		backing_ioctl(count->cohorts.at[i]->backing, command, argument);
	return r;
}

static bool should_run(const struct open_event *event)
{
	/* There the host's own leader decides for the group. */
	if (event->in_host_group)
		return event->state == EVENT_ON;
	if (event->records == RECORDS_BY_HOST && event->is_alias)
		return false;
	return event_start(event) == BACKING_RUNNING;
}

int count_follow_switches(struct open_event *event, uint64_t now)
{
	const struct count *count = event->count;

	for (size_t i = 1; i < count->cohorts.n; i++)
		backing_set_running(count->cohorts.at[i]->backing, should_run(event), now);
	return backing_set_running(count_backing(event), should_run(event), now);
}

static long double growth(uint64_t now, uint64_t before)
{
	return (long double)(MAX(now, before) - before);
}

static bool counts_values(const struct open_event *event)
{
	if (event->count_mode != COUNT_FROM_SOURCE)
		return false;
	/* Time passes on every CPU, but what happens on a host's CPU must show on only one. */
	return !event->is_alias || count_source_is_clock(&event->source);
}

/* What the machine has counted between the cohort's last reading and this one. */
static long double value_since(const struct cohort *cohort, const struct reading *reading,
			       uint64_t now)
{
	const struct open_event *event = cohort->event;
	const struct clock_rate *rate = event->count->rate;
	long double amount = growth(reading->value, cohort->last.value);

	if (!rate)
		return count_source_scale(&event->source, amount);
	if (event->shows_load) {
		/* Interrupts wake a CPU now and then, while no task runs there. */
		const long double idle = growth(reading->running, cohort->last.running) - amount;

		amount += idle * clock_rate_idle_load(rate, now);
	}
	return amount * clock_rate_between(rate, cohort->read_at, now);
}

long double count_scale(const struct open_event *event, long double amount)
{
	if (!event->count->rate)
		return count_source_scale(&event->source, amount);
	return amount * clock_rate_now(event->count->rate);
}

long double count_scale_period(const struct open_event *event, long double period)
{
	if (!event->count->rate)
		return count_source_scale(&event->source, period);
	return period * clock_rate_now_in_any_mode(event->count->rate);
}

static void settle_cohort(struct cohort *cohort, uint64_t now)
{
	const struct open_event *event = cohort->event;
	struct count *count = event->count;
	struct reading reading;
	long double value = 0;

	/* If it can't be read now, the next reading makes up for it. */
	if (backing_read(cohort->backing, now, &reading) < 0)
		return;
	if (counts_values(event))
		value = value_since(cohort, &reading, now);

	/* The parent's backing has counted these tasks too, at the parent's share. */
	const long double share = cohort->share - (cohort->parent ? cohort->parent->share : 0);

	count->value += value * share;
	count->running += growth(reading.running, cohort->last.running) * share;
	if (!cohort->parent) {
		count->whole += value;
		count->lost += (uint64_t)growth(reading.lost, cohort->last.lost);
		if (event->leader->state != EVENT_FAILED)
			count->enabled += growth(reading.enabled, cohort->last.enabled);
	}
	cohort->last = reading;
	cohort->read_at = now;
}

void count_settle(struct open_event *event, uint64_t now)
{
	VEC_EACH(cohort, &event->count->cohorts)
		settle_cohort(*cohort, now);
}

struct read_values count_values(struct open_event *event)
{
	struct count *count = event->count;
	struct read_values *shown = &count->shown;
	struct read_values values = { .value = count_round(count->value),
				      .enabled = count_round(count->enabled),
				      .running = count_round(count->running) };

	if (event->source.is_fixed && values.value > 0)
		fixed_count_fit(event->source.fixed, count->value / count->whole, &values);
	/* A tool shows an event that never ran as "not counted". A group has one time for all. */
	if (event->count_mode == COUNT_UNKNOWN && event->leader->members.n == 1)
		values.running = 0;
	shown->value = MAX(shown->value, values.value);
	shown->enabled = MAX(shown->enabled, values.enabled);
	shown->running = MIN(MAX(shown->running, values.running), shown->enabled);
	shown->id = event->shown_id;
	shown->lost = count->lost;
	return *shown;
}

void count_reset(struct open_event *event, uint64_t now)
{
	struct count *count = event->count;

	count_settle(event, now);
	count->value = 0;
	count->whole = 0;
	count->shown.value = 0;
	event->sampled_count = 0;
	/* The program may also see the host's own count, in a read or in a record. */
	if (backing_ioctl(count_backing(event), PERF_EVENT_IOC_RESET, 0) == 0)
		count->cohorts.at[0]->last.value = 0;
}

void count_add_lost(struct open_event *event, uint64_t records)
{
	event->count->lost += records;
}

void count_list_cpus(const struct open_event *event, struct numbers *cpus)
{
	VEC_EACH(cohort, &event->count->cohorts)
		if (!VEC_HAS(cpus, (*cohort)->cpu))
			VEC_PUSH(cpus, (*cohort)->cpu);
}

void count_offer_share(struct open_event *event, int cpu, double share)
{
	VEC_EACH(cohort, &event->count->cohorts)
		if ((*cohort)->cpu == cpu)
			(*cohort)->offered_share = share;
}

void count_commit_shares(struct open_event *event, uint64_t now)
{
	struct count *count = event->count;
	bool changes = false;

	VEC_EACH(cohort, &count->cohorts)
		if ((*cohort)->offered_share != (*cohort)->share)
			changes = true;
	if (changes && count->has_shares)
		count_settle(event, now);
	VEC_EACH(cohort, &count->cohorts)
		(*cohort)->share = (*cohort)->offered_share;
	count->has_shares = true;
}

void count_forget_shares(struct open_event *event)
{
	event->count->has_shares = false;
}

bool count_has_shares(const struct open_event *event)
{
	return event->count->has_shares;
}

struct open_event *cohort_event(const struct cohort *cohort)
{
	return cohort->event;
}

void cohorts_inherit(const struct task *creator, struct task *child)
{
	VEC_EACH(cohort, &creator->cohorts) {
		const struct perf_event_attr *attr = &(*cohort)->event->spec.attr.perf;

		if (attr->inherit && (!attr->inherit_thread || child->process == creator->process))
			add_task(*cohort, child);
	}
}

/* Its backing now counts only what those of the cohorts below it do, so they move up. */
static void drop_if_empty(struct cohort *cohort, uint64_t now)
{
	struct count *count = cohort->event->count;

	if (cohort->tasks.n > 0 || !cohort->parent)
		return;
	count_settle(cohort->event, now);
	VEC_EACH(other, &count->cohorts)
		if ((*other)->parent == cohort)
			(*other)->parent = cohort->parent;
	VEC_REMOVE(&count->cohorts, cohort);
	free_cohort(cohort);
}

void cohorts_leave(struct task *task, uint64_t now)
{
	while (task->cohorts.n > 0) {
		struct cohort *cohort = task->cohorts.at[--task->cohorts.n];

		VEC_REMOVE(&cohort->tasks, task);
		task_release(task);
		drop_if_empty(cohort, now);
	}
}

static struct backing *open_for_cohort(const struct open_event *event, const struct task *task)
{
	struct host *host = count_backing(event)->host;
	struct backing_request request = host_request_to_count(host, event);
	struct backing *backing;

	if (event->records == RECORDS_BY_HOST || event->in_host_group || event->was_denied)
		return NULL;
	request.task = task->id;
	request.task_serial = task->serial;
	if (event_is_on(event) && event_is_on(event->leader))
		request.start = BACKING_RUNNING;
	if (backing_open(host, &request, &backing) < 0)
		return NULL;
	if (event->filter)
		backing_ioctl(backing, PERF_EVENT_IOC_SET_FILTER, (uintptr_t)event->filter);
	return backing;
}

/* Gives the cohort that the task is in afterwards. */
static struct cohort *split(struct cohort *cohort, struct task *task)
{
	struct open_event *event = cohort->event;
	struct backing *backing = open_for_cohort(event, task);

	if (!backing) {
		if (task == event->task)
			cohort->cpu = task->cpu;
		if (event->spec.cpu == ANY_CPU)
			notice_once(
				&count_backing(event)->host->notices,
				"a child moved to another kind of core, but the host won't let pmufs tell its part of an inherited event from its parent's; set the affinity before the event is opened");
		return cohort;
	}

	struct cohort *own = add_cohort(event, backing, task->cpu);

	own->parent = cohort;
	own->share = cohort->share;
	VEC_REMOVE(&cohort->tasks, task);
	VEC_PUSH(&own->tasks, task);
	return own;
}

void cohorts_follow(struct task *task, const struct cpuset *online, uint64_t now)
{
	VEC_EACH(place, &task->cohorts) {
		struct cohort *cohort = *place;
		struct open_event *event = cohort->event;
		const bool is_alone = cohort->tasks.n == 1;

		if (event_is_on_one_host_cpu(event) || cohort->cpu == task->cpu)
			continue;
		/* Among the CPUs where the event can run, one stands for all. */
		if (!is_alone && group_runs_on(event, online, cohort->cpu) ==
					 group_runs_on(event, online, task->cpu))
			continue;
		count_settle(event, now);
		count_forget_shares(event);
		if (is_alone)
			cohort->cpu = task->cpu;
		else
			*place = split(cohort, task);
	}
}
