/* What the scenarios share. They need only libc, and share no code with pmufs. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct scenario {
	const char *name;
	void (*play)(const char *argument); /* The argument is "" if there is none. */
};

/* Each ends in one with no name. */
extern const struct scenario descriptor_scenarios[];
extern const struct scenario task_scenarios[];
extern const struct scenario ring_scenarios[];

/* Gives @result, or ends the program with errno's text if it is negative. */
long must(long result, const char *what);
#define MUST(call) must(call, #call)

/* An event of the calling thread, which counts only outside the kernel. */
int open_own(struct perf_event_attr attr, int group_fd);
int open_cycles(void);
uint64_t count_of(int fd);

/* Uses that much CPU time. */
void spin_ms(uint64_t milliseconds);
void pin(int cpu);
/* Runs @body in a thread, and waits for it. */
void in_thread(void *(*body)(void *data), void *data);
/* Interrupts the program every @microseconds, with a handler that restarts no call. */
void start_interruptions(long microseconds);
