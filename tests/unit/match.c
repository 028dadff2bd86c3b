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

TEST(equal_and_unequal_take_several_numbers_and_ranges)
{
	assert_true(holds("umask=1|3") && !holds("umask=1|2|4"));
	assert_true(holds("umask=1-3") && holds("umask = 9 | 3 - 4") && !holds("umask=4-9"));
	assert_true(holds("umask!=0-2|4") && !holds("umask!=0|2-4"));
}

TEST(a_tilde_masks_the_other_bits)
{
	assert_true(holds("config1&~0x10=0x20") && !holds("config1&~0x30"));
}

TEST(a_rule_can_ask_for_a_file)
{
	assert_true(holds("has.format/umask") && holds("!has.format/cmask"));
}

TEST(a_later_layer_can_change_a_named_operand)
{
	const char *base = "[template t]\nhw.code = config&0xff\nreject = hw.code=3: EIO\n" PMU;
	AUTO_FREE char *same = xasprintf("%slike = t\n", base);
	AUTO_FREE char *changed = xasprintf("%slike = t\nhw.code = config:8-15\n", base);

	assert_null(find(driver_of(same), RULE_REJECT));
	assert_non_null(find(driver_of(changed), RULE_REJECT));
}

TEST(fixed_counters_may_skip_a_number)
{
	const struct driver *driver = driver_of(PMU "counters = 2\nfixed = 0,2-3");

	assert_int_equal(driver->fixed, 3);
	assert_int_equal(driver_counters(driver),
			 0x3 | FIXED_COUNTER(0) | FIXED_COUNTER(2) | FIXED_COUNTER(3));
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

	assert_int_equal(rule->constraint.counters, 0xb | FIXED_COUNTER(2));
	assert_true(rule->constraint.pair);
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
	assert_has(refusal(PMU "reject = umask=4-1: EIO"), "runs backwards");
	assert_has(refusal(PMU "reject = umask<1|2: EIO"), "take one number");
	assert_has(refusal(PMU "reject = umask=1|: EIO"), "is not a number");
	assert_has(refusal(PMU "hw.code = config\nreject = hw.cod: EIO"), "did you mean 'hw.code'");
	assert_has(refusal(PMU "hw.a = config\nhw.b = hw.a"), "p:5: hw.b: one hw. key");
	assert_has(refusal(PMU "hw.a = config:64"), "p:4: hw.a");
	assert_has(refusal(PMU "ignore = any: umask"), "write a mask");
	assert_has(refusal(PMU "narrow = any: 0 pair"), "belong to 'place'");
	assert_has(refusal(PMU "register = any:"), "commas between");
	assert_has(refusal(PMU "register = any: a b"), "'b' is no format field");
	assert_has(refusal(PMU "register = any: a,b,c,d,e"), "limit of 4");
	assert_has(refusal(PMU "fixed = 0-16"), "from 0 to 15");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_comparison_is_strict),
		cmocka_unit_test(a_bare_operand_is_not_zero_and_a_mask_does_not_shift),
		cmocka_unit_test(equal_and_unequal_take_several_numbers_and_ranges),
		cmocka_unit_test(a_tilde_masks_the_other_bits),
		cmocka_unit_test(a_rule_can_ask_for_a_file),
		cmocka_unit_test(a_later_layer_can_change_a_named_operand),
		cmocka_unit_test(fixed_counters_may_skip_a_number),
		cmocka_unit_test(all_conditions_must_hold),
		cmocka_unit_test(later_layers_are_tried_first_and_a_layer_from_its_top),
		cmocka_unit_test(a_place_lists_general_and_fixed_counters),
		cmocka_unit_test(a_bad_rule_is_refused_at_its_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
