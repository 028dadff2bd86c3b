/* The parts of verify that need no program to run. */
#include "tests/unit/loading.h"
#include "verify/diagnose.h"
#include "verify/findings.h"

static const char box[] = "[pmu box]\n"
			  "instances = 2\n"
			  "type = 20\n"
			  "format/event = config:0-7,32-35\n"
			  "format/filter = config1:0-15\n";

static struct test_case solve(const struct machine *machine, const char *pmu, enum case_kind kind,
			      const char *terms, struct arena *arena)
{
	struct test_case test = { .kind = kind,
				  .pmu = machine_find_pmu(machine, pmu),
				  .terms = terms };

	assert_true(case_solve(machine, arena, &test));
	return test;
}

/* The mistake of a program that opens just this attr for the terms on box_0. */
static const char *mistake_of(const char *terms, uint32_t type, uint64_t config, uint64_t config1)
{
	static struct seen seen;
	const struct machine *machine = load(box);
	AUTO_ARENA struct arena arena = { 0 };
	const struct test_case test = solve(machine, "box_0", CASE_PATTERN, terms, &arena);
	const struct seen_attr attr = { .type = type, .config.words = { config, config1 } };

	seen_clear(&seen);
	seen_add(&seen, &attr, (struct seen_open){ .cpu = -1 });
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

/* Of a program that makes these calls on a PMU whose cpumask is 0,4. */
static struct diagnosis diagnose_cpus(const struct seen_open *opens, size_t count)
{
	static struct seen seen;
	const struct machine *machine =
		load("[machine]\nsockets = 2\n[pmu box]\ntype = 20\nformat/event = config:0-7\n");
	AUTO_ARENA struct arena arena = { 0 };
	const struct test_case test = solve(machine, "box", CASE_CPUMASK, "event=1", &arena);

	seen_clear(&seen);
	for (size_t i = 0; i < count; i++)
		seen_add(&seen, &(struct seen_attr){ .type = 20, .config.words = { 1 } }, opens[i]);
	return diagnose(machine, &test, &seen);
}

TEST(a_probe_that_was_closed_is_no_second_open)
{
	const struct seen_open reused[] = { { .cpu = 0, .result = 3 },
					    { .cpu = 0, .result = 3 },
					    { .cpu = 4, .result = 4 } };
	const struct seen_open kept[] = { { .cpu = 0, .result = 3 },
					  { .cpu = 0, .result = 4 },
					  { .cpu = 4, .result = 5 } };

	assert_int_equal(diagnose_cpus(reused, 3).mistake, MISTAKE_NONE);
	assert_int_equal(diagnose_cpus(kept, 3).mistake, MISTAKE_OPENED_TWICE);
}

TEST(a_program_may_stop_at_the_first_cpu_only_if_it_was_refused)
{
	const struct seen_open opened = { .cpu = 0, .result = 3 };
	const struct seen_open refused = { .cpu = 0, .result = -EINVAL };

	assert_int_equal(diagnose_cpus(&opened, 1).mistake, MISTAKE_WRONG_CPUS);
	assert_true(diagnose_cpus(&refused, 1).is_inconclusive);
}

static const char crowded[] = "[pmu box]\n"
			      "instances = 2\n"
			      "format/event = config:0-7\n"
			      "format/mask = config1:40-47\n"
			      "format/umask = config:8-15\n"
			      "events/READS = event=0x12,mask=0x3\n"
			      "events/WRITES-all = umask=0x4\n"
			      "events/writes = event=0x2\n"
			      "[pmu other]\n"
			      "format/event = config:0-7\n"
			      "events/tagged = event=?\n"
			      "events/plain = event=1\n";

/* A parser with two bugs: it refuses capitals, and every event of a PMU that has a '?'. */
static int run_buggy_parser(void *data, const struct suite *suite, struct outcome *ret,
			    struct error *err)
{
	const struct test_case *test = suite->cases.at;
	unsigned int *runs = data;

	(void)err;
	(*runs)++;
	if (strpbrk(test->terms, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		ret->diagnosis.mistake = MISTAKE_NOTHING_OPENED;
	VEC_EACH(event, &test->pmu->def->catalog.events)
		if (strchr(event->terms, '?'))
			ret->diagnosis.mistake = MISTAKE_NOTHING_OPENED;
	return 0;
}

static struct verify_finding *place_refusal(struct findings *findings, const char *pmu,
					    const char *event)
{
	const struct outcome refused = { .diagnosis.mistake = MISTAKE_NOTHING_OPENED };
	const struct machine *machine = load(crowded);
	AUTO_ARENA struct arena arena = { 0 };
	const struct test_case test = solve(machine, pmu, CASE_EVENT, event, &arena);
	struct verify_finding *finding;
	struct error err;
	bool is_new;

	assert_int_equal(
		findings_place(findings, machine, &test, &refused, &finding, &is_new, &err), 0);
	return finding;
}

static void assert_cause(const struct verify_finding *finding, const char *words)
{
	AUTO_BUF struct buf cause = { 0 };

	cause_describe(&finding->cause, &cause);
	assert_string_equal(cause.data, words);
}

#define FINDINGS_OF_BUGGY_PARSER(runs)                               \
	{                                                            \
		.runner = {.run = run_buggy_parser, .data = (runs) } \
	}

TEST(a_failure_shrinks_to_the_files_and_terms_that_it_needs)
{
	unsigned int runs = 0;
	AUTO(findings_free) struct findings findings = FINDINGS_OF_BUGGY_PARSER(&runs);
	const struct verify_finding *finding = place_refusal(&findings, "box_1", "READS");

	assert_string_equal(finding->example.profile.data,
			    "[pmu box]\nevents/READS = mask=0x3\nformat/mask = config1:40-47\n");
	assert_string_equal(finding->example.suite.cases.at->event, "box/READS/");
	assert_cause(finding, "a named event; a name with capitals");
}

TEST(a_file_that_the_case_does_not_read_stays_if_it_is_the_cause)
{
	unsigned int runs = 0;
	AUTO(findings_free) struct findings findings = FINDINGS_OF_BUGGY_PARSER(&runs);
	const struct verify_finding *finding = place_refusal(&findings, "other", "plain");

	assert_has(finding->example.profile.data, "events/tagged = event=?\n");
	assert_cause(finding, "an event with a parameter ('=?') elsewhere in the PMU");
}

TEST(a_known_cause_takes_its_failures_with_no_more_runs)
{
	unsigned int runs = 0;
	AUTO(findings_free) struct findings findings = FINDINGS_OF_BUGGY_PARSER(&runs);
	const struct verify_finding *capitals = place_refusal(&findings, "box_1", "READS");

	runs = 0;
	assert_ptr_equal(place_refusal(&findings, "box_0", "WRITES-all"), capitals);
	assert_int_equal(runs, 0);
	assert_ptr_not_equal(place_refusal(&findings, "other", "plain"), capitals);
}

TEST(a_failure_that_does_not_come_again_has_no_example)
{
	unsigned int runs = 0;
	AUTO(findings_free) struct findings findings = FINDINGS_OF_BUGGY_PARSER(&runs);

	assert_true(place_refusal(&findings, "box_0", "writes")->has_no_example);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_right_attr_is_no_mistake),
		cmocka_unit_test(a_split_field_can_be_filled_wrongly_in_several_ways),
		cmocka_unit_test(a_missing_word_is_told_from_a_wrong_one),
		cmocka_unit_test(another_instance_is_told_from_another_pmu),
		cmocka_unit_test(a_software_event_is_not_blamed),
		cmocka_unit_test(a_probe_that_was_closed_is_no_second_open),
		cmocka_unit_test(a_program_may_stop_at_the_first_cpu_only_if_it_was_refused),
		cmocka_unit_test(a_failure_shrinks_to_the_files_and_terms_that_it_needs),
		cmocka_unit_test(a_file_that_the_case_does_not_read_stays_if_it_is_the_cause),
		cmocka_unit_test(a_known_cause_takes_its_failures_with_no_more_runs),
		cmocka_unit_test(a_failure_that_does_not_come_again_has_no_example),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
