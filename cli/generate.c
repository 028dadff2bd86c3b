#include "verify/generate.h"

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/print.h"

static int run_generate(struct arguments *arguments)
{
	AUTO_BUF struct buf profile = { 0 };
	uint64_t seed = 0;
	struct error err;

	if (!option_given(arguments, "seed"))
		return fail_usage(arguments->command, "--seed is missing; any number will do");
	if (option_number(arguments, "seed", 0, UINT64_MAX, &seed, &err) < 0)
		return fail(&err);
	generate_profile(seed, &profile);
	print("%s", profile.data);
	return 0;
}

const struct command generate_command = {
	.name = "generate",
	.usage = "--seed N",
	.summary = "Print the profile of a random, legal, awkward machine",
	.example = "pmufs generate --seed 7 > odd.ini",
	.options =
		(const struct command_option[]){
			{ "seed", 0, "N", "The same number gives the same machine" }, { 0 } },
	.run = run_generate,
};
