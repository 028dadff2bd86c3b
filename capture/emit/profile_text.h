/* The text of a profile while it is being written. Its parts may be filled in any order. */
#pragma once

#include "capture/dump.h"

/* All zero is empty. */
struct profile_text {
	struct strings includes;
	struct buf machine; /* These five hold the keys of their sections. */
	struct buf topology;
	struct buf cpuinfo;
	struct buf sys;
	VEC(struct cpus_section *) cpus_sections;
	struct buf caches_and_nodes; /* These three hold whole sections. */
	struct buf cpuid;
	struct buf pmus;

	struct arena arena;
	struct map cpus_by_list;
};

#define AUTO_PROFILE_TEXT AUTO(profile_text_free)

void profile_text_free(struct profile_text *text);

/* Includes the profile, unless the text does so already. */
void profile_text_include(struct profile_text *text, const char *name);
/* The keys of the section [cpus @list], which is added if need be. */
struct buf *profile_text_cpus(struct profile_text *text, const char *list);
/* Gives a file of the dump outright, by its path under sys/. */
void profile_text_put_sys_file(struct profile_text *text, struct dump *dump,
			       const struct tree_node *node);

/* Appends all that follows the line "[machine]". */
void profile_text_print(const struct profile_text *text, struct buf *out);
