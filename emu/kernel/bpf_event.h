/* The host's event that BPF is given, where the program names a stand-in. Fails as the host does.
 */
#pragma once

#include "emu/kernel/kernel.h"

/* For a BPF program that is to run at each of its overflows or hits. */
int bpf_event_for_program(struct kernel *kernel, struct open_event *event, struct backing **ret);
/* For a map, through which BPF reads its count. */
int bpf_event_for_map(struct kernel *kernel, struct open_event *event, struct backing **ret);
