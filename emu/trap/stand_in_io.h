/* What a program's read, poll, mapping and close of a stand-in do. */
#pragma once

#include "emu/trap/emulator.h"
#include "emu/trap/event_fs.h"
#include "emu/trap/stand_in.h"

/* For the files of the event mount. Their data is the emulator, whose lock they take. */
extern const struct event_file_ops stand_in_file_ops;

/* The caller of these two holds the lock. */

/* Acts on what epoll has reported for a stand-in: of its socket, or of its event's host ring. */
void stand_in_attend(struct emulator *emulator, struct stand_in *stand_in, uint32_t epoll_events);
/* Frees it, and with it the event that it stands for. */
void stand_in_close(struct emulator *emulator, struct stand_in *stand_in);
