#pragma once

#include "capture/dump.h"

/* Where /proc/cpuinfo and the summary are of different machines, drops the summary. */
void resolve_cpu_conflict(struct dump *dump);
