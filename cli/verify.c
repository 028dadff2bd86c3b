#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/print.h"
#include "cli/verify_report.h"
#include "verify/child.h"
#include "verify/pattern.h"
#include "verify/plan.h"
#include "verify/pool.h"

enum {
	DEMISTAKE_TIMEOUT = 10,
	MOST_TIMEOUT = 86400,
	MOST_JOBS = 256,
	MOST_GENERATED = 1000000,
};

struct verifier {
	struct verify_settings settings;
	struct expectations expectations;
	struct verify_report report;
	const struct plan *plan;
	const struct suite *suite;
	bool was_shrunk[MISTAKES]; /* One parser's bug fails many cases, and shrinking is slow. */
};

static int open_messages(struct verify_settings *settings, struct error *err)
{
	settings->messages = memfd_create("messages", MFD_CLOEXEC);
	if (settings->messages < 0 || fcntl(settings->messages, F_SETFL, O_APPEND) < 0)
		return error_errno(err, "can't make a file in memory");
	return 0;
}

/* Every worker on every machine says the same things about this host. */
static void relay_messages(int messages)
{
	AUTO_BUF struct buf all = { 0 };
	AUTO_MAP struct map said = { 0 };

	if (lseek(messages, 0, SEEK_SET) < 0 || io_read_fd(messages, INT32_MAX, &all) < 0)
		return;
	for (char *rest = all.data, *line; rest && (line = text_next(&rest, "\n"));) {
		if (!map_get(&said, line))
			notice("%s", line);
		map_put(&said, line, line);
	}
}

static void verifier_finish(struct verifier *v)
{
	relay_messages(v->settings.messages);
	close_fd(&v->settings.messages);
	expectations_free(&v->expectations);
	report_free(&v->report);
}

static int finish_case(void *data, const struct test_case *test, const struct outcome *outcome,
		       struct error *err)
{
	struct verifier *v = data;
	const enum mistake mistake = outcome->diagnosis.mistake;
	AUTO_SHRUNK struct shrunk shrunk = { 0 };
	AUTO_FREE char *name = case_name(v->suite, test);
	AUTO_FREE char *failure = xasprintf("%s %s", name, mistake_texts[mistake].name);
	const bool is_expected = mistake && expectations_meet(&v->expectations, failure);
	int r = 0;

	/* Each step of shrinking a timeout would take the whole time limit. */
	if (mistake && mistake != MISTAKE_TIMEOUT && !is_expected &&
	    v->suite->origin == SUITE_GENERATED && !v->was_shrunk[mistake]) {
		v->was_shrunk[mistake] = true;
		r = shrink(&v->settings, &v->plan->request.layers, v->suite, test, mistake, &shrunk,
			   err);
	}
	report_case(&v->report,
		    &(struct case_result){ v->suite, test, outcome, &shrunk, is_expected });
	return r;
}

static int verify_suite(void *data, const struct suite *suite, struct error *err)
{
	struct verifier *v = data;

	v->suite = suite;

	const int r = pool_run(&v->settings, suite, finish_case, v, err);

	report_machine(&v->report, suite);
	return r;
}

/* The options that change what a case does, for the command that repeats one. */
static struct strings list_kept_options(struct arguments *arguments)
{
	static const char *const with_values[] = { "with", "set", "events", "kernel", "timeout" };
	static const char *const switches[] = { "stdout", "no-fuse" };
	struct arena *arena = &arguments->arena;
	struct strings words = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(with_values); i++)
		VEC_EACH(value, option_values(arguments, with_values[i])) {
			ARENA_PUSH(arena, &words, arena_printf(arena, "--%s", with_values[i]));
			ARENA_PUSH(arena, &words, *value);
		}
	for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
		if (option_given(arguments, switches[i]))
			ARENA_PUSH(arena, &words, arena_printf(arena, "--%s", switches[i]));
	return words;
}

static int verify(struct arguments *arguments, const struct plan *plan)
{
	AUTO(verifier_finish)
	struct verifier v = { .plan = plan,
			      .settings = { .program = arguments->program,
					    .kept_options = list_kept_options(arguments),
					    .jobs = 1,
					    .messages = -1,
					    .timeout = DEMISTAKE_TIMEOUT,
					    .from_stdout = option_given(arguments, "stdout"),
					    .no_fuse = option_given(arguments, "no-fuse") } };
	struct error err;
	int r = option_number(arguments, "jobs", 1, MOST_JOBS, &v.settings.jobs, &err);

	r = r ?: option_number(arguments, "timeout", 1, MOST_TIMEOUT, &v.settings.timeout, &err);
	r = r ?: open_messages(&v.settings, &err);
	VEC_EACH(path, option_values(arguments, "expect"))
		r = r ?: expectations_read(&v.expectations, *path, &err);
	if (r < 0 || report_start(&v.report, arguments, &v.settings, plan->total, &err) < 0)
		return fail(&err);
	if (plan_each(plan, verify_suite, &v, &err) < 0) {
		report_abandon(&v.report);
		return fail(&err);
	}
	if (report_finish(&v.report, &err) < 0)
		return fail(&err);
	VEC_EACH(line, &v.expectations.lines)
		if (!line->was_met && !option_given(arguments, "filter"))
			notice("warning: %s:%u: no failure matches '%s'", line->where.file,
			       line->where.line, line->pattern);
	return v.report.total.failed ? EXIT_FINDING : 0;
}

