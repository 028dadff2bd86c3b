/* The output of ls: plain or long, of one directory or of several. */
#pragma once

#include "capture/read/text/paste.h"

void read_ls(struct paste *paste);
