#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/print.h"
#include "verify/child.h"
#include "verify/pattern.h"
#include "verify/pool.h"
#include "cli/verify_report.h"

enum {
	DEFAULT_TIMEOUT = 10,
	MOST_TIMEOUT = 86400,
	MOST_JOBS = 256,
};

struct verifier {
	struct settings settings;
	struct expectations expectations;
	struct report report;
	const struct suite *suite;
	bool was_shrunk[FAULTS]; /* One parser's bug fails many cases, and shrinking is slow. */
};

static int open_messages(struct settings *settings, struct error *err)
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
			notice("%s", startswith(line, "pmufs: ") ?: line);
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
	const enum fault fault = outcome->finding.fault;
	AUTO_SHRUNK struct shrunk shrunk = { 0 };
	AUTO_FREE char *name = case_name(v->suite, test);
	AUTO_FREE char *failure = xasprintf("%s %s", name, fault_texts[fault].name);
	const bool is_expected = fault && expectations_meet(&v->expectations, failure);
	int r = 0;

	/* Each step of shrinking a timeout would take the whole time limit. */
	if (fault && fault != FAULT_TIMEOUT && !is_expected && v->suite->profile.size &&
	    !v->was_shrunk[fault]) {
		v->was_shrunk[fault] = true;
		r = shrink(&v->settings, v->suite, test, fault, &shrunk, err);
	}
	report_case(&v->report, &(struct result){ v->suite, test, outcome, &shrunk, is_expected });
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

static int verify(const struct plan *plan)
{
	const struct arguments *arguments = plan->arguments;
	AUTO(verifier_finish)
	struct verifier v = { .settings = { .arguments = arguments,
					    .jobs = 1,
					    .messages = -1,
					    .timeout = DEFAULT_TIMEOUT,
					    .from_stdout = option_given(arguments, "stdout"),
					    .no_fuse = option_given(arguments, "no-fuse") } };
	struct error err;
	int r = option_number(arguments, "jobs", 1, MOST_JOBS, &v.settings.jobs, &err);

	r = r ?: option_number(arguments, "timeout", 1, MOST_TIMEOUT, &v.settings.timeout, &err);
	r = r ?: open_messages(&v.settings, &err);
	VEC_EACH(path, option_values(arguments, "expect"))
		r = r ?: expectations_read(&v.expectations, *path, &err);
	if (r < 0 || report_start(&v.report, &v.settings, plan->total, &err) < 0)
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

static int list_cases(const struct plan *plan)
{
	AUTO_JSON struct json_object *all =
		option_given(plan->arguments, "json") ? json_object_new_array() : NULL;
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
	AUTO_PLAN struct plan plan = { 0 };
	struct error err;

	if (misuse)
		return fail_usage(arguments->command, "%s", misuse);
	if (plan_make(arguments, &plan, &err) < 0)
		return fail(&err);
	return option_given(arguments, "cases") ? list_cases(&plan) : verify(&plan);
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