/* @data is a JSON array, or NULL to print lines. */
static int list_suite(void *data, const struct suite *suite, struct error *err)
{
	(void)err;
	VEC_EACH(test, &suite->cases) {
		AUTO_BUF struct buf answer = { 0 };

		if (data) {
			json_object_array_add(data, case_json(suite, test));
			continue;
		}
		explain_answer(test, &answer);
		print("%s %s\t%s\n", suite->machine->name, test->event, answer.data);
	}
	return 0;
}

static int list_cases(const struct arguments *arguments, const struct plan *plan)
{
	AUTO_JSON struct json_object *all =
		option_given(arguments, "json") ? json_object_new_array() : NULL;
	struct error err;

	if (plan_each(plan, list_suite, all, &err) < 0)
		return fail(&err);
	if (all)
		print_json(all);
	return 0;
}

/* What is wrong with the command line, or NULL. */
static const char *find_misuse(const struct arguments *arguments)
{
	const bool generates = option_given(arguments, "generate");

	if (!arguments->operands.n && !option_given(arguments, "all") && !generates)
		return "name a profile, or give --all or --generate COUNT";
	if (option_given(arguments, "seed") && !generates)
		return "--seed needs --generate COUNT";
	if (option_given(arguments, "cases"))
		return arguments->program || option_given(arguments, "junit") ||
				       option_given(arguments, "save-failures")
			       ? "--cases only lists them: it takes no program, --junit or --save-failures"
			       : NULL;
	if (!arguments->program)
		return "the program to test is missing; put it after '--', or give --cases";
	if (!program_has_placeholder(arguments->program))
		return "no argument of the program has {}, {pmu} or {terms}, so it can't be given a case";
	return NULL;
}

static int run_verify(struct arguments *arguments)
{
	const char *misuse = find_misuse(arguments);
	struct plan_request request = { .layers = arguments->request,
					.names = arguments->operands,
					.all = option_given(arguments, "all"),
					.first_seed = 1,
					.filters = *option_values(arguments, "filter") };
	AUTO_PLAN struct plan plan = { 0 };
	struct error err;

	if (misuse)
		return fail_usage(arguments->command, "%s", misuse);
	if (option_number(arguments, "generate", 1, MOST_GENERATED, &request.generated, &err) < 0 ||
	    option_number(arguments, "seed", 0, UINT64_MAX, &request.first_seed, &err) < 0)
		return fail(&err);

	const int r = plan_make(&request, &plan, &err);

	VEC_EACH(warning, &plan.warnings)
		notice("warning: %s", *warning);
	if (r < 0)
		return fail(&err);
	if (option_given(arguments, "cases"))
		return list_cases(arguments, &plan);
	return verify(arguments, &plan);
}

static const struct command_option options[] = {
	{ "all", 0, NULL, "Test on every machine that 'pmufs list' shows" },
	{ "generate", 0, "COUNT", "Test on generated machines, and shrink a failure" },
	{ "seed", 0, "N", "The first of their seeds; default 1" },
	{ "filter", 0, "PATTERN", "Only cases with this in 'MACHINE EVENT'; repeats" },
	{ "stdout", 0, NULL, "Judge a line that CMD prints, in encode's form" },
	{ "jobs", 'j', "N", "Run N cases at a time; default 1" },
	{ "timeout", 0, "SECONDS", "The time limit of a case; default 10" },
	{ "expect", 0, "FILE", "Excuse the failures that match its lines; repeats" },
	{ "save-failures", 0, "FILE", "Write the failures, as a file for --expect" },
	{ "junit", 0, "FILE", "Also write the results as JUnit XML" },
	{ "no-fuse", 0, NULL, "Give CMD a copy of the tree instead of a mount" },
	{ "cases", 0, NULL, "Print the cases and their answers, and run nothing" },
	OPTION_JSON,
	{ 0 }
};

const struct command verify_command = {
	.name = "verify",
	.usage = "[PROFILE...] [OPTION]... -- CMD...",
	.summary = "Test CMD's event parser; {}, or {pmu} and {terms}, stand for each case",
	.example = "pmufs verify zen4 -- perf stat -e {} true",
	.options = options,
	.max_operands = -1,
	.takes_profile = true,
	.takes_program = true,
	.run = run_verify,
};
