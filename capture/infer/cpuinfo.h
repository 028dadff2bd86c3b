/* Makes a /proc/cpuinfo for a dump that names its CPU in some other way. */
#pragma once

#include "capture/dump.h"

void infer_cpuinfo(struct dump *dump);
