#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/print.h"

/* In the order of the help. A heading starts a group of commands. */
static const struct {
	const struct command *command;
	const char *heading;
} commands[] = {
	{ .command = &run_command, .heading = "Test a tool" },
	{ .command = &verify_command },

	{ .command = &list_command, .heading = "Find or make a machine" },
	{ .command = &show_command },
	{ .command = &capture_command },
	{ .command = &generate_command },
	{ .command = &check_command },
	{ .command = &diff_command },

	{ .command = &export_command, .heading = "Get only a machine's files" },
	{ .command = &mount_command },
	{ .command = &unmount_command },

	{ .command = &encode_command, .heading = "Translate events" },
	{ .command = &decode_command },

	{ .command = &doctor_command, .heading = "Check this host" },
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (streq(commands[i].command->name, name))
			return commands[i].command;
	return NULL;
}

static void print_help(void)
{
	print("usage: pmufs COMMAND [OPTION]... [ARGUMENT]...\n\n"
	      "Gives perf tools any machine, from an INI profile. For example:\n\n"
	      "    %s\n",
	      run_command.example);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i].heading)
			print("\n%s:\n", commands[i].heading);
		print("  %-9s %s\n", commands[i].command->name, commands[i].command->summary);
	}
	print("\n'pmufs COMMAND --help' shows a command's options and an example.\n"
	      "'pmufs --version' shows the version, and 'man pmufs' the reference.\n");
}

static int refuse_command(const char *name)
{
	struct suggestion suggestion = { .word = name };
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		suggestion_offer(&suggestion, commands[i].command->name);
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
