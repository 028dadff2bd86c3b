/* The summary that lscpu prints, whole or in part. */
#pragma once

#include "capture/read/text/paste.h"

void read_lscpu(struct paste *paste);

/* Starts another output of lscpu, which replaces one that was read before. */
void lscpu_start(struct dump *dump);
/* Takes one line's @label, without its colon, and @value. Says whether lscpu prints such a line. */
bool lscpu_add(struct dump *dump, const char *label, const char *value);
