/* Reading the memory of a program. Each function gives -EPERM where we are barred from it. */
#pragma once

#include <sys/types.h>

#include "base/text.h"

int program_read(pid_t task, uint64_t address, void *data, size_t size);
/* -E2BIG if the string has @limit bytes or more. */
int program_read_string(pid_t task, uint64_t address, size_t limit, struct buf *out);
