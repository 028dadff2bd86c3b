/*
 * The kernel's release and architecture, from uname, /proc/version, the first line of dmesg, or a
 * form that asks for them.
 */
#pragma once

#include "capture/read/text/paste.h"

void read_uname(struct paste *paste);
