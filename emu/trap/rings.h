/*
 * The rings that programs map on stand-ins: finding them, and getting records, wake-ups and
 * overflow signals to them. FUSE hears nothing of an mmap(), so we look in /proc/PID/maps whenever
 * a ring matters and is not yet known.
 *
 * The caller holds the lock. The functions that say so let go of it for a while, after which any
 * pointer to an event or a stand-in is stale.
 */
#pragma once

#include "emu/trap/emulator.h"
#include "emu/trap/ring_writer.h"
#include "emu/trap/stand_in.h"

struct rings *rings_new(void);
void rings_free(struct rings *rings);
/* Where the emulated kernel is to send its records. */
struct record_sink rings_sink(struct emulator *emulator);

/* Learns of all the rings that @task has mapped. It lets go of the lock. */
void rings_look_for(struct emulator *emulator, pid_t task);
bool rings_looked_lately(const struct emulator *emulator);
/* The size of a known ring's data; 0 also for a mapping of the first page alone. */
uint64_t ring_data_size(const struct stand_in *stand_in);
/* Frees what belongs to a stand-in that is closed. */
void rings_release(struct emulator *emulator, struct stand_in *stand_in);

/* Passes on the records that are waiting. It lets go of the lock. */
void rings_pass_on(struct emulator *emulator);
/* How many records went to roomy rings since the last call, or else since the last signal. */
size_t rings_take_quiet_records(struct emulator *emulator);
/* The same, and waits until the program can see them. It lets go of the lock. */
void rings_sync(struct emulator *emulator);
/* Acts on what the ring writer has reported. */
void rings_take_reports(struct emulator *emulator);

/* Sends any other order to the ring writer. rings_sync() waits for it too. */
void rings_give_order(struct emulator *emulator, struct ring_order order);
void rings_pause(struct emulator *emulator, const struct stand_in *stand_in, bool is_paused);
/* Before the event starts. The program may have changed where its overflow signals go. */
void rings_prepare_start(struct emulator *emulator, struct stand_in *stand_in);
/* Ends a poll() that waits on the stand-in, if there is one. */
void rings_wake(const struct emulator *emulator, const struct stand_in *stand_in);
