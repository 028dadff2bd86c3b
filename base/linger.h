/*
 * Staying awake for a moment after a request, in case another comes. To wake an idle CPU takes
 * longer than to answer.
 */
#pragma once

/* All zero is the start. Each thread needs its own. */
struct linger {
	unsigned int pause;   /* After a wait in vain, so many requests go without one. */
	unsigned int skipped; /* How many have done so. */
};

/* Call it after each request. It returns within microseconds, or as soon as @fd can be read. */
void linger(struct linger *state, int fd);
