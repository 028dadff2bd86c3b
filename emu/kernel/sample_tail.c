#include "emu/kernel/sample_tail.h"

#include <string.h>

static struct word_span take_words(const uint64_t **word, size_t count)
{
	*word += count;
	return (struct word_span){ .at = *word - count, .n = count };
}

static struct word_span take_raw(const uint64_t **word)
{
	uint32_t size;

	memcpy(&size, *word, sizeof(size));
	return take_words(word, (sizeof(size) + size) / sizeof(**word));
}

/* The size of the copy; and unless that is 0, the copy, and how much of it is filled. */
static struct word_span take_stack(const uint64_t **word)
{
	const size_t count = (size_t) * *word / sizeof(**word);

	return take_words(word, count > 0 ? count + 2 : 1);
}

static struct sampled_registers take_registers(const uint64_t **word, uint64_t mask)
{
	const uint64_t abi = *(*word)++;

	if (abi == PERF_SAMPLE_REGS_ABI_NONE)
		mask = 0;
	return (struct sampled_registers){
		.abi = abi,
		.mask = mask,
		.values = take_words(word, (size_t)__builtin_popcountll(mask)).at,
	};
}

void sample_tail_parse(const union attr *attr, struct word_span words, struct sample_tail *ret)
{
	const uint64_t type = attr->perf.sample_type;
	const uint64_t *word = words.at;

	*ret = (struct sample_tail){ 0 };
	if (type & PERF_SAMPLE_CALLCHAIN) {
		const size_t length = (size_t)*word++;

		ret->chain = take_words(&word, length);
	}
	if (type & PERF_SAMPLE_RAW)
		ret->raw = take_raw(&word);
	if (type & PERF_SAMPLE_REGS_USER)
		ret->user_registers = take_registers(&word, attr->perf.sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER)
		ret->stack = take_stack(&word);
	if (type & PERF_SAMPLE_WEIGHT_TYPE)
		ret->weight = *word++;
	if (type & PERF_SAMPLE_DATA_SRC)
		ret->data_source = *word++;
	if (type & PERF_SAMPLE_TRANSACTION)
		ret->transaction = *word++;
	if (type & PERF_SAMPLE_REGS_INTR)
		ret->interrupt_registers = take_registers(&word, attr->perf.sample_regs_intr);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		ret->physical_address = *word++;
	if (type & PERF_SAMPLE_CGROUP)
		ret->cgroup = *word++;
	if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
		ret->data_page_size = *word++;
	ret->rest = take_words(&word, (size_t)(words.at + words.n - word));
}

static uint64_t *put_span(uint64_t *word, struct word_span span)
{
	if (span.n > 0)
		memcpy(word, span.at, span.n * sizeof(*word));
	return word + span.n;
}

/* The host may have been asked for parts that the program has excluded. */
static uint64_t *put_chain(const struct perf_event_attr *attr, struct word_span chain,
			   uint64_t *word)
{
	uint64_t *length = word++;
	bool is_wanted = true;

	for (size_t i = 0; i < chain.n; i++) {
		if (chain.at[i] == (uint64_t)PERF_CONTEXT_KERNEL)
			is_wanted = !attr->exclude_callchain_kernel;
		if (chain.at[i] == (uint64_t)PERF_CONTEXT_USER)
			is_wanted = !attr->exclude_callchain_user;
		if (is_wanted)
			*word++ = chain.at[i];
	}
	*length = (uint64_t)(word - length - 1);
	return word;
}

void sampled_registers_spread(const struct sampled_registers *registers, uint64_t *ret)
{
	const uint64_t *value = registers->values;

	for (uint64_t left = registers->mask; left != 0; left &= left - 1)
		ret[__builtin_ctzll(left)] = *value++;
}

static uint64_t *put_registers(const struct sampled_registers *registers, uint64_t mask,
			       uint64_t *word)
{
	uint64_t values[64] = { 0 };

	*word++ = registers->abi;
	if (registers->abi == PERF_SAMPLE_REGS_ABI_NONE)
		return word;
	sampled_registers_spread(registers, values);
	for (uint64_t left = mask; left != 0; left &= left - 1)
		*word++ = values[__builtin_ctzll(left)];
	return word;
}

size_t sample_tail_build(const union attr *attr, const struct sample_tail *tail, uint64_t *words)
{
	const struct perf_event_attr *perf = &attr->perf;
	const uint64_t type = perf->sample_type;
	uint64_t *word = words;

	if (type & PERF_SAMPLE_CALLCHAIN)
		word = put_chain(perf, tail->chain, word);
	if (type & PERF_SAMPLE_RAW)
		word = put_span(word, tail->raw);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		word = put_span(word, tail->branches);
	if (type & PERF_SAMPLE_REGS_USER)
		word = put_registers(&tail->user_registers, perf->sample_regs_user, word);
	if (type & PERF_SAMPLE_STACK_USER)
		word = put_span(word, tail->stack);
	if (type & PERF_SAMPLE_WEIGHT_TYPE)
		*word++ = tail->weight;
	if (type & PERF_SAMPLE_DATA_SRC)
		*word++ = tail->data_source;
	if (type & PERF_SAMPLE_TRANSACTION)
		*word++ = tail->transaction;
	if (type & PERF_SAMPLE_REGS_INTR)
		word = put_registers(&tail->interrupt_registers, perf->sample_regs_intr, word);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		*word++ = tail->physical_address;
	if (type & PERF_SAMPLE_CGROUP)
		*word++ = tail->cgroup;
	if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
		*word++ = tail->data_page_size;
	return (size_t)(put_span(word, tail->rest) - words);
}

struct word_span sample_tail_chain_part(const struct sample_tail *tail, uint64_t context)
{
	struct word_span part = { 0 };

	for (size_t i = 0; i < tail->chain.n; i++) {
		const uint64_t *word = &tail->chain.at[i];

		if (part.at && *word >= (uint64_t)PERF_CONTEXT_MAX)
			break;
		if (part.at)
			part.n++;
		else if (*word == context)
			part.at = word + 1;
	}
	return part;
}

struct word_span sample_tail_stack(const struct sample_tail *tail)
{
	const struct word_span *field = &tail->stack;

	if (field->n < 2)
		return (struct word_span){ 0 };
	return (struct word_span){ .at = field->at + 1,
				   .n = (size_t)field->at[field->n - 1] / sizeof(uint64_t) };
}
