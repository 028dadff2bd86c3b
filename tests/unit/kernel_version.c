#include "tests/unit/loading.h"

static const char by_version[] = "[pmu a]\ncounters = 2\nreject = config=1: EINVAL\n"
				 "[pmu a since 6.7]\ncounters = 4\nreject = any: EBUSY\n"
				 "[pmu b Since 6.12 before 7.0]\n"
				 "[pmu c]\n"
				 "[pmu c before 6.12]\nremove = yes\n";

static const struct machine *load_on(const char *kernel, const char *text)
{
	return load_request(
		&(struct profile_request){ .name = "p", .text = text, .kernel = kernel });
}

static const struct driver *driver_of(const struct machine *machine, const char *name)
{
	return &machine_find_pmu(machine, name)->def->driver;
}

TEST(a_profile_that_names_no_kernel_stays_as_it_was)
{
	const struct machine *machine = load("[machine]");

	assert_int_equal(machine->kernel, LINUX_6_1);
	assert_int_equal(machine->attr_size, 136);
	assert_null(machine->release);
}

/* PERF_ATTR_SIZE_VER7, VER8 and VER10 of those kernels' headers. */
TEST(the_attr_has_the_size_of_the_named_kernel)
{
	assert_int_equal(load("[machine]\nkernel = 6.1")->attr_size, 128);
	assert_int_equal(load("[machine]\nkernel = 6.12")->attr_size, 136);
	assert_int_equal(load("[machine]\nkernel = 7.3")->attr_size, 176);
	assert_int_equal(load_on("7.3", "[machine]\nattr_size = 96")->attr_size, 96);
}

TEST(another_version_takes_the_nearest_earlier_one_with_a_note)
{
	const struct machine *machine = load("[machine]\nkernel = 6.8.0-45-generic");

	assert_int_equal(machine->kernel, LINUX_6_1);
	assert_has(machine->warnings.at[0], "6.8.0-45-generic, so the machine follows 6.1");
	assert_int_equal(load_on("6.18", "[machine]")->kernel, LINUX_6_12);
	assert_int_equal(load_on("10.0", "[machine]")->kernel, LINUX_7_3);
	assert_has(load_on("5.15", "[machine]")->warnings.at[0], "6.1, the oldest");
	assert_int_equal(load_on("v6.12.43+deb13-amd64", "[machine]")->warnings.n, 0);
}

TEST(the_option_gives_a_release_with_three_numbers)
{
	assert_string_equal(load_on("6.12", "[machine]")->release, "6.12.0");
	assert_string_equal(load_on("6.12.43-amd64", "[machine]")->release, "6.12.43-amd64");
	assert_string_equal(load_on("6.10.3", "[machine]")->release, "6.1.0");
	assert_null(load("[machine]\nkernel = 7.3")->release);
}

TEST(a_section_applies_only_on_its_kernels)
{
	const struct machine *machine = load_on("6.1", by_version);

	assert_int_equal(driver_of(machine, "a")->counters, 2);
	assert_null(machine_find_pmu(machine, "b"));
	assert_null(machine_find_pmu(machine, "c"));

	machine = load_on("7.3", by_version);
	assert_int_equal(driver_of(machine, "a")->counters, 4);
	assert_null(machine_find_pmu(machine, "b"));
	assert_non_null(machine_find_pmu(machine, "c"));
}

TEST(such_a_section_is_a_later_layer_and_keeps_its_place)
{
	const struct machine *machine = load_on("6.12", by_version);
	const struct rules *rules = &driver_of(machine, "a")->rules[RULE_REJECT];

	assert_int_equal(rules->at[0].error, EBUSY);
	assert_int_equal(rules->at[1].error, EINVAL);
	assert_int_equal(machine_find_pmu(machine, "b")->type, 7);
	assert_int_equal(machine_find_pmu(machine, "c")->type, 8);
}

TEST(the_last_layer_sets_the_version_for_all)
{
	const char *set[] = { "b:counters=3", "Machine : KERNEL = 6.12" };
	struct profile_request request = { .name = "p",
					   .text = by_version,
					   .set = { .at = set, .n = ARRAY_SIZE(set) } };

	assert_int_equal(driver_of(load_request(&request), "b")->counters, 3);
	set[0] = "a:fixed=1";
	request.kernel = "6.1";
	assert_int_equal(driver_of(load_request(&request), "a")->counters, 2);
}

TEST(a_name_that_only_resembles_a_condition_stays_whole)
{
	const struct machine *machine = load("[pmu up since boot]\n[pmu \"a since 6.12\"]");

	assert_non_null(machine_find_pmu(machine, "up since boot"));
	assert_non_null(machine_find_pmu(machine, "a since 6.12"));
}

TEST(each_refusal_has_its_line_and_cause)
{
	assert_has(
		refusal("[machine]\nkernel = 6,12"),
		"p:2: kernel: '6,12' is no version of Linux; write one such as 6.1, 6.12 or 7.3");
	assert_has(refusal("[pmu a since 6.l2]"), "p:1: '6.l2' is no version of Linux");
	assert_has(refusal("[pmu a since 7.3 before 6.12]"), "p:1: no kernel fits");
	assert_has(refusal("[pmu a since 6.1 since 7.3]"), "p:1: the header says 'since' twice");
	assert_has(refusal("[machine since 7.3]\ninclude = b"), "p:2: include: it can't depend");
	assert_has(refusal("[pmu a since 7.3]\ncountres = 1"), "did you mean 'counters'");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_profile_that_names_no_kernel_stays_as_it_was),
		cmocka_unit_test(the_attr_has_the_size_of_the_named_kernel),
		cmocka_unit_test(another_version_takes_the_nearest_earlier_one_with_a_note),
		cmocka_unit_test(the_option_gives_a_release_with_three_numbers),
		cmocka_unit_test(a_section_applies_only_on_its_kernels),
		cmocka_unit_test(such_a_section_is_a_later_layer_and_keeps_its_place),
		cmocka_unit_test(the_last_layer_sets_the_version_for_all),
		cmocka_unit_test(a_name_that_only_resembles_a_condition_stays_whole),
		cmocka_unit_test(each_refusal_has_its_line_and_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
