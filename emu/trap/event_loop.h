/* The thread that serves what no call asks for: records, sockets, and the ticks. */
#pragma once

#include "emu/trap/emulator.h"
#include "emu/trap/workers.h"

/* It also watches over @receivers, the workers that take the trapped calls. */
struct event_loop *event_loop_start(struct emulator *emulator, struct workers *receivers);
void event_loop_stop(struct event_loop *loop);
