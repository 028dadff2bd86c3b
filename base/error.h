/*
 * The one error convention: a function that fails returns a negative errno and has written the
 * whole message into its caller's struct error. Only cli/ prints it.
 */
#pragma once

#include <errno.h>

#include "base/mem.h"

/* Line 0 stands for the whole file, and a NULL file for no place at all. */
struct where {
	const char *file;
	unsigned int line;
};

struct error {
	char text[1024];
	bool located; /* The text starts with a file's name. */
};

/* Each of these has @code as its value. Their arguments may include err->text. */
#define error_at(err, where, code, ...) (error_write(err, where, __VA_ARGS__), (code))
#define error_set(err, code, ...) error_at(err, (struct where){ 0 }, code, __VA_ARGS__)

/* Appends ": " and errno's text, and has -errno as its value. */
#define error_errno(err, ...)                                       \
	({                                                          \
		const int cause_ = errno;                           \
		error_write(err, (struct where){ 0 }, __VA_ARGS__); \
		error_append_cause(err, cause_);                    \
		cause_ > 0 ? -cause_ : -EIO;                        \
	})

PRINTF_LIKE(3, 4) void error_write(struct error *err, struct where where, const char *format, ...);
PRINTF_LIKE(2, 3) void error_append(struct error *err, const char *format, ...);
void error_append_cause(struct error *err, int number);

/* Finds the known word that is nearest to a mistyped one. Set @word, then offer each. */
struct suggestion {
	const char *word;
	const char *best;
	size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *known);
/* Appends "; did you mean 'WORD'?" if one was near enough, and says whether it did. */
bool error_suggest(struct error *err, const struct suggestion *suggestion);

/* "EINVAL" for EINVAL. Never NULL. */
const char *errno_name(int number);
/* The positive errno of that name, in any letter case, or 0. */
int errno_by_name(const char *name);

/* The kernel's own "not supported", which leaks to programs from a few sysfs files. */
enum {
	KERNEL_ENOTSUPP = 524
};
