/* Holds the tree that a profile gives against the dump that it was made from. */
#pragma once

#include "capture/emit/dump_topology.h"

/* Gives outright each file that @made has wrong. */
void round_trip_correct(const struct dump_topology *topo, const struct tree *made,
			struct profile_text *text);
/* Notes the files of the PMUs that no real kernel would show. */
void round_trip_warn(struct dump *dump, const struct machine *machine);
