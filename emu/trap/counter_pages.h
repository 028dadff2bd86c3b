/*
 * The mapped pages that offer RDPMC, and the answers to that instruction. The ring writer keeps the
 * pages up to date.
 *
 * The caller holds the lock. The functions that say so let go of it for a while, after which any
 * pointer to an event or a stand-in is stale.
 */
#pragma once

#include "emu/trap/emulator.h"
#include "emu/trap/stand_in.h"

struct counter_pages *counter_pages_new(void);
void counter_pages_free(struct counter_pages *pages);

/* Decides whether the first page of that stand-in offers RDPMC. It lets go of the lock. */
void counter_pages_offer(struct emulator *emulator, uint32_t file);
/* Fills in the page, if it does. */
void counter_pages_fill(const struct emulator *emulator, uint32_t file,
			struct perf_event_mmap_page *page);
void counter_pages_release(struct emulator *emulator, uint32_t file);

/* Events may have started, stopped or been reset. It lets go of the lock. */
void counter_pages_update(struct emulator *emulator);
/*
 * RDPMC of the counter @number, by @thread on the machine's @cpu. -EPERM where Linux would not let
 * the instruction run. It lets go of the lock.
 */
int counter_pages_read(struct emulator *emulator, pid_t thread, int cpu, uint32_t number,
		       uint64_t *ret);
