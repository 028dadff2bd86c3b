/* The tables of "lscpu -e" and "lscpu -p", which have a row for each CPU. */
#pragma once

#include "capture/read/text/paste.h"

void read_lscpu_table(struct paste *paste);

/* A table as it is being read. A column has a name such as "CORE" or "L1d:L1i:L2", in any case. */
struct cpu_table;

struct cpu_table *cpu_table_new(void);
/* Adds one CPU, and says whether @cells make a row of these @columns. */
bool cpu_table_add(struct cpu_table *table, const struct strings *columns,
		   const struct strings *cells);
/* Puts it into the dump, and frees it. @is_whole: it has a row for every CPU. */
void cpu_table_finish(struct cpu_table *table, struct dump *dump, bool is_whole);
