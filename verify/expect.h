/* The files of --expect, whose lines excuse failures. */
#pragma once

#include "base/error.h"
#include "verify/kind.h"

struct expectation {
	const char *pattern;
	/* If a word of it names a kind: that kind, and the pattern without the word; else NULL. */
	enum case_kind kind;
	const char *pattern_for_kind;
	struct where where;
	bool was_met;
};

/* All zero expects nothing. */
struct expectations {
	VEC(struct expectation) lines;
	struct arena arena;
};

int expectations_read(struct expectations *expectations, const char *path, struct error *err);
/* Whether a line matches @failure, which is "MACHINE EVENT FAULT", in a case of that kind. */
bool expectations_meet(struct expectations *expectations, const char *failure, enum case_kind kind);
/* Whether the line's first word is just that, as in a file from --save-failures. */
bool expectation_names_machine(const struct expectation *line, const char *machine);
/* Whether that is so of any line. */
bool expectations_name_machine(const struct expectations *expectations, const char *machine);
void expectations_free(struct expectations *expectations);
