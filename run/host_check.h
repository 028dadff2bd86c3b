/* The checks that "doctor" makes of the host, with the code that the commands themselves use. */
#pragma once

#include "base/error.h"

/* Each gives 0 or a negative errno, and either way says in @found what it saw. */
int host_check_kernel(struct error *found);
int host_check_mtab(struct error *found);
int host_check_fuse(struct error *found);
int host_check_namespaces(struct error *found);
int host_check_sandbox(struct error *found);
int host_check_paranoid(struct error *found);
int host_check_environment(struct error *found);
/* Counts an event on a small machine, from end to end. */
int host_check_run(struct error *found);
/* The same without namespaces. */
int host_check_traced_run(struct error *found);

/* Makes a check in a process of its own, since most change theirs for good. */
int host_check_in_child(int (*check)(struct error *found), struct error *found);
