/* Which cache lines several threads use, as far as their samples show it. */
#pragma once

#include "emu/payload/operation.h"

struct line_user {
	pid_t task;
	int cpu; /* The machine's. */
	uint64_t time;
};

struct sharing *sharing_new(void);
void sharing_free(struct sharing *sharing);

void sharing_note_store(struct sharing *sharing, const struct operation *store,
			const struct line_user *user);
/* Another thread that has lately stored to the line of @access, or NULL. */
const struct line_user *sharing_find_writer(const struct sharing *sharing,
					    const struct operation *access,
					    const struct line_user *user);
