#include <assert.h>
#include <getopt.h>
#include <inttypes.h>

#include "base/text.h"
#include "cli/command.h"

enum {
	FIRST_LONG_CODE = 256
};

static const struct command_option profile_options[] = {
	{ "with", 0, "PROFILE", "Lay another profile over it; repeats" },
	{ "set", 0, "SECTION:KEY=VALUE", "Set one key; repeats" },
	{ "events", 0, "[PMU=]FILE", "Read a vendor's event list; repeats" },
};

struct options {
	struct command_option *at;
	size_t n;
	size_t room;
};

/* The command's own come first, and --help is the last. */
static struct options all_options(const struct command *command)
{
	struct options all = { 0 };

	for (const struct command_option *option = command->options; option && option->name;
	     option++)
		VEC_PUSH(&all, *option);
	for (size_t i = 0; command->takes_profile && i < ARRAY_SIZE(profile_options); i++)
		VEC_PUSH(&all, profile_options[i]);
	VEC_PUSH(&all, (struct command_option){ "help", 'h', NULL, "Show this help" });
	return all;
}

void print_command_help(const struct command *command)
{
	AUTO_VEC struct options all = all_options(command);

	print("usage: pmufs %s %s\n\n%s.\n\nOptions:\n", command->name, command->usage,
	      command->summary);
	VEC_EACH(option, &all) {
		AUTO_FREE char *name = xasprintf("--%s %s", option->name, option->argument ?: "");

		print(option->letter ? "  -%c, " : "      ", option->letter);
		print("%-25s %s\n", name, option->help);
	}
	print("\nExample:\n  %s\n", command->example);
}

static int refuse_option(const struct command *command, const struct options *all, int code,
			 const char *word)
{
	AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
	struct suggestion suggestion = { .word = name + strspn(name, "-") };

	if (code == ':')
		return fail_usage(command, "%s needs a value", word);
	if (optopt > 0 && optopt < FIRST_LONG_CODE)
		return fail_usage(command, "unknown option '-%c'%s", optopt,
				  command->takes_program ? "; put '--' before the program to run"
							 : "");
	if (optopt)
		return fail_usage(command, "%s takes no value", name);
	VEC_EACH(option, all)
		suggestion_offer(&suggestion, option->name);
	if (suggestion.best)
		return fail_usage(command, "unknown option '%s'; did you mean '--%s'?", name,
				  suggestion.best);
	return fail_usage(command, "unknown option '%s'%s", name,
			  command->takes_program ? "; put '--' before the program to run" : "");
}

static int read_options(const struct options *all, int argc, char **argv, struct arguments *ret)
{
	struct option *longs = arena_alloc(&ret->arena, all->n + 1, sizeof(*longs));
	AUTO_BUF struct buf letters = { 0 };

	/* The dash hands operands over in their order, whatever POSIXLY_CORRECT says. */
	buf_puts(&letters, "-:");
	for (size_t i = 0; i < all->n; i++) {
		longs[i] = (struct option){ all->at[i].name, all->at[i].argument != NULL, NULL,
					    FIRST_LONG_CODE + (int)i };
		if (all->at[i].letter)
			buf_printf(&letters, "%c%s", all->at[i].letter,
				   all->at[i].argument ? ":" : "");
	}
	for (int code; (code = getopt_long(argc, argv, letters.data, longs, NULL)) != -1;) {
		struct strings *list = &ret->operands;

		if (code == '?' || code == ':')
			return refuse_option(ret->command, all, code, argv[optind - 1]);
		for (size_t i = 0; i < all->n; i++)
			if (code == longs[i].val || code == all->at[i].letter)
				list = &ret->given[i];
		ARENA_PUSH(&ret->arena, list, optarg ?: "");
	}
	return -1;
}

int arguments_parse(const struct command *command, int argc, char **argv, struct arguments *ret)
{
	AUTO_VEC struct options all = all_options(command);

	ret->command = command;
	ret->given = arena_alloc(&ret->arena, all.n, sizeof(*ret->given));

	const int status = read_options(&all, argc, argv, ret);

	if (status >= 0)
		return status;
	if (ret->given[all.n - 1].n) {
		print_command_help(command);
		return 0;
	}
	if (command->takes_program && optind < argc)
		ret->program = argv + optind;
	for (int i = optind; !command->takes_program && i < argc; i++)
		ARENA_PUSH(&ret->arena, &ret->operands, argv[i]);
	if (command->takes_profile) {
		const struct strings *layers = &ret->given[all.n - 1 - ARRAY_SIZE(profile_options)];

		ret->request = (struct profile_request){ .with = layers[0],
							 .set = layers[1],
							 .events = layers[2] };
	}
	ret->request.bundled = bundled_profiles();
	if (ret->operands.n < (size_t)command->min_operands)
		return fail_usage(command, "too few arguments");
	if (command->max_operands >= 0 && ret->operands.n > (size_t)command->max_operands)
		return fail_usage(command, "unexpected argument '%s'%s",
				  ret->operands.at[command->max_operands],
				  command->takes_program ? "; put '--' before the program to run"
							 : "");
	return -1;
}

const struct strings *option_values(const struct arguments *arguments, const char *name)
{
	const struct command_option *options = arguments->command->options;
	size_t i = 0;

	while (options[i].name && !streq(options[i].name, name))
		i++;
	assert(options[i].name);
	return &arguments->given[i];
}

const char *option_value(const struct arguments *arguments, const char *name)
{
	const struct strings *values = option_values(arguments, name);

	return values->n ? values->at[values->n - 1] : NULL;
}

bool option_given(const struct arguments *arguments, const char *name)
{
	return option_value(arguments, name);
}

int option_number(const struct arguments *arguments, const char *name, uint64_t low, uint64_t high,
		  uint64_t *ret, struct error *err)
{
	const char *value = option_value(arguments, name);

	if (value && (!parse_u64(value, ret) || *ret < low || *ret > high))
		return error_set(err, -EINVAL,
				 "--%s takes a whole number from %" PRIu64 " to %" PRIu64
				 ", not '%.40s'",
				 name, low, high, value);
	return 0;
}
