/* An x86-64 instruction, as far as the patcher cares. Zydis does the decoding. */
#pragma once

#include "base/mem.h"

enum {
	MAX_INSTRUCTION_SIZE = 15,
	SHORT_JUMP_SIZE = 2,
	JUMP_SIZE = 5,
};

enum opcode {
	OPCODE_ESCAPE = 0x0f, /* The first byte of CPUID, RDPMC and a long conditional jump. */
	OPCODE_LONG_BRANCH = 0x80,
	OPCODE_INT3 = 0xcc,
	OPCODE_CALL = 0xe8,
	OPCODE_JUMP = 0xe9,
	OPCODE_SHORT_JUMP = 0xeb,
};

enum instruction_kind {
	INSTRUCTION_PLAIN, /* It does the same at any address, once its operand is adjusted. */
	INSTRUCTION_NOP,
	INSTRUCTION_INT3,
	INSTRUCTION_CPUID,
	INSTRUCTION_RDPMC,
	INSTRUCTION_SYSCALL,
	INSTRUCTION_BRANCH, /* A conditional jump that has a long form. */
	INSTRUCTION_JUMP,
	INSTRUCTION_COMPUTED_JUMP,
	INSTRUCTION_END,   /* Any other that never goes on to the next, such as a return. */
	INSTRUCTION_FIXED, /* Any other that must stay where it is, such as a call. */
};

struct instruction {
	uint64_t address;
	uint64_t target;  /* Of a direct jump or call; else 0. */
	uint64_t mention; /* An operand that may be an address; else 0. */
	enum instruction_kind kind;
	uint8_t size;
	uint8_t condition;       /* A branch's: the low four bits of its opcode. */
	uint8_t displacement_at; /* Where its RIP-relative displacement is; 0 if it has none. */
	uint8_t bytes[MAX_INSTRUCTION_SIZE];
};

DEFINE_VEC(instructions, struct instruction);

/* False if the @size bytes begin with no instruction. zydis_load() must have succeeded. */
bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address,
			struct instruction *ret);

static inline uint64_t instruction_end(const struct instruction *instruction)
{
	return instruction->address + instruction->size;
}

/* Whether the next instruction runs only if something jumps to it. */
static inline bool instruction_ends_flow(const struct instruction *instruction)
{
	return instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_END ||
	       instruction->kind == INSTRUCTION_COMPUTED_JUMP;
}

static inline bool instruction_pads(const struct instruction *instruction)
{
	return instruction->kind == INSTRUCTION_NOP || instruction->kind == INSTRUCTION_INT3;
}
