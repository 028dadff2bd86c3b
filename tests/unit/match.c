#include "tests/unit/loading.h"

#define PMU "[pmu x]\nformat/event = config:0-7,32-35\nformat/umask = config:8-15\n"

static const struct driver *driver_of(const char *text)
{
	return &machine_find_pmu(load(text), "x")->def->driver;
}

/* For a precise per-task event with event=0x1c2 and umask=3, which does not sample. */
static const struct rule *find(const struct driver *driver, enum rule_kind kind)
{
	const union attr attr = { .perf.precise_ip = 2 };
	const struct subject subject = { &attr, { { 0x1000003c2, 0x30 } }, { [FACT_TASK] = 1 } };

	return driver_find_rule(driver, kind, &subject);
}

static bool holds(const char *match)
{
	AUTO_FREE char *text = xasprintf(PMU "fault.zero = %s", match);

	return find(driver_of(text), RULE_FAULT_ZERO);
}

TEST(each_comparison_is_strict)
{
	assert_true(holds("event=0x1c2") && !holds("event=0xc2"));
	assert_true(holds("umask != 4") && !holds("umask != 3"));
	assert_true(holds("umask<4") && !holds("umask<3"));
	assert_true(holds("umask>2") && !holds("umask>3"));
}

TEST(a_bare_operand_is_not_zero_and_a_mask_does_not_shift)
{
	assert_true(holds("config1") && !holds("config2") && holds("!config2"));
	assert_true(holds("config1&0x10=0x10") && !holds("config1&0x10=1") && !holds("config1&1"));
}

TEST(all_conditions_must_hold)
{
	assert_true(holds("attr.precise_ip=2, is.task, !is.sampling"));
	assert_false(holds("attr.precise_ip=2, is.sampling"));
	assert_true(holds("any"));
}

TEST(later_layers_are_tried_first_and_a_layer_from_its_top)
{
	const struct rule *rule = find(
		driver_of(
			"[template t]\nreject = any: EPERM\n" PMU "like = t\n"
			"reject = umask=4: EIO\nreject = umask=3: EBUSY in use: try later\nreject = any: EINVAL"),
		RULE_REJECT);

	assert_int_equal(rule->error, EBUSY);
	assert_string_equal(rule->why, "in use: try later");
	assert_null(find(driver_of("[template t]\nreject = any: EPERM\n" PMU "like = t\nreject ="),
			 RULE_REJECT));
}

TEST(a_place_lists_general_and_fixed_counters)
{
	const struct rule *rule = find(driver_of(PMU "place = any: 0-1,3,f2 pair"), RULE_PLACE);

	assert_int_equal(rule->placement.counters, 0xb | FIXED_COUNTER(2));
	assert_true(rule->placement.pair);
}

TEST(a_bad_rule_is_refused_at_its_line)
{
	assert_has(refusal(PMU "reject = umsk=1: EINVAL"), "p:4: reject: 'umsk'");
	assert_has(refusal(PMU "reject = attr.precise: EINVAL"), "did you mean 'precise_ip'");
	assert_has(refusal(PMU "reject = umask>=1: EINVAL"), "one of = != < >");
	assert_has(refusal(PMU "reject = !umask=1: EINVAL"), "'!' goes before");
	assert_has(refusal(PMU "reject = umask=1"), "MATCH: ERRNO");
	assert_has(refusal(PMU "reject = umask=1: no"), "an errno");
	assert_has(refusal(PMU "place = any: 48"), "no counter");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_comparison_is_strict),
		cmocka_unit_test(a_bare_operand_is_not_zero_and_a_mask_does_not_shift),
		cmocka_unit_test(all_conditions_must_hold),
		cmocka_unit_test(later_layers_are_tried_first_and_a_layer_from_its_top),
		cmocka_unit_test(a_place_lists_general_and_fixed_counters),
		cmocka_unit_test(a_bad_rule_is_refused_at_its_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
