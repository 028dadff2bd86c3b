/* The output of "perf list", which names the PMUs' events but does not give their codes. */
#pragma once

#include "capture/read/text/paste.h"

void read_perf_list(struct paste *paste);
