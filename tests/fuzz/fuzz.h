/* A fuzz target takes any bytes, and aborts where a promise of the code under test is broken. */
#pragma once

#include "emu/machine/machine.h"

struct fuzz_target {
	const char *name;                           /* Also its directory in corpus/. */
	void (*run)(const char *data, size_t size); /* A NUL follows the bytes. */
	/*
	 * For a target whose input is a text, or else NULL. A mutation then changes only one line,
	 * and another is tried if this says no.
	 */
	bool (*is_worth_running)(const char *data, size_t size);
};

/* Ends in one with no name. */
extern const struct fuzz_target fuzz_targets[];

/* Unlike assert(), it is never compiled out. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

__attribute__((noreturn)) void fuzz_fail(const char *file, int line, const char *condition);

/* A path in the source tree, which $PMUFS_SOURCE names. On the heap. */
char *fuzz_source_path(const char *path);
/* tests/data/version-1.ini, loaded once. */
const struct machine *fuzz_machine(void);

void fuzz_profile(const char *data, size_t size);
void fuzz_format(const char *data, size_t size);
void fuzz_event(const char *data, size_t size);
void fuzz_event_list(const char *data, size_t size);
void fuzz_attr(const char *data, size_t size);
void fuzz_paste(const char *data, size_t size);
bool fuzz_paste_is_worth_running(const char *data, size_t size);
