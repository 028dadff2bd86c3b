#include "base/linger.h"

#include <poll.h>

#include "base/mem.h"
#include "base/time.h"

enum {
	/* A program that reads in a loop asks again within this time. */
	LINGER_NS = 30000,
	LONGEST_PAUSE = 256,
};

/* No request comes if the program needs this very CPU. */
static bool request_comes(int fd)
{
	struct pollfd requests = { .fd = fd, .events = POLLIN };
	const uint64_t end = monotonic_ns() + LINGER_NS;

	while (poll(&requests, 1, 0) == 0)
		if (monotonic_ns() > end)
			return false;
	return monotonic_ns() <= end;
}

void linger(struct linger *state, int fd)
{
	if (state->skipped < state->pause) {
		state->skipped++;
		return;
	}
	state->skipped = 0;
	if (request_comes(fd))
		state->pause = 0;
	else
		state->pause = MIN(2 * state->pause + 1, LONGEST_PAUSE);
}
