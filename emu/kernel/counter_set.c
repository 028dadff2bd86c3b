#include "emu/kernel/counter_set.h"

#include <string.h>

void counter_set_init(struct counter_set *set, const struct driver *driver, int taken)
{
	const uint64_t taken_counters = (BIT(taken) - 1) << (driver->counters - taken);

	memset(set, 0, sizeof(*set));
	set->driver = driver;
	set->usable = driver_counters(driver) & ~taken_counters;
}

/*
 * Takes one of the @allowed counters. If all are busy, it moves one of their events to another
 * counter, which may move a third, and so on. @tried keeps that search from going round in circles.
 */
static bool take_or_free_counter(struct counter_set *set, uint64_t allowed, uint64_t *tried)
{
	const uint64_t idle = allowed & set->usable & ~set->any_fit.busy;

	if (idle) {
		/* The fixed counters have the highest bits, and fewer events can use them. */
		const int counter = 63 - __builtin_clzll(idle);

		set->any_fit.busy |= BIT(counter);
		set->any_fit.allowed[counter] = allowed;
		return true;
	}
	while (allowed & set->usable & ~*tried) {
		const int counter = __builtin_ctzll(allowed & set->usable & ~*tried);

		*tried |= BIT(counter);
		if (take_or_free_counter(set, set->any_fit.allowed[counter], tried)) {
			set->any_fit.allowed[counter] = allowed;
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

/* "assign = any-fit": the events fit if there is any way to deal them out. */
static bool add_to_any_fit(struct counter_set *set, const struct constraint *event)
{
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

static bool add_to_sorted(struct counter_set *set, struct constraint event)
{
	struct constraint *events = set->sorted.events;
	size_t place = set->sorted.count;

	if (place == MAX_COUNTERS)
		return false;
	event.counters &= driver_counters(set->driver);
	for (; place > 0 && __builtin_popcountll(events[place - 1].counters) >
				    __builtin_popcountll(event.counters);
	     place--)
		events[place] = events[place - 1];
	events[place] = event;
	set->sorted.count++;
	return true;
}

/* What is left while events are given their counters one by one. */
struct counters_left {
	uint64_t idle;
	int general; /* How many more times a general counter may be taken. */
	int retries; /* How many more events may be tried on a second counter. */
};

enum {
	MAX_RETRIES = 2
};

/*
 * "assign = constrained-first", as x86 does it. Each event in turn takes its first idle counter, a
 * fixed one if it can, and keeps it. That may fail where another way would have fitted.
 */
static bool assign_in_order(const struct constraint *events, size_t count,
			    struct counters_left left)
{
	if (count == 0)
		return true;

	const uint64_t fixed = events->counters & left.idle & ~GENERAL_COUNTERS;
	const bool may_retry = events->overlap && left.retries > 0;

	if (fixed) {
		left.idle &= ~BIT(__builtin_ctzll(fixed));
		return assign_in_order(events + 1, count - 1, left);
	}
	if (may_retry)
		left.retries--;
	for (uint64_t untried = events->counters & left.idle; untried; untried &= untried - 1) {
		const uint64_t first = BIT(__builtin_ctzll(untried));
		/* A pair is a counter and the one after it. */
		const uint64_t wanted = events->pair ? first | first << 1 : first;

		if (wanted & ~(left.idle & GENERAL_COUNTERS))
			continue;
		/* Linux goes on counting a counter that it gave back to try another. */
		if (left.general-- == 0)
			return false;

		struct counters_left after = left;

		after.idle &= ~wanted;
		if (assign_in_order(events + 1, count - 1, after))
			return true;
		if (!may_retry)
			return false;
	}
	return false;
}

static bool take_register(struct counter_set *set, const struct register_use *use)
{
	for (size_t i = 0; i < use->choices.count; i++) {
		const uint8_t number = use->choices.numbers[i];

		if (!(set->busy_registers & BIT(number))) {
			set->busy_registers |= BIT(number);
			if (use->choices.is_shared)
				set->shared_registers |= BIT(number);
			set->register_values[number] = use->value;
			return true;
		}
		if (use->choices.is_shared && (set->shared_registers & BIT(number)) &&
		    set->register_values[number] == use->value)
			return true;
	}
	return false;
}

const char *counter_set_take_registers(struct counter_set *set, const struct placement *event)
{
	for (size_t i = 0; i < event->register_count; i++)
		if (!take_register(set, &event->registers[i]) && !event->constraint.force)
			return set->driver->register_names
				.at[event->registers[i].choices.numbers[0]];
	return NULL;
}

static bool add_event(struct counter_set *set, const struct placement *event)
{
	if (event->constraint.impossible || counter_set_take_registers(set, event))
		return false;
	/* A driver that gives no number of counters has room for any number of events. */
	if (!event->constraint.counters || !set->driver->counters)
		return true;
	if (set->driver->assignment == ASSIGN_ANY_FIT)
		return add_to_any_fit(set, &event->constraint);
	return add_to_sorted(set, event->constraint);
}

bool counter_set_add(struct counter_set *set, const struct placement *events, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!add_event(set, &events[i]))
			return false;
	if (set->driver->assignment == ASSIGN_ANY_FIT)
		return true;

	const struct counters_left all = {
		.idle = set->usable,
		.general = set->driver->counters,
		.retries = MAX_RETRIES,
	};

	return assign_in_order(set->sorted.events, set->sorted.count, all);
}
