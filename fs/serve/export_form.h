/* Exporting a machine's tree in the form that the user asked for. */
#pragma once

#include "base/error.h"
#include "fs/tree.h"

struct export_form {
	bool with_root; /* The path stands for "/", and not for /sys. */
	bool pmus_only; /* Just sys/bus/event_source, and the directories of its PMUs. */
	bool no_links;  /* A copy of its target stands for each link. */
};

/* @path is as for tree_export(). */
int export_in_form(const struct tree *tree, struct export_form form, const char *path,
		   struct error *err);
