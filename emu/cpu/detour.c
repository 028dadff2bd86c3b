#include "emu/cpu/detour.h"

#include <string.h>

static bool overlap(struct address_range a, struct address_range b)
{
	return a.start < b.end && b.start < a.end;
}

static bool is_taken(const struct detours *detours, struct address_range range)
{
	VEC_EACH(other, detours) {
		const struct address_range padding = { other->padding, other->padding + JUMP_SIZE };

		if (overlap(range,
			    (struct address_range){ detour_start(other), detour_end(other) }) ||
		    (other->padding && overlap(range, padding)))
			return true;
	}
	return false;
}

/* Room for a long jump that nothing runs, and that a short jump which ends at @from reaches. */
static uint64_t find_padding(const struct flow *flow, const struct detours *detours, uint64_t from)
{
	VEC_EACH(padding, &flow->paddings) {
		for (uint64_t at = padding->start; at + JUMP_SIZE <= padding->end;
		     at += JUMP_SIZE) {
			const struct address_range room = { at, at + JUMP_SIZE };

			/* What enters padding runs through the rest of it. */
			if (at > from + SHORT_REACH || flow_enters(flow, room))
				break;
			if (at + SHORT_REACH >= from && !is_taken(detours, room))
				return at;
		}
	}
	return 0;
}

/* Whether a stub can run it in its place, where it is or is not the last of those. */
static bool can_move(const struct instruction *instruction, bool is_last)
{
	switch (instruction->kind) {
	case INSTRUCTION_PLAIN:
	case INSTRUCTION_BRANCH:
		return true;
	case INSTRUCTION_JUMP:
	case INSTRUCTION_END:
		return is_last;
	default:
		/* A NOP in running code may be a probe's, or lead up to a landing pad. */
		return false;
	}
}

/*
 * What speaks against displacing the instructions from @first to @last, or -1 if that is not safe.
 * It is best if the jump fits in the first alone: then even a debugger's breakpoint, or a jump that
 * we know nothing of, still finds whole instructions everywhere.
 */
static int cost_of_window(const struct flow *flow, const struct detours *detours,
			  const struct instruction *site, const struct instruction *first,
			  const struct instruction *last)
{
	const struct address_range window = { first->address, instruction_end(last) };
	const int cost = (int)(last - first);

	if (window.end - window.start < JUMP_SIZE || is_taken(detours, window) ||
	    flow_enters(flow, (struct address_range){ window.start + 1, window.end }))
		return -1;
	for (const struct instruction *each = first; each <= last; each++)
		if (each != site && !can_move(each, each == last))
			return -1;
	if (first->size >= JUMP_SIZE)
		return cost;
	/* A uprobe at a function's start goes on after the first instruction that the file has. */
	if (first == flow_function(flow, site->address)->instructions.at)
		return cost + 2 * MAX_DISPLACED;
	return cost + MAX_DISPLACED;
}

static bool find_window(const struct flow *flow, const struct function_flow *function,
			const struct detours *detours, size_t index, struct detour *ret)
{
	const struct instruction *all = function->instructions.at;
	int least = -1;

	for (size_t first = index - MIN(index, MAX_DISPLACED - 1); first <= index; first++) {
		const size_t end = MIN(first + MAX_DISPLACED, function->instructions.n);

		for (size_t last = index; last < end; last++) {
			const int cost =
				cost_of_window(flow, detours, all + index, all + first, all + last);

			if (cost < 0 || (least >= 0 && cost >= least))
				continue;
			least = cost;
			ret->count = last - first + 1;
			memcpy(ret->instructions, all + first, ret->count * sizeof(*all));
		}
	}
	return least >= 0;
}

const char *detour_plan(const struct flow *flow, const struct function_flow *function, size_t index,
			struct detours *detours)
{
	const struct instruction *site = &function->instructions.at[index];
	struct detour detour = {
		.site = site->address, .kind = site->kind, .count = 1, .instructions = { *site }
	};

	if (!flow_reaches(flow, function, index))
		return "no known jump leads to it, so it may be data";
	if (flow_enters(flow, (struct address_range){ site->address + 1, instruction_end(site) }))
		return "a jump may land inside it";

	detour.padding = find_padding(flow, detours, site->address + SHORT_JUMP_SIZE);
	if (detour.padding)
		elf_read(flow->image, detour.padding, detour.padding_bytes, JUMP_SIZE);
	else if (function->has_unknown_entries)
		return "not all the jumps of its function are known";
	else if (!find_window(flow, function, detours, index, &detour))
		return "there is no room for a jump around it";
	VEC_PUSH(detours, detour);
	return NULL;
}
