#include "emu/backing/fd_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

/* kcmp() searches a set from end to end, so each is kept small. */
enum {
	SET_SIZE = 64
};

struct watch_set {
	int fd;
	pid_t owner;
	int started;
	int alive;
	int next_number; /* A file is known by the number that it had, so no two may share one. */
};

static void drop_if_done(const struct watcher *watcher, struct watch_set *set)
{
	if (set && !set->alive && set != watcher->current) {
		close(set->fd);
		free(set);
	}
}

void watcher_free(struct watcher *watcher)
{
	struct watch_set *last = TAKE(watcher->current);

	drop_if_done(watcher, last);
}

int watch_start(struct watcher *watcher, int fd, struct watch *ret)
{
	if (!watcher->current || watcher->current->started == SET_SIZE) {
		const int epoll = epoll_create1(EPOLL_CLOEXEC);

		if (epoll < 0)
			return -errno;
		watcher_free(watcher);
		watcher->current = xcalloc(1, sizeof(*watcher->current));
		*watcher->current = (struct watch_set){ .fd = epoll, .owner = getpid() };
	}

	struct watch_set *set = watcher->current;
	AUTO_FD int number = fcntl(fd, F_DUPFD_CLOEXEC, set->next_number);

	if (number < 0 || epoll_ctl(set->fd, EPOLL_CTL_ADD, number, &(struct epoll_event){ 0 }) < 0)
		return errno == EINVAL ? -EMFILE : -errno;
	set->next_number = number + 1;
	set->started++;
	set->alive++;
	*ret = (struct watch){ set, number };
	return 0;
}

void watch_end(struct watcher *watcher, struct watch *watch)
{
	struct watch_set *set = TAKE(watch->set);

	if (set)
		set->alive--;
	drop_if_done(watcher, set);
}

static long compare(const struct watch *watch, int fd)
{
	const struct kcmp_epoll_slot slot = { (uint32_t)watch->set->fd, (uint32_t)watch->number,
					      0 };

	return syscall(SYS_kcmp, watch->set->owner, watch->set->owner, KCMP_EPOLL_TFD, fd, &slot);
}

bool watch_is_open(const struct watch *watch)
{
	return compare(watch, watch->set->fd) >= 0 || errno != ENOENT;
}

bool watch_is(const struct watch *watch, int fd)
{
	return compare(watch, fd) == 0;
}
