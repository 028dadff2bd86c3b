/* From a profile's name on the command line to its machine. */
#pragma once

#include "emu/machine/machine.h"
#include "fs/tree.h"

struct arguments;

/* Where the bundled profiles are. */
const char *bundled_profiles(void);
/*
 * Loads a profile with the command line's layers, and prints its warnings. It also renders the
 * tree, since some errors show only then; @tree may be NULL.
 */
int load_profile(const struct arguments *arguments, const char *name, struct machine **machine,
		 struct tree **tree, struct error *err);
/* The same with the tree of tree_render_lazily(). */
int load_profile_to_serve(const struct arguments *arguments, const char *name,
			  struct machine **machine, struct tree **tree, struct error *err);
/* The same for a command that shows no file and opens no event, and so needs no tree or rules. */
int load_profile_to_encode(const struct arguments *arguments, const char *name,
			   struct machine **machine, struct error *err);
