/* perf's ioctls. One on any other file goes on to the host's kernel. */
#pragma once

#include "emu/trap/call.h"

int64_t call_ioctl(const struct call *call);
