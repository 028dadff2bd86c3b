/* The host's PCI devices stay visible under a run, so they must fit the machine. */
#pragma once

#include "emu/machine/machine.h"
#include "fs/serve/overlay_plan.h"

/* Has each device name the machine's CPUs and nodes, and makes its config space read-only. */
void host_pci_plan(const struct machine *machine, struct tree *tree, struct overlay_plan *plan);
