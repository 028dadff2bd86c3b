/* Tells the user which lines of a paste were read as what, and which were not. */
#pragma once

#include "capture/read/text/paste.h"

/* Appends "lines 1-9 as lscpu, 12 as dmesg", or nothing. */
void line_notes_print_read(const struct paste *paste, struct buf *out);
/* Appends "lines 10-11 (the output of free), 14 ("Thanks...")", or nothing. */
void line_notes_print_unread(const struct paste *paste, struct buf *out);
