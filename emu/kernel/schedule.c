#include "emu/kernel/schedule.h"

enum {
	COUNTERS = MAX_GENERAL_COUNTERS + MAX_FIXED_COUNTERS,
	LONGEST_CYCLE = 4096
};

struct board {
	uint64_t usable;
	uint64_t busy;
	uint64_t wishes[COUNTERS]; /* By busy counter: where else its event could go. */
	bool unlimited;
	bool has_group; /* Of the rank in hand: only those keep an exclusive group off. */
	bool has_exclusive;
};

static uint64_t counters_of(const struct driver *driver)
{
	return (BIT(driver->counters) - 1) | (BIT(driver->fixed) - 1) << MAX_GENERAL_COUNTERS;
}

/* Finds a counter among @wish, moving other events aside where they can go elsewhere. */
static bool seat(struct board *board, uint64_t wish, uint64_t *tried)
{
	const uint64_t vacant = wish & board->usable & ~board->busy;

	if (vacant) {
		const int counter = 63 - __builtin_clzll(vacant);

		board->busy |= BIT(counter);
		board->wishes[counter] = wish;
		return true;
	}
	for (uint64_t left; (left = wish & board->usable & ~*tried);) {
		const int counter = __builtin_ctzll(left);

		*tried |= BIT(counter);
		if (seat(board, board->wishes[counter], tried)) {
			board->wishes[counter] = wish;
			return true;
		}
	}
	return false;
}

static bool seat_one(struct board *board, uint64_t wish)
{
	uint64_t tried = 0;

	return seat(board, wish, &tried);
}

static bool seat_event(struct board *board, const struct placement *event)
{
	if (board->unlimited || !event->counters)
		return true;
	if (!event->pair)
		return seat_one(board, event->counters);
	if (seat_one(board, event->counters & ~GENERAL_COUNTERS))
		return true;
	for (int half = 0; half < 2; half++)
		if (!seat_one(board, event->counters & GENERAL_COUNTERS))
			return false;
	return true;
}

/* A group is on the PMU whole or not at all. */
static bool seat_group(struct board *board, const struct contender *group)
{
	struct board trial = *board;

	if (board->has_exclusive || (group->exclusive && board->has_group))
		return false;
	for (size_t i = 0; i < group->count; i++)
		if (!seat_event(&trial, &group->members[i]))
			return false;
	*board = trial;
	board->has_group = true;
	board->has_exclusive = group->exclusive;
	return true;
}

bool counters_fit(const struct driver *driver, const struct placement *members, size_t count)
{
	struct board board = { .usable = counters_of(driver), .unlimited = !driver->counters };

	return seat_group(&board, &(struct contender){ .members = members, .count = count });
}

struct queue {
	struct contender **at;
	size_t n;
	size_t room;
};

/* Counts a turn for each group that is seated. Once one fails, the rest are not tried. */
static bool seat_queue(struct board *board, const struct queue *queue, size_t rotations)
{
	board->has_group = false;
	for (size_t i = 0; i < queue->n; i++) {
		struct contender *group = queue->at[(i + rotations) % queue->n];

		if (!seat_group(board, group))
			return false;
		group->share++;
	}
	return true;
}

static bool seat_flexible(struct board board, const struct queue *queues, size_t rotations)
{
	const bool all_fit = seat_queue(&board, &queues[RANK_CPU_FLEXIBLE], rotations);

	return seat_queue(&board, &queues[RANK_TASK_FLEXIBLE], rotations) && all_fit;
}

void schedule(const struct driver *driver, struct contender *contenders, size_t count,
	      int64_t rotations)
{
	const uint64_t taken = (BIT(driver->taken) - 1) << (driver->counters - driver->taken);
	struct board board = { .usable = counters_of(driver) & ~taken,
			       .unlimited = !driver->counters };
	struct queue queues[RANKS] = { 0 };

	for (size_t i = 0; i < count; i++) {
		contenders[i].share = 0;
		VEC_PUSH(&queues[contenders[i].rank], &contenders[i]);
	}
	for (enum rank rank = 0; rank < RANK_CPU_FLEXIBLE; rank++) {
		board.has_group = false;
		VEC_EACH(group, &queues[rank])
			(*group)->share = seat_group(&board, *group);
	}

	const size_t on_cpu = MAX(queues[RANK_CPU_FLEXIBLE].n, 1);
	const size_t on_task = MAX(queues[RANK_TASK_FLEXIBLE].n, 1);
	const size_t cycle =
		on_cpu * on_task <= LONGEST_CYCLE ? on_cpu * on_task : MAX(on_cpu, on_task);

	if (!seat_flexible(board, queues, (size_t)MAX(rotations, 0)) &&
	    rotations == AVERAGE_ROTATION) {
		for (size_t turn = 1; turn < cycle; turn++)
			seat_flexible(board, queues, turn);
		for (size_t i = 0; i < count; i++)
			if (contenders[i].rank >= RANK_CPU_FLEXIBLE)
				contenders[i].share /= (double)cycle;
	}
	for (enum rank rank = 0; rank < RANKS; rank++)
		free(queues[rank].at);
}
