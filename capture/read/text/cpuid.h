/* The output of "cpuid -r", and the lines of one file of hwloc-gather-cpuid. */
#pragma once

#include "capture/read/text/paste.h"

void read_cpuid(struct paste *paste);
