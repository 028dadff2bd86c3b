/*
 * A sketch is a case and its machine as a list of profile lines, in which every PMU is spelt out.
 * Unlike a real profile it has no layers or families, so any line can be changed or left out.
 */
#pragma once

#include "verify/cases.h"

struct sketch_line {
	const char *pmu; /* NULL in [machine]. */
	const char *key; /* NULL for the PMU's header. */
	const char *value;
	/* The bytes that follow @value in a file: usually a newline. NULL if it is no file's text.
	 */
	const char *ending;
	size_t ending_size;
};

/* Its strings are never changed in place, so copies share them. */
struct sketch {
	VEC(struct sketch_line) lines;
	enum case_kind kind;
	const char *pmu;
	const char *pmu_name; /* As it is typed, if that is another name; else NULL. */
	const char *terms;
	const char *modifiers;
};

/* It needs @machine and @test for as long as it lives. */
struct sketch sketch_make(const struct machine *machine, const struct test_case *test,
			  struct arena *arena);
struct sketch sketch_copy(const struct sketch *sketch, struct arena *arena);
/* Appends it as a profile. */
void sketch_print(const struct sketch *sketch, struct buf *out);

/* The name of the field or the event that the line defines, or NULL. */
const char *sketch_line_field(const struct sketch_line *line);
const char *sketch_line_event(const struct sketch_line *line);

/* Gives the case's PMU another name. False if the sketch has other PMUs too. */
bool sketch_rename_pmu(struct sketch *sketch, const char *name);
