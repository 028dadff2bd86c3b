/* A host whose tasks run, fork and execute when the test says so. */
#pragma once

#include "emu/backing/host.h"

/* It has two CPUs. Each call starts afresh. */
struct host *fake_host_new(void);

/* How many of its events are open, but for those that only tell of forks. */
size_t fake_open_counters(void);
/* Opens fail with EACCES: all of them, or those that would count the kernel. */
void fake_refuse_all(void);
void fake_refuse_kernel(void);

/* The task uses that much CPU time, and takes a page fault each microsecond. */
void fake_run(pid_t task, uint64_t nanoseconds);
void fake_fork(pid_t creator, pid_t child);
void fake_exec(pid_t task);
void fake_exit(pid_t task);
