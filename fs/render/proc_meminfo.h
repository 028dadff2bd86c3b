/* /proc/meminfo of a running machine. */
#pragma once

#include "base/buf.h"

/*
 * Appends the host's file, with @total_kib as its total. What is free stays the host's, since
 * that is all that a program can really get. On a smaller machine, all amounts shrink alike.
 */
int proc_meminfo_print(uint64_t total_kib, struct buf *out);
