/* The registers of a traced task that stands at a system call. */
#pragma once

#include <sys/types.h>

#include "base/mem.h"

enum {
	MOST_REGISTERS = 34
};

struct registers {
	uint64_t words[MOST_REGISTERS];
};

/* Whether this architecture has the functions below. x86-64 and arm64 do. */
bool registers_are_known(void);

/* -ESRCH if the task was killed, and -ENOEXEC if it runs a 32-bit program. */
int registers_read(pid_t task, struct registers *ret);
void registers_write(pid_t task, const struct registers *registers);
/* Writes @registers, and has the task make the call @number with them. -1 makes none. */
void registers_write_with_number(pid_t task, const struct registers *registers, int number);

/* The number and the arguments are those of a call that has not yet run. */
int registers_number(const struct registers *registers);
uint64_t registers_argument(const struct registers *registers, int index);
void registers_set_argument(struct registers *registers, int index, uint64_t value);

int64_t registers_result(const struct registers *registers);
void registers_set_result(struct registers *registers, int64_t result);

/* Given the registers as they were before a call ran, has the task make that call once more. */
void registers_repeat_call(struct registers *registers);
