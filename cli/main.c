#include <stdio.h>

#include "base/text.h"
#include "cli/command.h"

/* The linker gathers what COMMAND() declares between these two. */
extern const struct command *const commands_start[] __asm__("__start_pmufs_commands");
extern const struct command *const commands_stop[] __asm__("__stop_pmufs_commands");

static const struct command *find_command(const char *name)
{
	for (const struct command *const *command = commands_start; command < commands_stop;
	     command++)
		if (streq((*command)->name, name))
			return *command;
	return NULL;
}

static void print_help(void)
{
	AUTO_VEC struct strings names = { 0 };

	for (const struct command *const *command = commands_start; command < commands_stop;
	     command++)
		VEC_PUSH(&names, (*command)->name);
	VEC_SORT(&names, text_compare_naturally);
	print("usage: pmufs COMMAND [OPTION]... [ARGUMENT]...\n\n"
	      "Gives perf tools any machine, from an INI profile.\n\nCommands:\n");
	VEC_EACH(name, &names)
		print("  %-9s %s\n", *name, find_command(*name)->summary);
	print("\nExamples:\n");
	VEC_EACH(name, &names)
		print("  %s\n", find_command(*name)->example);
	print("\n'pmufs COMMAND --help' shows a command's options, and 'pmufs --version' the version.\n");
}

static int refuse_command(const char *name)
{
	struct suggestion suggestion = { .word = name };
	struct error err;

	for (const struct command *const *command = commands_start; command < commands_stop;
	     command++)
		suggestion_offer(&suggestion, (*command)->name);
	error_write(&err, (struct where){ 0 }, "unknown command '%.80s'", name);
	if (!error_suggest(&err, &suggestion))
		error_append(&err, "; 'pmufs --help' lists them");
	return fail(&err);
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2) {
		notice("a command is missing; 'pmufs --help' lists them");
		return EXIT_USAGE;
	}
	if (streq(argv[1], "--version")) {
		print("%s\n", PACKAGE_STRING);
		return 0;
	}
	if (streq(argv[1], "--help") || streq(argv[1], "-h") || streq(argv[1], "help")) {
		if (argc > 2 && find_command(argv[2]))
			print_command_help(find_command(argv[2]));
		else
			print_help();
		return 0;
	}

	const struct command *command = find_command(argv[1]);
	struct arguments arguments = { 0 };

	if (!command)
		return refuse_command(argv[1]);

	int status = arguments_parse(command, argc - 1, argv + 1, &arguments);

	if (status < 0)
		status = command->run(&arguments);
	else if (status == EXIT_USAGE && command->passes_status)
		status = EXIT_CANNOT_START;
	arena_free(&arguments.arena);
	return status;
}

int main(int argc, char **argv)
{
	const int status = dispatch(argc, argv);

	if (fflush(stdout) == 0 && !ferror(stdout))
		return status;
	notice("can't write to standard output: %s", strerror(errno));
	return EXIT_USAGE;
}
