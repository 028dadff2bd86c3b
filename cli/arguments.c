#include "cli/arguments.h"

#include <getopt.h>
#include <inttypes.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"

enum {
	OPERAND_CODE = 1,     /* What getopt_long() gives for an operand. */
	FIRST_LONG_CODE = 256 /* The long options' codes lie above every letter. */
};

static const struct command_option profile_options[] = {
	{ .name = "with", .argument = "PROFILE", .help = "Lay another profile over it; repeats" },
	{ .name = "set", .argument = "SECTION:KEY=VALUE", .help = "Set one key; repeats" },
	{ .name = "events",
	  .argument = "[PMU=]FILE",
	  .help = "Read a vendor's event list; repeats" },
	{ .name = "kernel",
	  .argument = "VERSION",
	  .help = "Follow this version of Linux: 6.1, 6.12 or 7.3" },
	{ 0 }
};

static const struct command_option common_options[] = {
	{ .name = "help", .letter = 'h', .help = "Show this help" }, { 0 }
};

struct given_option {
	const struct command_option *option;
	int long_code;
	struct strings values; /* An option that takes no value has "" for each use. */
};

/* Every option that a command has, whether it was given or not. */
struct given_options {
	struct given_option *at;
	size_t n;
	size_t room;
};

static void add_options(struct given_options *all, const struct command_option *options,
			struct arena *arena)
{
	for (const struct command_option *option = options; option && option->name; option++) {
		const struct given_option given = { .option = option,
						    .long_code = FIRST_LONG_CODE + (int)all->n };

		ARENA_PUSH(arena, all, given);
	}
}

static struct given_options *list_options(const struct command *command, struct arena *arena)
{
	struct given_options *all = arena_alloc(arena, 1, sizeof(*all));

	add_options(all, command->options, arena);
	if (command->takes_profile)
		add_options(all, profile_options, arena);
	add_options(all, common_options, arena);
	return all;
}

static void print_option_help(const struct command_option *option)
{
	AUTO_BUF struct buf name = { 0 };

	buf_printf(&name, "--%s", option->name);
	if (option->argument)
		buf_printf(&name, " %s", option->argument);
	if (option->letter)
		print("  -%c, ", option->letter);
	else
		print("      ");
	print("%-25s %s\n", name.data, option->help);
}

void print_command_help(const struct command *command)
{
	struct arena arena = { 0 };
	const struct given_options *all = list_options(command, &arena);

	print("usage: pmufs %s %s\n\n%s.\n\nOptions:\n", command->name, command->usage,
	      command->summary);
	VEC_EACH(given, all)
		print_option_help(given->option);
	print("\nExample:\n  %s\n", command->example);
	arena_free(&arena);
}

/* A word that the command doesn't know may have been meant for the program that it runs. */
static const char *program_hint(const struct command *command)
{
	return command->takes_program ? "; put '--' before the program to run" : "";
}

static void refuse_option(const struct arguments *arguments, const char *word)
{
	const struct command *command = arguments->command;
	AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
	struct suggestion suggestion = { .word = name + strspn(name, "-") };

	VEC_EACH(given, arguments->options)
		suggestion_offer(&suggestion, given->option->name);
	if (optopt >= FIRST_LONG_CODE)
		fail_usage(command, "%s takes no value", name);
	else if (optopt)
		fail_usage(command, "unknown option '-%c'%s", optopt, program_hint(command));
	else if (suggestion.best)
		fail_usage(command, "unknown option '%s'; did you mean '--%s'?", name,
			   suggestion.best);
	else
		fail_usage(command, "unknown option '%s'%s", name, program_hint(command));
}

static struct option *describe_for_getopt(struct arguments *arguments, struct buf *letters)
{
	struct option *longs =
		arena_alloc(&arguments->arena, arguments->options->n + 1, sizeof(*longs));
	struct option *next = longs;

	/* The dash hands operands over in their order, whatever POSIXLY_CORRECT says. */
	buf_puts(letters, "-:");
	VEC_EACH(given, arguments->options) {
		const struct command_option *option = given->option;

		*next++ = (struct option){
			.name = option->name,
			.has_arg = option->argument ? required_argument : no_argument,
			.val = given->long_code,
		};
		if (option->letter)
			buf_printf(letters, "%c%s", option->letter, option->argument ? ":" : "");
	}
	return longs;
}

static bool read_options(struct arguments *arguments, int argc, char **argv)
{
	AUTO_BUF struct buf letters = { 0 };
	const struct option *longs = describe_for_getopt(arguments, &letters);
	int code;

	while ((code = getopt_long(argc, argv, letters.data, longs, NULL)) != -1) {
		if (code == ':') {
			fail_usage(arguments->command, "%s needs a value", argv[optind - 1]);
			return false;
		}
		if (code == '?') {
			refuse_option(arguments, argv[optind - 1]);
			return false;
		}
		if (code == OPERAND_CODE)
			ARENA_PUSH(&arguments->arena, &arguments->operands, optarg);
		VEC_EACH(given, arguments->options)
			if (code == given->long_code || code == given->option->letter)
				ARENA_PUSH(&arguments->arena, &given->values, optarg ? optarg : "");
	}
	return true;
}

static bool check_operands(const struct arguments *arguments)
{
	const struct command *command = arguments->command;
	const struct strings *operands = &arguments->operands;

	if (operands->n < (size_t)command->min_operands) {
		fail_usage(command, "too few arguments");
		return false;
	}
	if (command->max_operands >= 0 && operands->n > (size_t)command->max_operands) {
		fail_usage(command, "unexpected argument '%s'%s",
			   operands->at[command->max_operands], program_hint(command));
		return false;
	}
	return true;
}

bool arguments_parse(const struct command *command, int argc, char **argv, struct arguments *ret)
{
	ret->command = command;
	ret->options = list_options(command, &ret->arena);
	if (!read_options(ret, argc, argv))
		return false;
	if (option_given(ret, "help"))
		return true;

	/* What is left follows "--". */
	if (!command->takes_program) {
		for (int i = optind; i < argc; i++)
			ARENA_PUSH(&ret->arena, &ret->operands, argv[i]);
	} else if (optind < argc) {
		ret->program = argv + optind;
	}

	if (command->takes_profile) {
		ret->request.with = *option_values(ret, "with");
		ret->request.set = *option_values(ret, "set");
		ret->request.events = *option_values(ret, "events");
		ret->request.kernel = option_value(ret, "kernel");
	}
	return check_operands(ret);
}

const struct strings *option_values(const struct arguments *arguments, const char *name)
{
	VEC_EACH(given, arguments->options)
		if (streq(given->option->name, name))
			return &given->values;
	/* A misspelt name in our own code must not pass for an option that wasn't given. */
	abort();
}

const char *option_value(const struct arguments *arguments, const char *name)
{
	const struct strings *values = option_values(arguments, name);

	return values->n ? values->at[values->n - 1] : NULL;
}

bool option_given(const struct arguments *arguments, const char *name)
{
	return option_values(arguments, name)->n > 0;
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
