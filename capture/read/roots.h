/* Finds where in a source a machine's tree begins. */
#pragma once

#include "capture/read/source.h"

/* The parts of one machine's tree. Any may be NULL. */
struct source_root {
	struct tree_node *top;
	struct tree_node *sys;
	struct tree_node *devices;
	struct tree_node *bus; /* A directory of PMUs, or of links to them. */
	struct tree_node *pmu; /* The root is one PMU. */
	struct tree_node *proc;
};

DEFINE_VEC(source_roots, struct source_root);

/* On the heap. */
struct source_roots source_find_roots(struct dump_source *source);
/* The machine whose /sys is @sys. */
struct source_root source_root_at(struct dump_source *source, struct tree_node *sys);
bool source_is_pmu(struct dump_source *source, struct tree_node *directory);
