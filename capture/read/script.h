/* The script for a reporter, and the reader of what it writes. */
#pragma once

#include "capture/read/shown_files.h"

#define SCRIPT_FIRST_LINE "pmufs dump 1"
/* head(1) is given /dev/null first, since it names no file that comes alone. */
#define SCRIPT_FILLER "==> /dev/null <==\n"
#define SCRIPT_LAST_LINE "==> end of pmufs dump <=="

/* Reads the untouched output of the script, without its fillers. */
void script_read_output(struct shown_files *shown, const char *data, size_t size);
/* Appends @data without the fillers. */
void script_drop_fillers(const char *data, size_t size, struct buf *out);
/* Whether the text has the start of the script's output, but not its end. */
bool script_output_is_cut(const char *data, size_t size);
