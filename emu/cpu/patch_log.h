/* What the patcher tells the user. Each text is told once, and threads may tell at once. */
#pragma once

#include <pthread.h>

#include "emu/backing/notices.h"
#include "emu/kernel/observer.h"

struct patch_log {
	struct observer observer;
	pthread_mutex_t lock;
	struct notices told;
};

void patch_log_init(struct patch_log *log, struct observer observer);
void patch_log_free(struct patch_log *log);

/* Only "--explain" shows this. */
PRINTF_LIKE(2, 3) void patch_log_explain(struct patch_log *log, const char *format, ...);
PRINTF_LIKE(2, 3) void patch_log_warn(struct patch_log *log, const char *format, ...);
/* Warns that a process could not be reached, for that negative errno. */
void patch_log_failure(struct patch_log *log, int error);
