/* The instruction that a precise sample is about, and the data that it touches. */
#pragma once

#include "emu/payload/snapshot.h"

enum operation_kind {
	OPERATION_OTHER,
	OPERATION_LOAD,
	OPERATION_STORE,
	OPERATION_BRANCH,
	OPERATION_FETCH,
};

struct operation {
	enum operation_kind kind;
	uint64_t ip;
	uint64_t address; /* Of the data, the fetched code or the branch's target. */
	/* The same for two processes that share the memory. It is made up, and has 64 bits. */
	uint64_t physical_address;
	uint8_t size;
	bool is_locked;
	bool is_decoded; /* An instruction names the address. Otherwise it is the stack pointer. */
};

/*
 * The nearest instruction of that kind, with the address that the sampled registers give it. If
 * none is found, a load or a store goes to the top of the stack, and a branch is OPERATION_OTHER.
 */
struct operation operation_find(const struct task_snapshot *snapshot, enum operation_kind kind);
