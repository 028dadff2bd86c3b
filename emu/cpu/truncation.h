/* Reading a mapped file that somebody may cut short meanwhile, as "cp" does to its target. */
#pragma once

#include <stdbool.h>

/* Calls @read. False if that met such a cut: it then ends at once, and what it allocated is lost.
 */
bool survive_truncation(void (*read)(void *data), void *data);
