/* What glibc has and musl lacks. */
#pragma once

#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef ACCESSPERMS
#define ACCESSPERMS 0777
#endif
#ifndef DEFFILEMODE
#define DEFFILEMODE 0666
#endif

#ifndef __GLIBC__

#define TEMP_FAILURE_RETRY(call)                         \
	({                                               \
		long retried;                            \
		do                                       \
			retried = (long)(call);          \
		while (retried == -1 && errno == EINTR); \
		retried;                                 \
	})

static inline void closefrom(int first)
{
	/* close_range() is from Linux 5.9, and a container's filter may refuse it. */
	if (syscall(SYS_close_range, first, ~0U, 0) == 0)
		return;
	for (int fd = getdtablesize() - 1; fd >= first; fd--)
		close(fd);
}

/* musl gives freed memory back to the kernel by itself. */
static inline int malloc_trim(size_t padding)
{
	(void)padding;
	return 0;
}

#endif
