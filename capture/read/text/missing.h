/* Errors that say that a PMU does not exist, from cat, ls, strace or the reporter's program. */
#pragma once

#include "capture/read/text/paste.h"

/* It also looks at lines that other readers took. */
void read_missing(struct paste *paste);
