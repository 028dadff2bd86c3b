/* The text of "perf report --header-only -I". */
#pragma once

#include "capture/read/text/paste.h"

/* Fails if it describes more files than a dump may have. */
int read_perf_header(struct paste *paste, struct error *err);
