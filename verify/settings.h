/* How verify runs the program under test. */
#pragma once

#include "base/mem.h"

struct verify_settings {
	char *const *program; /* With placeholders in its arguments. It ends in NULL. */
	uint64_t jobs;
	uint64_t timeout; /* In seconds. */
	bool from_stdout; /* The program prints its attrs, and opens none. */
	bool no_fuse;
	bool no_namespaces;
	/* The words of the command line that a command which repeats one case must keep. */
	struct strings kept_options;
	int messages; /* A file that takes the workers' warnings, one on each line. */
};
