/*
 * Making a program's CPUID and RDPMC instructions ask pmufs. Code is patched only before it first
 * runs: when the program starts, and when its loader has mapped a library.
 *
 * Threads may call these functions at once. They may wait for the program.
 */
#pragma once

#include <sys/types.h>

#include "emu/kernel/observer.h"

/* What MARK_LIBRARY tells. */
struct mapped_library {
	uint64_t address;
	uint64_t size;
	uint64_t offset;
	int fd;
	uint64_t area;
};

/* Whether programs on @machine are patched, on this host. */
bool patcher_is_needed(const struct machine *machine);

/* Each site that is left goes to observer.explain, once. */
struct patcher *patcher_new(struct observer observer);
void patcher_free(struct patcher *patcher);

/*
 * @thread waits in arch_prctl(ARCH_SET_FS), which a C library or Go calls before any of the
 * program's own code, and will return to @return_address. The call must then go on to the host.
 */
void patcher_start_program(struct patcher *patcher, pid_t thread, uint64_t return_address);
/* Gives the answer to MARK_LIBRARY. */
int64_t patcher_add_library(struct patcher *patcher, pid_t thread,
			    const struct mapped_library *library);

/* Whether each RDPMC that @thread's process could run asks pmufs. Any other would kill it. */
bool patcher_covers_rdpmc(struct patcher *patcher, pid_t thread);
