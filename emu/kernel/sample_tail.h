/* The fields of a sample from its call chain on, most of which have no fixed length. Pure. */
#pragma once

#include "emu/event/attr.h"

struct word_span {
	const uint64_t *at;
	size_t n;
};

struct sampled_registers {
	uint64_t abi; /* PERF_SAMPLE_REGS_ABI_NONE if there are none. */
	uint64_t mask;
	const uint64_t *values;
};

struct sample_tail {
	struct word_span chain; /* With its markers, and without its length. */
	struct word_span raw;   /* These three are whole, as in the record. */
	struct word_span branches;
	struct word_span stack;
	struct sampled_registers user_registers;
	uint64_t weight;
	uint64_t data_source;
	uint64_t transaction;
	struct sampled_registers interrupt_registers;
	uint64_t physical_address;
	uint64_t cgroup;
	uint64_t data_page_size;
	struct word_span rest;
};

/* @attr is that of the host's event, which has no branch stack. @ret points into @words. */
void sample_tail_parse(const union attr *attr, struct word_span words, struct sample_tail *ret);
/* Writes the fields that @attr asks for, and gives their length. A register it lacks is 0. */
size_t sample_tail_build(const union attr *attr, const struct sample_tail *tail, uint64_t *words);

/* The addresses that follow the marker @context, such as PERF_CONTEXT_USER, in the chain. */
struct word_span sample_tail_chain_part(const struct sample_tail *tail, uint64_t context);
/* The part of the stack's copy that the host has filled. */
struct word_span sample_tail_stack(const struct sample_tail *tail);
/* @ret has a place for each bit of a mask. Those that were not sampled stay as they are. */
void sampled_registers_spread(const struct sampled_registers *registers, uint64_t *ret);
