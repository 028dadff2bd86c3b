/*
 * A path on one line and its value on the next, as head, tail, "find -print -exec cat" or a shell
 * loop prints them.
 */
#pragma once

#include "capture/read/text/paste.h"

void read_titles(struct paste *paste);
