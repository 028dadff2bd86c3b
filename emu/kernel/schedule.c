#include "emu/kernel/schedule.h"

#include "emu/kernel/counter_set.h"

enum {
	/* An average looks at no more rotations than this, unless one queue alone is longer. */
	MAX_AVERAGED_ROTATIONS = 4096
};

/* The groups that are on the PMU at one moment. */
struct active_groups {
	struct counter_set counters;
	bool has_exclusive;
	/* Only a group of its own rank keeps an exclusive group off the PMU. */
	bool has_group_of_rank;
};

/* The groups of one rank, in the order in which they were enabled. */
struct group_queue {
	struct contender **at;
	size_t n;
	size_t room;
};

bool counters_fit(const struct driver *driver, const struct placement *members, size_t count)
{
	struct counter_set counters;

	counter_set_init(&counters, driver, 0);
	return counter_set_add(&counters, members, count);
}

/* A group is on the PMU whole or not at all. */
static bool schedule_group(struct active_groups *active, const struct contender *group)
{
	if (active->has_exclusive || (group->exclusive && active->has_group_of_rank))
		return false;

	struct counter_set counters = active->counters;

	if (!counter_set_add(&counters, group->members, group->count))
		return false;
	active->counters = counters;
	active->has_group_of_rank = true;
	active->has_exclusive = group->exclusive;
	return true;
}

static void schedule_pinned(struct active_groups *active, const struct group_queue *queue)
{
	active->has_group_of_rank = false;
	VEC_EACH(group, queue)
		if (schedule_group(active, *group))
			(*group)->share = 1;
}

/*
 * Adds 1 to the share of each group that gets on the PMU, and says whether all did. Like Linux,
 * it does not try the groups behind one that does not fit.
 */
static bool schedule_queue(struct active_groups *active, const struct group_queue *queue,
			   size_t rotations)
{
	active->has_group_of_rank = false;
	for (size_t i = 0; i < queue->n; i++) {
		struct contender *group = queue->at[(i + rotations) % queue->n];

		if (!schedule_group(active, group))
			return false;
		group->share++;
	}
	return true;
}

static bool schedule_flexible(const struct active_groups *pinned, const struct group_queue *queues,
			      size_t rotations)
{
	struct active_groups active = *pinned;
	const bool cpu_groups_fit = schedule_queue(&active, &queues[RANK_CPU_FLEXIBLE], rotations);
	const bool task_groups_fit =
		schedule_queue(&active, &queues[RANK_TASK_FLEXIBLE], rotations);

	return cpu_groups_fit && task_groups_fit;
}

/* The rotations after which both flexible queues are back in their first order. */
static size_t rotation_cycle(const struct group_queue *queues)
{
	const size_t on_cpu = MAX(queues[RANK_CPU_FLEXIBLE].n, 1);
	const size_t on_task = MAX(queues[RANK_TASK_FLEXIBLE].n, 1);

	if (on_cpu * on_task > MAX_AVERAGED_ROTATIONS)
		return MAX(on_cpu, on_task);
	return on_cpu * on_task;
}

static void average_flexible(const struct active_groups *pinned, const struct group_queue *queues)
{
	const size_t cycle = rotation_cycle(queues);

	/* Linux does not rotate while every group fits. */
	if (schedule_flexible(pinned, queues, 0))
		return;
	for (size_t rotations = 1; rotations < cycle; rotations++)
		schedule_flexible(pinned, queues, rotations);
	for (enum rank rank = RANK_CPU_FLEXIBLE; rank < RANKS; rank++)
		VEC_EACH(group, &queues[rank])
			(*group)->share /= (double)cycle;
}

void schedule(const struct driver *driver, struct contender *contenders, size_t count,
	      int64_t rotations)
{
	struct active_groups pinned = { 0 };
	struct group_queue queues[RANKS] = { 0 };

	counter_set_init(&pinned.counters, driver, driver->taken);
	for (size_t i = 0; i < count; i++) {
		contenders[i].share = 0;
		VEC_PUSH(&queues[contenders[i].rank], &contenders[i]);
	}
	schedule_pinned(&pinned, &queues[RANK_CPU_PINNED]);
	schedule_pinned(&pinned, &queues[RANK_TASK_PINNED]);
	if (rotations == AVERAGE_ROTATION)
		average_flexible(&pinned, queues);
	else
		schedule_flexible(&pinned, queues, (size_t)rotations);
	for (enum rank rank = 0; rank < RANKS; rank++)
		free(queues[rank].at);
}
