/* The files whose writes change a running machine. */
#pragma once

#include "emu/machine/state.h"

enum knob_kind {
	KNOB_NONE,
	KNOB_CPU_ONLINE,
	KNOB_PARANOID,
	KNOB_NMI_WATCHDOG,
	KNOB_MUX_INTERVAL,
	KNOB_RDPMC,
	/* These check what is written, and only their file changes. */
	KNOB_ZERO_OR_ONE,
	KNOB_BOOLEAN,
	KNOB_UEVENT,
	KNOB_GOVERNOR,
};

struct knob {
	enum knob_kind kind;
	int index; /* A CPU, or one of machine->pmus. */
};

/* Reads what was written as the kernel does. Fails with the kernel's errno. */
int knob_parse(enum knob_kind kind, const char *text, int *ret);
/* Applies a value that knob_parse() gave. Fails with the kernel's errno. */
int knob_turn(struct machine_state *state, struct knob knob, int value);
