/* The parts of verify that need no program to run. */
#include "tests/unit/loading.h"
#include "verify/diagnose.h"

static const char box[] = "[pmu box]\n"
			  "instances = 2\n"
			  "type = 20\n"
			  "format/event = config:0-7,32-35\n"
			  "format/filter = config1:0-15\n";

/* The mistake of a program that opens just this attr for the terms on box_0. */
static const char *mistake_of(const char *terms, uint32_t type, uint64_t config, uint64_t config1)
{
	static struct seen_attrs seen;
	const struct machine *machine = load(box);
	AUTO_ARENA struct arena arena = { 0 };
	struct test_case test;

	assert_true(case_make(machine, machine_find_pmu(machine, "box_0"), CASE_PATTERN, terms,
			      &arena, &test));
	seen.n = 0;
	seen_attrs_add(&seen,
		       &(struct seen_attr){ .type = type, .config.words = { config, config1 } });
	return mistake_texts[diagnose(machine, &test, &seen).mistake].name;
}

TEST(the_right_attr_is_no_mistake)
{
	assert_string_equal(mistake_of("event=0xd12", 20, 0xd00000012, 0), "none");
}

TEST(a_split_field_can_be_filled_wrongly_in_several_ways)
{
	assert_string_equal(mistake_of("event=0xd12", 20, 0x12, 0), "first-range");
	assert_string_equal(mistake_of("event=0xd12", 20, 0xd12, 0), "first-range");
	assert_string_equal(mistake_of("event=0xd12", 20, 0x2000000d1, 0), "range-order");
}

TEST(a_missing_word_is_told_from_a_wrong_one)
{
	assert_string_equal(mistake_of("filter=0x12", 20, 0, 0), "config1-ignored");
	assert_string_equal(mistake_of("filter=0x12", 20, 0x12, 0), "wrong-word");
}

TEST(another_instance_is_told_from_another_pmu)
{
	assert_string_equal(mistake_of("event=1", 21, 1, 0), "wrong-instance");
	assert_string_equal(mistake_of("event=1", PERF_TYPE_RAW, 1, 0), "wrong-type");
}

TEST(a_software_event_is_not_blamed)
{
	assert_string_equal(mistake_of("event=1", PERF_TYPE_SOFTWARE, 9, 0), "nothing-opened");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_right_attr_is_no_mistake),
		cmocka_unit_test(a_split_field_can_be_filled_wrongly_in_several_ways),
		cmocka_unit_test(a_missing_word_is_told_from_a_wrong_one),
		cmocka_unit_test(another_instance_is_told_from_another_pmu),
		cmocka_unit_test(a_software_event_is_not_blamed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
