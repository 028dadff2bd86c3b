/*
 * Showing a task where it is on the machine: getcpu, and Cpus_allowed and Mems_allowed in /proc.
 * That costs a task time, so only one that cares where it runs gets it.
 *
 * These may wait for the program, so none is called with the emulator's lock held.
 */
#pragma once

#include "emu/trap/call.h"

/* Whether pmufs may change the code of programs on @machine, on this host. */
bool place_can_patch(const struct machine *machine);

/* @task has been given new CPUs. */
void place_follow_affinity(const struct call *call, pid_t task);
/* The caller starts a new program, which may have inherited its CPUs. */
void place_follow_exec(const struct call *call);
/* The caller is about to read from /proc what it may use. */
void place_show_allowed(const struct call *call);

/* The CPU that it is taken to be on: the first that it may use. */
int place_of_caller(const struct call *call);
int64_t call_getcpu(const struct call *call);
