/*
 * A tool that is built for the host has tables of events for the host's architecture only. On a
 * machine of another, it takes the host CPU's event codes, and says nothing. So pmufs does.
 */
#pragma once

#include "emu/trap/call.h"

/* Gives a notice if the caller has a library with such tables. One notice serves the whole run. */
void foreign_tools_check_libraries(const struct call *call);
/* The same, and it also looks for libpfm4 inside the caller's program, which takes longer. */
void foreign_tools_check_program(const struct call *call);
