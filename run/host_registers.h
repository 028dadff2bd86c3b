/*
 * A tool that believes it is on another CPU must not program the real one. This keeps honest tools
 * from the host's registers; it is no sandbox.
 */
#pragma once

#include "fs/serve/overlay_plan.h"

/* Hides the host's MSR and CPUID devices and its powercap, and denies /dev/mem and /dev/port. */
void host_registers_plan(struct tree *tree, struct overlay_plan *plan);

/*
 * Takes CAP_SYS_RAWIO from this process and all that it starts. Linux wants it for those devices,
 * so this also covers one that appears later, through modprobe or mknod, and the I/O ports.
 */
void host_registers_drop_capability(void);
