#include "emu/kernel/counter_set.h"

struct counter_set counter_set_empty(const struct driver *driver, int taken)
{
	const uint64_t general = BIT(driver->counters - taken) - 1;
	const uint64_t fixed = (BIT(driver->fixed) - 1) << MAX_GENERAL_COUNTERS;

	return (struct counter_set){ .driver = driver, .usable = general | fixed };
}

/*
 * Takes one of the @allowed counters. If all are busy, it moves one of their events to another
 * counter, which may move a third, and so on. @tried keeps that search from going round in circles.
 */
static bool take_or_free_counter(struct counter_set *set, uint64_t allowed, uint64_t *tried)
{
	const uint64_t idle = allowed & set->usable & ~set->busy;

	if (idle) {
		/* The fixed counters have the highest bits, and fewer events can use them. */
		const int counter = 63 - __builtin_clzll(idle);

		set->busy |= BIT(counter);
		set->allowed[counter] = allowed;
		return true;
	}
	while (allowed & set->usable & ~*tried) {
		const int counter = __builtin_ctzll(allowed & set->usable & ~*tried);

		*tried |= BIT(counter);
		if (take_or_free_counter(set, set->allowed[counter], tried)) {
			set->allowed[counter] = allowed;
			return true;
		}
	}
	return false;
}

static bool take_counter(struct counter_set *set, uint64_t allowed)
{
	uint64_t tried = 0;

	return take_or_free_counter(set, allowed, &tried);
}

static bool add_event(struct counter_set *set, const struct placement *event)
{
	if (!event->counters)
		return true;
	if (!event->pair)
		return take_counter(set, event->counters);
	/* One fixed counter is wide enough to stand for the pair. */
	if (take_counter(set, event->counters & ~GENERAL_COUNTERS))
		return true;
	for (int half = 0; half < 2; half++)
		if (!take_counter(set, event->counters & GENERAL_COUNTERS))
			return false;
	return true;
}

bool counter_set_add(struct counter_set *set, const struct placement *events, size_t count)
{
	/* A driver that gives no number of counters has room for any number of events. */
	if (!set->driver->counters)
		return true;
	for (size_t i = 0; i < count; i++)
		if (!add_event(set, &events[i]))
			return false;
	return true;
}
