/* The output of "numactl -H". */
#pragma once

#include "capture/read/text/paste.h"

void read_numactl(struct paste *paste);
