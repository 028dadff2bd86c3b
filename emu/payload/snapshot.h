/* What one of the host's samples tells of the program. All of it is real. */
#pragma once

#include "emu/payload/program.h"

enum {
	MAX_SAMPLED_REGISTERS = 64
};

struct task_snapshot {
	struct program *program;
	uint64_t ip;
	bool is_in_kernel;

	/* The user's, at the sample or at its entry into the kernel. A kernel's thread has none. */
	bool has_registers;
	bool is_native; /* It is not a 32-bit program, whose code we would misread. */
	uint64_t registers[MAX_SAMPLED_REGISTERS];

	/* A copy of the user's stack, from the stack pointer up. */
	const uint64_t *stack;
	size_t stack_words;

	/* The two parts of the host's call chain. Each starts with the address that was sampled. */
	const uint64_t *kernel_chain;
	size_t kernel_chain_length;
	const uint64_t *user_chain;
	size_t user_chain_length;
};
