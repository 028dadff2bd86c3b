/* What a command gives back: its output, its messages and its exit status. */
#pragma once

#include "base/error.h"
#include "base/json.h"

struct command;

enum {
	EXIT_FINDING = 1,
	EXIT_USAGE = 2,
	/* As env(1) has them. */
	EXIT_CANNOT_START = 125,
	EXIT_CANNOT_EXECUTE = 126,
	EXIT_NOT_FOUND = 127,
};

/* All output goes through these, which keep a stranger's text from steering the terminal. */
PRINTF_LIKE(1, 2) void print(const char *format, ...);
void print_json(struct json_object *object);
/* A line on standard error, after "pmufs: ". */
PRINTF_LIKE(1, 2) void notice(const char *format, ...);
/* These print the message and give EXIT_USAGE. */
int fail(const struct error *err);
PRINTF_LIKE(2, 3) int fail_usage(const struct command *command, const char *format, ...);
