/*
 * Making a process's sched_getcpu() and getcpu() ask with the system call, which pmufs answers.
 * They would otherwise read the host's CPU from the rseq area, or from a register in the vDSO.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/*
 * It may be repeated, and the process's other threads may be running: each change replaces a part
 * of one instruction, with one store. This may wait for the program.
 */
int getcpu_redirect(pid_t thread, struct error *err);
