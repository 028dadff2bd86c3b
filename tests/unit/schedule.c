#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "emu/kernel/schedule.h"

#define assert_share(contender, expected) \
	assert_float_equal((float)(contender).share, (float)(expected), 1e-6F)

#define ON(mask)                              \
	{                                     \
		.constraint.counters = (mask) \
	}

static const struct placement general[] = { ON(GENERAL_COUNTERS), ON(GENERAL_COUNTERS),
					    ON(GENERAL_COUNTERS), ON(GENERAL_COUNTERS) };

static struct contender group_of(size_t count, enum rank rank)
{
	return (struct contender){ .members = general, .count = count, .rank = rank };
}

static void events_share_the_counters_evenly(void **state)
{
	struct contender events[12];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = group_of(1, RANK_TASK_FLEXIBLE);
	schedule(&(struct driver){ .counters = 4 }, events, 12, AVERAGE_ROTATION);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		assert_share(events[i], 4.0 / 12);
	schedule(&(struct driver){ .counters = 4, .taken = 1 }, events, 12, AVERAGE_ROTATION);
	assert_share(events[0], 3.0 / 12);
	schedule(&(struct driver){ .counters = 0 }, events, 12, AVERAGE_ROTATION);
	assert_share(events[11], 1);
}

static void a_rotation_moves_the_first_group_to_the_end(void **state)
{
	struct contender groups[] = { group_of(2, RANK_CPU_FLEXIBLE),
				      group_of(2, RANK_CPU_FLEXIBLE) };

	(void)state;
	for (int turn = 0; turn < 3; turn++) {
		schedule(&(struct driver){ .counters = 3 }, groups, 2, turn);
		assert_share(groups[turn % 2], 1);
		assert_share(groups[1 - turn % 2], 0);
	}
}

static void pinned_groups_come_first_and_may_starve_the_rest(void **state)
{
	struct contender groups[] = { group_of(4, RANK_TASK_FLEXIBLE),
				      group_of(4, RANK_TASK_PINNED), group_of(1, RANK_CPU_PINNED) };

	(void)state;
	schedule(&(struct driver){ .counters = 4 }, groups, 3, AVERAGE_ROTATION);
	assert_share(groups[0], 0);
	assert_share(groups[1], 0);
	assert_share(groups[2], 1);
}

static void an_exclusive_group_runs_alone(void **state)
{
	struct contender groups[] = { group_of(1, RANK_TASK_FLEXIBLE),
				      group_of(1, RANK_TASK_FLEXIBLE) };

	(void)state;
	groups[1].exclusive = true;
	schedule(&(struct driver){ .counters = 4 }, groups, 2, AVERAGE_ROTATION);
	assert_share(groups[0], 0.5);
	assert_share(groups[1], 0.5);

	/* Linux 6.1 looks only at the groups of the same rank. */
	groups[0].rank = RANK_TASK_PINNED;
	schedule(&(struct driver){ .counters = 4 }, groups, 2, AVERAGE_ROTATION);
	assert_share(groups[1], 1);
}

static void an_event_moves_aside_for_a_choosier_one(void **state)
{
	const struct driver driver = { .counters = 2, .fixed = 1 };
	const struct placement events[] = { ON(GENERAL_COUNTERS | FIXED_COUNTER(0)),
					    ON(GENERAL_COUNTERS), ON(FIXED_COUNTER(0)),
					    ON(BIT(1)) };
	const struct placement pairs[] = { { .constraint = { .counters = GENERAL_COUNTERS,
							     .pair = true } },
					   ON(GENERAL_COUNTERS) };

	(void)state;
	assert_true(counters_fit(&driver, events, 3));
	assert_true(counters_fit(&driver, events + 1, 3));
	assert_false(counters_fit(&driver, events, 4));
	assert_true(counters_fit(&driver, pairs, 1));
	assert_false(counters_fit(&driver, pairs, 2));
}

/* The first event takes counter 0, though the others could only do without counter 3. */
static void the_x86_way_never_moves_an_event_aside(void **state)
{
	struct driver driver = { .counters = 6 };
	struct placement events[] = { ON(0x9), ON(0x7), ON(0x7), ON(0x7) };

	(void)state;
	assert_true(counters_fit(&driver, events, 4));
	driver.assignment = ASSIGN_CONSTRAINED_FIRST;
	assert_false(counters_fit(&driver, events, 4));
	events[0].constraint.overlap = true;
	assert_true(counters_fit(&driver, events, 4));
}

static void the_x86_way_lets_the_most_constrained_event_choose_first(void **state)
{
	const struct driver driver = { .counters = 2, .assignment = ASSIGN_CONSTRAINED_FIRST };
	const struct placement events[] = { ON(GENERAL_COUNTERS), ON(BIT(0)) };

	(void)state;
	assert_true(counters_fit(&driver, events, 2));
}

static void events_that_need_one_register_take_turns(void **state)
{
	const char *names[] = { "filter" };
	const struct driver driver = { .counters = 4, .register_names = { .at = names, .n = 1 } };
	struct placement events[] = { ON(GENERAL_COUNTERS), ON(GENERAL_COUNTERS) };
	struct contender groups[2];

	(void)state;
	for (size_t i = 0; i < 2; i++) {
		events[i].registers[0].choices =
			(struct register_choices){ .count = 1, .is_shared = true };
		events[i].register_count = 1;
		groups[i] = (struct contender){ .members = &events[i],
						.count = 1,
						.rank = RANK_CPU_FLEXIBLE };
	}
	schedule(&driver, groups, 2, AVERAGE_ROTATION);
	assert_share(groups[1], 1);
	events[1].registers[0].value = 7;
	schedule(&driver, groups, 2, AVERAGE_ROTATION);
	assert_share(groups[1], 0.5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(events_share_the_counters_evenly),
		cmocka_unit_test(a_rotation_moves_the_first_group_to_the_end),
		cmocka_unit_test(pinned_groups_come_first_and_may_starve_the_rest),
		cmocka_unit_test(an_exclusive_group_runs_alone),
		cmocka_unit_test(an_event_moves_aside_for_a_choosier_one),
		cmocka_unit_test(the_x86_way_never_moves_an_event_aside),
		cmocka_unit_test(the_x86_way_lets_the_most_constrained_event_choose_first),
		cmocka_unit_test(events_that_need_one_register_take_turns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
