/* The trials that "doctor" makes of the host, with the code that the commands themselves use. */
#pragma once

#include "base/error.h"

/* Each gives 0 or a negative errno, and either way says in @found what it saw. */
int probe_kernel(struct error *found);
int probe_mtab(struct error *found);
int probe_fuse(struct error *found);
int probe_namespaces(struct error *found);
int probe_seccomp(struct error *found);
int probe_kcmp(struct error *found);
int probe_paranoid(struct error *found);
int probe_environment(struct error *found);
/* Counts an event on a small machine, from end to end. */
int probe_run(struct error *found);

/* Runs a probe in a process of its own, since most change theirs for good. */
int probe_apart(int (*probe)(struct error *found), struct error *found);
