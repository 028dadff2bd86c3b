/* What the parts of probe share. Its usage is in probe.c. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* A name in the script, and the descriptor that it stands for. */
struct probe_event {
	char name[32];
	int fd;
	struct perf_event_mmap_page *page;
};

/* The words of a line after its verb. They end in NULL. */
typedef char *const *arguments;

struct probe_verb {
	const char *name;
	size_t required; /* Arguments. */
	void (*run)(arguments args);
};

/* Ends in one with no name. */
extern const struct probe_verb event_verbs[];

/* Made at its first mention, with no descriptor. A number stands for that descriptor. */
struct probe_event *event_named(const char *name);
/* The process that the last "fork" made. */
extern pid_t last_child;

_Noreturn void die(const char *problem, const char *text);
uint64_t number(const char *text);
/* Prints the line's label and its result. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says errno's name if @result is negative. */
bool failed(long result);
/* Says "ok" or errno's name. */
void say_status(long result);

/* Opens what the KEY=VALUE words ask for, or says why not and returns -1. */
int open_request(arguments args);

static inline bool is(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}
