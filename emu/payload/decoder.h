/* What a payload needs to know of one of the host's instructions. Only x86-64's can be decoded. */
#pragma once

#include "base/error.h"

enum {
	MAX_INSTRUCTION_SIZE = 15,
	NO_REGISTER = UINT8_MAX,
};

/* Registers are numbered as in attr.sample_regs_user. Every architecture has these two. */
struct host_registers {
	uint8_t stack_pointer;
	uint8_t program_counter;
	uint8_t frame_pointer; /* NO_REGISTER unless instructions can be decoded. */
	uint64_t needed;       /* These, and all that can hold an address. 0 on an unknown host. */
	uint8_t call_size;     /* Of the usual instruction that calls a function. */
};

extern const struct host_registers host_registers;

enum control_flow {
	FLOW_UNKNOWN, /* It can't be read or decoded, or it traps. */
	FLOW_NEXT,
	FLOW_CONDITIONAL,
	FLOW_JUMP,
	FLOW_INDIRECT_JUMP,
	FLOW_CALL,
	FLOW_INDIRECT_CALL,
	FLOW_RETURN,
	FLOW_IMPORT, /* A jump through a fixed pointer, to a function that returns in its place. */
};

/* What it does to the stack pointer (SP) and the frame pointer (FP). */
enum stack_effect {
	STACK_ADD,        /* SP += amount, which is 0 for most instructions. */
	STACK_FROM_FRAME, /* SP = FP + amount */
	STACK_UNKNOWN,
	STACK_SET_FRAME, /* FP = SP */
	STACK_PUSH_FRAME,
	STACK_POP_FRAME,
	STACK_LEAVE, /* SP = FP, and then FP is popped. */
};

/* The address is base + index * scale + displacement. */
struct memory_operand {
	uint64_t displacement;
	uint8_t base;
	uint8_t index;
	uint8_t scale;
	uint8_t size; /* 0 if the instruction has no such operand. */
};

struct decoded_instruction {
	uint64_t address;
	uint64_t target; /* Of a direct branch. */
	struct memory_operand load;
	struct memory_operand store;
	enum control_flow flow;
	enum stack_effect stack_effect;
	int32_t stack_amount;
	uint8_t size;
	bool is_locked;
	bool is_filler; /* It is of a kind that stands between functions, or starts one. */
};

/* Unless this has succeeded, every instruction is unknown. */
int decoder_load(struct error *err);
struct decoded_instruction decoder_read(uint64_t address, const uint8_t *bytes, size_t size);

static inline bool flow_is_call(enum control_flow flow)
{
	return flow == FLOW_CALL || flow == FLOW_INDIRECT_CALL;
}
