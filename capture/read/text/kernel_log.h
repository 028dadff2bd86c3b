/* What the readers of the kernel's messages share. */
#pragma once

#include "capture/dump.h"

/* The message that is being read, and what earlier ones have left. */
struct kernel_log {
	struct dump *dump;
	const char *line;
	const char *marker; /* Where the line has the marker of its struct log_message. */
	const char *rest;   /* What follows the marker. */
	/* The PMU that lines such as "... generic registers" are about. */
	struct dump_pmu *x86_core;
	int spe_count;
};

/* A table of these ends in one with no marker. */
struct log_message {
	const char *marker;
	/* Says whether the line is such a message after all. */
	bool (*read)(struct kernel_log *log);
};

/* The number that @text starts with, after any spaces, or 0. */
int log_count(const char *text);
/* The word that ends at @end of @line. On the heap. */
char *log_word_before(const char *line, const char *end);
/* NULL if no PMU can have that name. */
struct dump_pmu *log_add_core_pmu(struct kernel_log *log, const char *name);
/* Gives the PMU, which may be NULL, its caps/pmu_name. */
void log_name_core_pmu(struct dump *dump, struct dump_pmu *pmu, const char *name);
/* Offers the summary the number that follows @key in @line. */
void log_offer_number(struct dump *dump, enum summary_field field, const char *line,
		      const char *key);
