/* The output of "lscpu -J", with or without -e. */
#pragma once

#include "capture/read/text/paste.h"

void read_lscpu_json(struct paste *paste);
