/* Finds the commands in a paste, whatever the prompt before them looks like. */
#pragma once

#include "capture/read/text/paste.h"

/* Marks them as LINE_COMMAND, and tells each line which command it may be the output of. */
void prompts_find_commands(struct paste *paste);
