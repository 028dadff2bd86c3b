#include "emu/trap/registers.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

/* Where each register is among the words of NT_PRSTATUS. */
struct register_layout {
	size_t words;
	int number;
	int number_at_call; /* Where the program puts the number. */
	int arguments[6];
	int result;
	int instruction_pointer;
	uint64_t instruction_size;
	/* If not 0, the kernel takes a changed number from this set of registers. */
	long number_set;
};

#if defined(__x86_64__) && !defined(__ILP32__)
#include <sys/reg.h>

static const struct register_layout layout = { .words = 27,
					       .number = ORIG_RAX,
					       .number_at_call = RAX,
					       .arguments = { RDI, RSI, RDX, R10, R8, R9 },
					       .result = RAX,
					       .instruction_pointer = RIP,
					       .instruction_size = 2 };
#elif defined(__aarch64__)
static const struct register_layout layout = { .words = 34,
					       .number = 8,
					       .number_at_call = 8,
					       .arguments = { 0, 1, 2, 3, 4, 5 },
					       .result = 0,
					       .instruction_pointer = 32,
					       .instruction_size = 4,
					       .number_set = NT_ARM_SYSTEM_CALL };
#else
static const struct register_layout layout = { .words = 0 };
#endif

bool registers_are_known(void)
{
	return layout.words > 0;
}

int registers_read(pid_t task, struct registers *ret)
{
	struct iovec set = { .iov_base = ret, .iov_len = sizeof(*ret) };

	if (ptrace(PTRACE_GETREGSET, task, (long)NT_PRSTATUS, &set) < 0)
		return -ESRCH;
	return set.iov_len == layout.words * sizeof(uint64_t) ? 0 : -ENOEXEC;
}

void registers_write(pid_t task, const struct registers *registers)
{
	struct iovec set = { .iov_base = (void *)registers,
			     .iov_len = layout.words * sizeof(uint64_t) };

	ptrace(PTRACE_SETREGSET, task, (long)NT_PRSTATUS, &set);
}

void registers_write_with_number(pid_t task, const struct registers *registers, int number)
{
	struct iovec set = { .iov_base = &number, .iov_len = sizeof(number) };
	struct registers changed = *registers;

	if (layout.number_set)
		ptrace(PTRACE_SETREGSET, task, layout.number_set, &set);
	else
		changed.words[layout.number] = (uint64_t)(int64_t)number;
	registers_write(task, &changed);
}

int registers_number(const struct registers *registers)
{
	return (int)registers->words[layout.number];
}

uint64_t registers_argument(const struct registers *registers, int index)
{
	return registers->words[layout.arguments[index]];
}

void registers_set_argument(struct registers *registers, int index, uint64_t value)
{
	registers->words[layout.arguments[index]] = value;
}

int64_t registers_result(const struct registers *registers)
{
	return (int64_t)registers->words[layout.result];
}

void registers_set_result(struct registers *registers, int64_t result)
{
	registers->words[layout.result] = (uint64_t)result;
}

void registers_repeat_call(struct registers *registers)
{
	registers->words[layout.number_at_call] = registers->words[layout.number];
	registers->words[layout.instruction_pointer] -= layout.instruction_size;
}
