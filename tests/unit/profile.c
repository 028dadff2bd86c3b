#include "tests/unit/loading.h"

static const struct driver *driver_of(const struct machine *machine, const char *name)
{
	return &machine_find_pmu(machine, name)->def->driver;
}

TEST(the_way_a_file_is_typed_changes_nothing)
{
	const struct machine *machine = load(
		"\xef\xbb\xbf; top\r\n  [ PMU  Box ] # note\r\n"
		"\tCounters=3 ; note\r\n    Context = CORE\r\r\n  EVENTS/Ab = 0x1 # note\r./x=a;b#c");

	assert_int_equal(driver_of(machine, "Box")->counters, 3);
	assert_int_equal(driver_of(machine, "Box")->context, CONTEXT_CORE);
	assert_string_equal(content_of("devices/Box/events/Ab"), "0x1\n");
	assert_string_equal(content_of("devices/Box/x"), "a;b#c\n");
}

TEST(quotes_and_labels_keep_their_comment_signs)
{
	const struct machine *machine =
		load("[machine]\ndescription = Socket #2 ; new\n[pmu a]\n./x = \"a ; b\" ; c");

	assert_string_equal(machine->description, "Socket #2 ; new");
	assert_string_equal(content_of("devices/a/x"), "\"a ; b\"\n");
}

/* inih, left alone, cuts a line at 199 bytes and a section's name at 49. */
TEST(lines_of_every_length_arrive_whole_and_are_counted_once)
{
	for (int length = 180; length < 420; length++) {
		AUTO_FREE char *good = xasprintf("#%0*dtype=9\n[pmu %080d]\nname = a\n./x = %0*d\n",
						 length, 0, 0, length, 1);
		AUTO_FREE char *bad = xasprintf("%sbad = 1", good);

		load(good);
		assert_int_equal(node_at("devices/a/x")->size, length + 1);
		assert_has(refusal(bad), "p:5: ");
	}
}

TEST(types_are_the_lowest_free_numbers_from_six)
{
	const struct machine *machine = load(
		"[pmu a]\ninstances = 2\n[pmu b]\ntype = 7\n[pmu c]\ninstances = 2\ntype = 31,20");

	assert_string_equal(machine_find_type(machine, 6)->name, "a_0");
	assert_string_equal(machine_find_type(machine, 8)->name, "a_1");
	assert_string_equal(machine_find_type(machine, 20)->name, "c_1");
	assert_string_equal(machine_find_type(machine, PERF_TYPE_BREAKPOINT)->name, "breakpoint");
}

TEST(like_merges_files_and_the_later_key_wins)
{
	const struct machine *machine =
		load("[template t]\ncounters = 2\nfixed = 1\n./a = t\n./b = t\n./c = t\n"
		     "[pmu p]\ntype = 9\ncounters = 3\n./b = p\n"
		     "[pmu q]\nlike = t p\nfixed =\n./c = !remove");

	assert_int_equal(driver_of(machine, "q")->counters, 3);
	assert_int_equal(driver_of(machine, "q")->fixed, 0);
	assert_string_equal(content_of("devices/q/a"), "t\n");
	assert_string_equal(content_of("devices/q/b"), "p\n");
	assert_string_equal(content_of("devices/q/type"), "6\n");
	assert_null(node_at("devices/q/c"));
}

TEST(a_setting_reaches_every_core_pmu_and_names_with_colons)
{
	const char *set[] = { "@core:counters=2", "big:counters=5", "gpu_00:02:./a:b=c=d",
			      "software:remove=yes" };
	const struct machine *machine = load_request(&(struct profile_request){
		.name = "p",
		.text = "[pmu big]\ncontext = core\n[pmu small]\ncontext = core\ncounters = 8\n[pmu gpu_00:02]",
		.set = { set, ARRAY_SIZE(set), 0 } });

	assert_int_equal(driver_of(machine, "big")->counters, 5);
	assert_int_equal(driver_of(machine, "small")->counters, 2);
	assert_int_equal(driver_of(machine, "gpu_00:02")->counters, 0);
	assert_string_equal(content_of("devices/gpu_00:02/a:b"), "c=d\n");
	assert_null(machine_find_pmu(machine, "software"));
}

TEST(generic_events_come_from_the_event_files)
{
	const struct driver *driver =
		driver_of(load("[pmu cpu]\ncontext = core\nevents/instructions = 0xc0"), "cpu");

	assert_int_equal(
		driver_find_mapping(driver, (struct generic_id){ PERF_TYPE_HARDWARE,
								 PERF_COUNT_HW_INSTRUCTIONS })
			->config.words[0],
		0xc0);
	assert_null(driver_find_mapping(
		driver, (struct generic_id){ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES }));
}

TEST(a_count_names_a_raw_config_in_either_case)
{
	const struct driver *driver = driver_of(load("[pmu a]\nCOUNT.R2F = 7"), "a");

	assert_int_equal(driver_find_rate(driver, &(struct config){ { 0x2f } })->fixed, 7);
}

TEST(each_refusal_has_its_line_and_cause)
{
	static const char *const cases[][2] = {
		{ "", "p:1: the profile is empty" },
		{ "cores = 2", "p:1: 'cores' comes before any section" },
		{ "[machine", "p:1: a section's header must end in ']'" },
		{ "[machine]\ncores", "p:2: expected 'key = value'" },
		{ "[machine]\ncores = four", "p:2: cores: 'four' is not a whole number" },
		{ "[machine]\ncounters = 2", "it belongs in [pmu NAME]" },
		{ "[machine]\nnovelty = 1\nversion = 2", "p:2: unknown key" },
		{ "[machine]\nversion = 2\nnovelty = 1",
		  "p:2: version: this profile has format version 2" },
		{ "[pmu a]\nevent/x = 1", "did you mean 'events/x'" },
		{ "[pmu a]\nlike = b\n[template b]\nlike = a", "p:4: like: a cycle" },
		{ "[pmu a]\nlike = nothing", "p:2: like: there is no PMU or template" },
		{ "[pmu a]\ninstances = 2\nname = a", "p:3: two instances of a have the name" },
		{ "[pmu a]\npath = a{m}", "p:2: path: unknown placeholder" },
		{ "[pmu a]\n./x = !lnk y", "did you mean '!link'" },
		{ "[pmu a]\n./x = 1\n./x/y = 1", "p:3: 'x/y' would be a directory and a file" },
		{ "[pmu a]\ncount.x = 1", "p:2: count.x: a has no event" },
		{ "[pmu a]\ncount.r1 = 2,3 * task-clock", "with a point" },
		{ "[pmu a]\ncount.r1 = 1e300 * task-clock", "up to 1e12" },
		{ "[pmu a]\ncount.r1 = nan * task-clock", "no factor" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_has(refusal(cases[i][0]), cases[i][1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_way_a_file_is_typed_changes_nothing),
		cmocka_unit_test(quotes_and_labels_keep_their_comment_signs),
		cmocka_unit_test(lines_of_every_length_arrive_whole_and_are_counted_once),
		cmocka_unit_test(types_are_the_lowest_free_numbers_from_six),
		cmocka_unit_test(like_merges_files_and_the_later_key_wins),
		cmocka_unit_test(a_setting_reaches_every_core_pmu_and_names_with_colons),
		cmocka_unit_test(generic_events_come_from_the_event_files),
		cmocka_unit_test(a_count_names_a_raw_config_in_either_case),
		cmocka_unit_test(each_refusal_has_its_line_and_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
