/* Lines that hold a path and its value, as grep or a shell loop prints them. */
#pragma once

#include "capture/read/text/paste.h"

void read_grep(struct paste *paste);
