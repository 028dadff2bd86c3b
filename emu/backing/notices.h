/* What the user must be told of the emulation's limits. Each text is given once. */
#pragma once

#include "base/map.h"

/* All zero is empty. */
struct notices {
	struct map known;
	struct strings texts;
	size_t taken;          /* How many of @texts were handed out. */
	bool losses_were_told; /* The run began with a notice of all that a container lacks. */
	struct arena arena;
};

/* Only queues the text, since printing may block and the caller holds a lock. */
PRINTF_LIKE(2, 3) void notice_once(struct notices *notices, const char *format, ...);
/* The oldest text that was not yet taken, or NULL. It lives as long as @notices. */
const char *notices_take(struct notices *notices);
void notices_free(struct notices *notices);
