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
#include "verify/explain.h"
#include "verify/result_json.h"

enum {
	DEFAULT_TIMEOUT = 10,
	MOST_TIMEOUT = 86400,
	MOST_JOBS = 256,
	MOST_GENERATED = 1000000,
};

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

/* The options that change what a case does, for the command that repeats one. */
static struct strings list_kept_options(struct arguments *arguments)
{
	static const char *const with_values[] = { "with", "set", "events", "kernel", "timeout" };
	static const char *const switches[] = { "stdout", "no-fuse", "no-namespaces" };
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

static int read_settings(struct arguments *arguments, struct verify_settings *ret,
			 struct error *err)
{
	*ret = (struct verify_settings){ .program = arguments->program,
					 .jobs = 1,
					 .timeout = DEFAULT_TIMEOUT,
					 .from_stdout = option_given(arguments, "stdout"),
					 .no_fuse = option_given(arguments, "no-fuse"),
					 .no_namespaces = option_given(arguments, "no-namespaces"),
					 .kept_options = list_kept_options(arguments) };

	const int r = option_number(arguments, "jobs", 1, MOST_JOBS, &ret->jobs, err);

	if (r < 0)
		return r;
	return option_number(arguments, "timeout", 1, MOST_TIMEOUT, &ret->timeout, err);
}

static bool is_about_left_out_machine(const struct expectation *line, const struct plan *plan)
{
	VEC_EACH(machine, &plan->left_out)
		if (expectation_names_machine(line, *machine))
			return true;
	return false;
}

static void review_expectations(const struct verifier *verifier, const struct plan *plan)
{
	const bool ran_usual_cases = plan->request.filters.n == 0 &&
				     (plan->request.kinds & DEFAULT_KINDS) == DEFAULT_KINDS;

	VEC_EACH(line, &verifier->expectations->lines)
		if (ran_usual_cases && !line->was_met && !is_about_left_out_machine(line, plan))
			notice("warning: %s:%u: no failure matches '%s'", line->where.file,
			       line->where.line, line->pattern);
	if (verifier->excused_by_cause)
		notice("%zu failures on machines that --expect does not name are excused, since expected ones have the same cause; --save-failures lists them all",
		       verifier->excused_by_cause);
}

static int verify(struct arguments *arguments, const struct plan *plan)
{
	AUTO(expectations_free) struct expectations expectations = { 0 };
	AUTO_REPORT struct verify_report *report = NULL;
	struct verify_settings settings;
	struct error err;

	if (read_settings(arguments, &settings, &err) < 0)
		return fail(&err);
	VEC_EACH(path, option_values(arguments, "expect"))
		if (expectations_read(&expectations, *path, &err) < 0)
			return fail(&err);

	AUTO_FD int messages = memfd_create("messages", MFD_CLOEXEC);

	if (messages < 0 || fcntl(messages, F_SETFL, O_APPEND) < 0) {
		notice("can't make a file in memory: %s", strerror(errno));
		return EXIT_USAGE;
	}
	settings.messages = messages;
	if (report_start(arguments, &settings, plan->total, &report, &err) < 0)
		return fail(&err);

	AUTO_VERIFIER struct verifier verifier = { .settings = &settings,
						   .expectations = &expectations,
						   .observer = report_observer(report) };

	if (verifier_run(&verifier, plan, &err) < 0) {
		report_abandon(report);
		relay_messages(messages);
		return fail(&err);
	}

	const int status = report_finish(report, &verifier.findings);

	review_expectations(&verifier, plan);
	relay_messages(messages);
	return status;
}

static int print_cases(void *data, const struct suite *suite, struct error *err)
{
	(void)data;
	(void)err;
	VEC_EACH(test, &suite->cases) {
		AUTO_BUF struct buf answer = { 0 };

		explain_answer(suite->machine, test, &answer);
		print("%s %s\t%s\n", suite->machine->name, test->event, answer.data);
	}
	return 0;
}

static int add_cases_to_json(void *data, const struct suite *suite, struct error *err)
{
	struct json_object *array = data;

	(void)err;
	VEC_EACH(test, &suite->cases)
		json_object_array_add(array, case_json(suite, test));
	return 0;
}

static int list_cases(const struct arguments *arguments, const struct plan *plan)
{
	const bool as_json = option_given(arguments, "json");
	AUTO_JSON struct json_object *array = json_object_new_array();
	struct error err;

	if (plan_each(plan, as_json ? add_cases_to_json : print_cases, array, &err) < 0)
		return fail(&err);
	if (as_json)
		print_json(array);
	return 0;
}

/* What is wrong with the command line, or NULL. */
static const char *find_misuse(const struct arguments *arguments)
{
	const bool generates = option_given(arguments, "generate");
	char *const *program = arguments->program;

	if (!arguments->operands.n && !option_given(arguments, "all") && !generates)
		return "name a profile, or give --all or --generate COUNT";
	if (option_given(arguments, "seed") && !generates)
		return "--seed needs --generate COUNT";
	if (option_given(arguments, "cases")) {
		if (program || option_given(arguments, "junit") ||
		    option_given(arguments, "save-failures"))
			return "--cases only lists them: it takes no program, --junit or --save-failures";
		return NULL;
	}
	if (!program)
		return "the program to test is missing; put it after '--', or give --cases";
	if (!program_has(program, "{}") && !program_has(program, "{pmu}") &&
	    !program_has(program, "{terms}"))
		return "no argument of the program has {}, {pmu} or {terms}, so it can't be given a case";
	return NULL;
}

static int read_plan_request(const struct arguments *arguments, struct plan_request *ret,
			     struct error *err)
{
	char *const *program = arguments->program;

