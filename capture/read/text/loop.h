/* A shell's loop over the files of a directory, or over the PMUs, that prints "NAME: VALUE". */
#pragma once

#include "capture/read/text/paste.h"

void read_loop(struct paste *paste);
