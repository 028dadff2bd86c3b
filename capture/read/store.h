/* Puts the files that a text shows where they belong in the dump. */
#pragma once

#include "capture/read/shown_files.h"

/* Sets @is_stored of each, and gives the number that the dump had a use for. */
size_t store_shown_files(struct shown_files *shown, struct dump *dump);
