/*
 * What the drivers of PMUs write to the kernel's log. It is the only source that tells how many
 * counters there are.
 */
#pragma once

#include "capture/read/text/paste.h"

void read_dmesg(struct paste *paste);
