/* Versions of Linux, and those of them that pmufs follows. */
#pragma once

#include "base/error.h"

/* A version as one number, so that "machine->kernel >= LINUX(6, 3)" compares them. */
#define LINUX(major, minor) (1000 * (major) + (minor))

enum {
	LINUX_6_1 = LINUX(6, 1),
	LINUX_6_12 = LINUX(6, 12),
	LINUX_7_3 = LINUX(7, 3),

	LINUX_DEFAULT = LINUX_6_1,
	LINUX_NEWEST = LINUX_7_3,
};

struct kernel_version {
	const char *name;
	int number;    /* One of the above. */
	int attr_size; /* Of its struct perf_event_attr. */
};

/* Oldest first. It ends in one with no name. */
extern const struct kernel_version kernel_versions[];

/* Reads "6.12", or a release as "uname -r" prints it, such as "6.12.43-amd64", as LINUX(6, 12). */
int kernel_version_parse(const char *text, int *ret, struct error *err);
/* The latest that pmufs follows and that is not after @number; failing that, the oldest. */
const struct kernel_version *kernel_version_nearest(int number);
