/* The settings that sysctl prints, and that perf's errors mention. */
#pragma once

#include "capture/read/text/paste.h"

void read_sysctl(struct paste *paste);
