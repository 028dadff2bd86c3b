/* /proc/cpuinfo, whole or in part, with or without a command above it. */
#pragma once

#include "capture/read/text/paste.h"

void read_cpuinfo(struct paste *paste);
