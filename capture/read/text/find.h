/* Lines that hold only paths, as find and "ls -d" print them. */
#pragma once

#include "capture/read/text/paste.h"

void read_find(struct paste *paste);
