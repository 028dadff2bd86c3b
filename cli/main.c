#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/print.h"

/* In the order of the help. */
static const struct command *const commands[] = {
	&capture_command, &check_command,  &decode_command,   &diff_command,   &doctor_command,
	&encode_command,  &export_command, &generate_command, &list_command,   &mount_command,
	&run_command,     &show_command,   &unmount_command,  &verify_command,
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (streq(commands[i]->name, name))
			return commands[i];
	return NULL;
}

static void print_help(void)
{
	print("usage: pmufs COMMAND [OPTION]... [ARGUMENT]...\n\n"
	      "Gives perf tools any machine, from an INI profile.\n\nCommands:\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		print("  %-9s %s\n", commands[i]->name, commands[i]->summary);
	print("\nExamples:\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		print("  %s\n", commands[i]->example);
	print("\n'pmufs COMMAND --help' shows a command's options, and 'pmufs --version' the version.\n");
}

static int refuse_command(const char *name)
{
	struct suggestion suggestion = { .word = name };
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		suggestion_offer(&suggestion, commands[i]->name);
	error_write(&err, (struct where){ 0 }, "unknown command '%.80s'", name);
	if (!error_suggest(&err, &suggestion))
		error_append(&err, "; 'pmufs --help' lists them");
	return fail(&err);
}

/* The exit status for a failure of pmufs's own, which depends on the command. */
static int failure_status = EXIT_USAGE;

/* notice() would need memory. */
static void exit_out_of_memory(void)
{
	fputs("pmufs: out of memory; raise the limit (ulimit -v), or use a smaller machine\n",
	      stderr);
	_exit(failure_status);
}

/*
 * A file that we open would take the number of a closed standard stream, and get its output. What
 * takes the number instead fails each read and write, and is closed for a program that we start.
 */
static void reserve_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_PATH | O_CLOEXEC);
}

static int run_with_arguments(const struct command *command, int argc, char **argv)
{
	struct arguments arguments = { .request.bundled = bundled_profiles() };
	int status = 0;

	if (command->passes_status)
		failure_status = EXIT_CANNOT_START;
	if (!arguments_parse(command, argc, argv, &arguments))
		status = failure_status;
	else if (option_given(&arguments, "help"))
		print_command_help(command);
	else
		status = command->run(&arguments);
	arena_free(&arguments.arena);
	return status;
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

	if (!command)
		return refuse_command(argv[1]);
	return run_with_arguments(command, argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	reserve_closed_streams();
	set_out_of_memory_handler(exit_out_of_memory);

	const int status = dispatch(argc, argv);

	if (fflush(stdout) == 0 && !ferror(stdout))
		return status;
	notice("can't write to standard output: %s", strerror(errno));
	return EXIT_USAGE;
}
