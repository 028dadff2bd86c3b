/* The [cpus LIST] sections: what differs from one CPU to the next. */
#pragma once

#include "capture/emit/dump_topology.h"

/* Writes the files of the CPUs' directories that do not follow from the topology. */
void emit_cpu_files(const struct dump_topology *topo, struct profile_text *text);
/* Gives @key to each CPU that has a value. @values is by CPU, and holds a file's bytes or NULL. */
void emit_per_cpu(const struct dump_topology *topo, struct profile_text *text, const char *key,
		  const char *const *values);