	*ret = (struct plan_request){ .layers = arguments->request,
				      .names = arguments->operands,
				      .all = option_given(arguments, "all"),
				      .first_seed = 1,
				      .filters = *option_values(arguments, "filter") };

	int r = option_number(arguments, "generate", 1, MOST_GENERATED, &ret->generated, err);

	if (r < 0)
		return r;
	r = option_number(arguments, "seed", 0, UINT64_MAX, &ret->first_seed, err);
	if (r < 0)
		return r;
	r = case_kinds_choose(option_values(arguments, "kind"),
			      option_values(arguments, "skip-kind"), &ret->kinds, err);
	if (r < 0)
		return r;
	if ((ret->kinds & BIT(CASE_MODIFIER)) && program && !program_has(program, "{}") &&
	    !program_has(program, "{modifiers}")) {
		notice("warning: no cases with modifiers, since no argument of the program has {} or {modifiers}");
		ret->kinds &= ~BIT(CASE_MODIFIER);
	}
	return 0;
}

static int run_verify(struct arguments *arguments)
{
	const char *misuse = find_misuse(arguments);
	AUTO_PLAN struct plan plan = { 0 };
	struct plan_request request;
	struct error err;

	if (misuse)
		return fail_usage(arguments->command, "%s", misuse);
	if (read_plan_request(arguments, &request, &err) < 0)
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
	{ .name = "all", .help = "Test on every machine that 'pmufs list' shows" },
	{ .name = "generate", .argument = "COUNT", .help = "Test on generated machines" },
	{ .name = "seed", .argument = "N", .help = "The first of their seeds; default 1" },
	{ .name = "filter",
	  .argument = "PATTERN",
	  .help = "Only cases with this in 'MACHINE EVENT'; repeats" },
	{ .name = "kind",
	  .argument = "LIST",
	  .help = "Only these kinds of case, or 'all'; see pmufs(1)" },
	{ .name = "skip-kind", .argument = "LIST", .help = "Leave out these kinds of case" },
	{ .name = "brief", .help = "Show only the findings: failures by their cause" },
	{ .name = "stdout", .help = "Check the lines that CMD prints, in encode's form" },
	{ .name = "jobs",
	  .letter = 'j',
	  .argument = "N",
	  .help = "Run N cases at a time; default 1" },
	{ .name = "timeout",
	  .argument = "SECONDS",
	  .help = "The time limit of a case; default 10" },
	{ .name = "expect",
	  .argument = "FILE",
	  .help = "Excuse the failures that match its lines; repeats" },
	{ .name = "save-failures",
	  .argument = "FILE",
	  .help = "Write the failures, as a file for --expect" },
	{ .name = "junit", .argument = "FILE", .help = "Also write the results as JUnit XML" },
	{ .name = "no-fuse", .help = "Give CMD a copy of the tree instead of a mount" },
	{ .name = "no-namespaces", .help = "Trace CMD, as in a default container" },
	{ .name = "cases", .help = "Print the cases and their answers, and run nothing" },
	OPTION_JSON,
	{ 0 }
};

const struct command verify_command = {
	.name = "verify",
	.usage = "[PROFILE...] [OPTION]... -- CMD...",
	.summary = "Test the event parser of CMD, in which {} stands for each event",
	.example = "pmufs verify zen4 -- perf stat -e {} true",
	.options = options,
	.max_operands = -1,
	.takes_profile = true,
	.takes_program = true,
	.run = run_verify,
};
