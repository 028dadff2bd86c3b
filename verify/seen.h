/* What one run of the program opened, or printed in place of opening it. */
#pragma once

#include "verify/cases.h"

/* The part of an attr that says which event it is. */
struct seen_attr {
	uint64_t type;
	struct config config;
	bool is_probe; /* The program opens it whatever the case is. */
};

/* One call of perf_event_open. */
struct seen_open {
	uint32_t attr; /* An index into the attrs. */
	int cpu;       /* -1 unless it counts all that runs on one CPU. */
	int result;    /* A descriptor, or a negative errno. */
	struct modifier_bits modifier_bits;
};

enum {
	MOST_SEEN_ATTRS = 1024,
	MOST_SEEN_OPENS = 2 * MAX_CPUS,
};

/* It holds no pointers, since two processes share it. */
struct seen {
	size_t attr_count;
	size_t open_count;
	bool has_hidden_attr; /* pmufs was not allowed to read the attr of some call. */
	bool saw_host_files;  /* pmufs could not lead some process's paths to the machine. */
	struct seen_attr attrs[MOST_SEEN_ATTRS]; /* Each different one, in order. */
	struct seen_open opens[MOST_SEEN_OPENS];
};

void seen_clear(struct seen *seen);
void seen_copy(struct seen *to, const struct seen *from);
/* It sets @open's attr. Past a limit the newest takes the last place, since probes come first. */
void seen_add(struct seen *seen, const struct seen_attr *attr, struct seen_open open);
/* Adds each line of @text in the form of "pmufs encode", and ignores all others. */
void seen_add_printed(struct seen *seen, const char *text);

bool seen_attr_is(const struct seen_attr *attr, const struct answer *answer);
bool seen_has(const struct seen *seen, const struct answer *answer);
/* Marks the probes: whatever else the program opened, in @others, while it got @control right. */
void seen_mark_probes(struct seen *seen, const struct test_case *control,
		      const struct seen *others);
