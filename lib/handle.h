/* What the files of libpmufs share. It is not installed. */
#pragma once

#include "emu/machine/machine.h"
#include "fs/tree.h"
#include "lib/pmufs.h"

struct pmufs {
	struct machine *machine;
	struct tree *tree;
	struct strings warnings;
	struct arena arena;
};

/* Keeps a copy for pmufs_warning(), unless it has that one already. */
void handle_add_warning(struct pmufs *handle, const char *text);
/* Hands a failure to the caller, who is likely to print it. Gives @result. */
int publish_error(int result, const struct error *err, struct pmufs_error *error);
