/* What every command is made of: its entry in the table, its options and its output. */
#pragma once

#include "base/json.h"
#include "emu/machine/machine.h"
#include "fs/tree.h"

enum {
	EXIT_FINDING = 1,
	EXIT_USAGE = 2,
	/* As env(1) has them. */
	EXIT_CANNOT_START = 125,
	EXIT_CANNOT_EXECUTE = 126,
	EXIT_NOT_FOUND = 127,
};

struct command_option {
	const char *name;
	char letter;          /* Or 0. */
	const char *argument; /* Its name in the help; NULL if it takes none. */
	const char *help;
};

/* A parsed command line. */
struct arguments {
	const struct command *command;
	struct strings operands;
	char *const
		*program; /* What follows "--", ending in NULL, if the command runs a program. */
	struct strings *given;          /* By option. */
	struct profile_request request; /* --with, --set and --events; no name yet. */
	struct arena arena;
};

struct command {
	const char *name;
	const char *usage; /* What follows the name. */
	const char *summary;
	const char *example;
	const struct command_option *options; /* Ends in one with no name. May be NULL. */
	int min_operands;
	int max_operands;   /* -1 for any number. */
	bool takes_profile; /* It has --with, --set and --events. */
	bool takes_program; /* "--" starts a program's command line, which may be absent. */
	bool passes_status; /* Its exit status is the program's, so its own failures are 125. */
	int (*run)(struct arguments *arguments); /* Gives the exit status. */
};

/* Adds a command to the table, from its own file: COMMAND(list){ .name = "list", ... }; */
#define COMMAND(id)                                                               \
	static const struct command id##_command;                                 \
	static const struct command *const id##_entry                             \
		__attribute__((used, section("pmufs_commands"))) = &id##_command; \
	static const struct command id##_command =

#define OPTION_JSON                           \
	{                                     \
		"json", 0, NULL, "Print JSON" \
	}

/* Fills the zeroed @ret. Gives -1 to go on, or else the exit status. */
int arguments_parse(const struct command *command, int argc, char **argv, struct arguments *ret);
void print_command_help(const struct command *command);

/* These take the name of one of the command's own options. */
bool option_given(const struct arguments *arguments, const char *name);
/* Its last value, or NULL. */
const char *option_value(const struct arguments *arguments, const char *name);
const struct strings *option_values(const struct arguments *arguments, const char *name);
/* Leaves *@ret alone if the option is absent. */
int option_number(const struct arguments *arguments, const char *name, uint64_t low, uint64_t high,
		  uint64_t *ret, struct error *err);

/* Where the bundled profiles are. */
const char *bundled_profiles(void);
/*
 * Loads a profile with the command line's layers, and prints its warnings. It also renders the
 * tree, since some faults show only then; @tree may be NULL.
 */
int load_profile(const struct arguments *arguments, const char *name, struct machine **machine,
		 struct tree **tree, struct error *err);

/* All output goes through these, which keep a stranger's text from steering the terminal. */
PRINTF_LIKE(1, 2) void print(const char *format, ...);
void print_json(struct json_object *object);
/* A line on standard error, after "pmufs: ". */
PRINTF_LIKE(1, 2) void notice(const char *format, ...);
/* These print the message and give EXIT_USAGE. */
int fail(const struct error *err);
PRINTF_LIKE(2, 3) int fail_usage(const struct command *command, const char *format, ...);
