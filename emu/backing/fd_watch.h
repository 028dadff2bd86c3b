/*
 * Knowing a file without holding it open. A file leaves an epoll set when its last descriptor
 * closes, and kcmp() can look into the set. Nobody waits on these sets: that would steal the
 * wake-ups of the program that owns the file.
 */
#pragma once

#include "base/mem.h"

struct watch {
	struct watch_set *set;
	int number;
};

/* All zero is empty. */
struct watcher {
	struct watch_set *current;
};

/* The caller may close @fd afterwards. */
int watch_start(struct watcher *watcher, int fd, struct watch *ret);
void watch_end(struct watcher *watcher, struct watch *watch);
void watcher_free(struct watcher *watcher);

bool watch_is_open(const struct watch *watch);
/* Whether our descriptor @fd is the watched file. */
bool watch_is(const struct watch *watch, int fd);
