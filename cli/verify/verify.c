#include "cli/verify/explain.h"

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
	if (!option_given(arguments, "cases"))
		return "--cases is missing";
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
	return list_cases(&plan);
}

static const struct command_option options[] = {
	{ "all", 0, NULL, "Test on every machine that 'pmufs list' shows" },
	{ "generate", 0, "COUNT", "Test on generated machines, and shrink a failure" },
	{ "seed", 0, "N", "The first of their seeds; default 1" },
	{ "filter", 0, "PATTERN", "Only cases with this in 'MACHINE EVENT'; repeats" },
	{ "cases", 0, NULL, "Print the cases and their answers, and run nothing" },
	OPTION_JSON,
	{ 0 }
};

COMMAND(verify){
	.name = "verify",
	.usage = "[PROFILE...] --cases",
	.summary = "List the cases that test an event parser",
	.example = "pmufs verify zen4 --cases --json",
	.options = options,
	.max_operands = -1,
	.takes_profile = true,
	.run = run_verify,
};
