/* /proc/cpuinfo of any architecture: lines that stand once, and blocks that repeat for each CPU. */
#pragma once

#include "capture/emit/dump_topology.h"

/* @loaded is @topo as a profile gives it, whose placeholders are used where they fit. */
void emit_cpuinfo(const struct dump_topology *topo, const struct topology *loaded,
		  struct profile_text *text);
