/* A command's options and operands, as the user gave them. */
#pragma once

#include "base/error.h"
#include "emu/profile/profile.h"

struct command;
struct given_options;

struct arguments {
	const struct command *command;
	struct strings operands;
	/* What follows "--", ending in NULL, if the command runs a program. */
	char *const *program;
	/* The options that change a profile, such as --set. It names no profile yet. */
	struct profile_request request;
	struct given_options *options;
	struct arena arena;
};

/* Fills @ret, which is zero but for request.bundled. Prints what is wrong, if anything, and then
 * gives false. */
bool arguments_parse(const struct command *command, int argc, char **argv, struct arguments *ret);
void print_command_help(const struct command *command);

/* These take the long name of an option that the command has. */
bool option_given(const struct arguments *arguments, const char *name);
/* Its last value, or NULL. */
const char *option_value(const struct arguments *arguments, const char *name);
const struct strings *option_values(const struct arguments *arguments, const char *name);
/* Leaves *@ret alone if the option is absent. */
int option_number(const struct arguments *arguments, const char *name, uint64_t low, uint64_t high,
		  uint64_t *ret, struct error *err);
