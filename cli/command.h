/* The commands of pmufs. Each is defined in the file of its name, and listed in main.c. */
#pragma once

#include <stdbool.h>

struct arguments;

struct command_option {
	const char *name;
	char letter;          /* Or 0. */
	const char *argument; /* Its name in the help; NULL if it takes none. */
	const char *help;
};

#define OPTION_JSON                                  \
	{                                            \
		.name = "json", .help = "Print JSON" \
	}

struct command {
	const char *name;
	const char *usage; /* What follows the name. */
	const char *summary;
	const char *example;
	const struct command_option *options; /* Ends in one with no name. May be NULL. */
	int min_operands;
	int max_operands;   /* -1 for any number. */
	bool takes_profile; /* It has the options that change a profile, such as --set. */
	bool takes_program; /* "--" starts a program's command line, which may be absent. */
	bool passes_status; /* Its exit status is the program's, so its own failures are 125. */
	int (*run)(struct arguments *arguments); /* Gives the exit status. */
};

extern const struct command capture_command;
extern const struct command check_command;
extern const struct command decode_command;
extern const struct command diff_command;
extern const struct command doctor_command;
extern const struct command encode_command;
extern const struct command export_command;
extern const struct command generate_command;
extern const struct command list_command;
extern const struct command mount_command;
extern const struct command run_command;
extern const struct command show_command;
extern const struct command unmount_command;
extern const struct command verify_command;
