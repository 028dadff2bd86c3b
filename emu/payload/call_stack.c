#include "emu/payload/call_stack.h"

enum {
	WORD_SIZE = sizeof(uint64_t)
};

struct call_stack call_stack_start(const struct task_snapshot *snapshot)
{
	const uint64_t *registers = snapshot->registers;
	struct call_stack stack = { .snapshot = snapshot,
				    .address = registers[host_registers.program_counter] };

	stack.resumes_at = stack.address;
	if (snapshot->is_native && host_registers.frame_pointer != NO_REGISTER) {
		stack.stack_pointer = registers[host_registers.stack_pointer];
		stack.frame_pointer = registers[host_registers.frame_pointer];
	}
	return stack;
}

static bool read_stack(const struct task_snapshot *snapshot, uint64_t address, uint64_t *ret)
{
	const uint64_t offset = address - snapshot->registers[host_registers.stack_pointer];

	if (offset % WORD_SIZE != 0 || offset / WORD_SIZE >= snapshot->stack_words)
		return false;
	*ret = snapshot->stack[offset / WORD_SIZE];
	return true;
}

/* False if @return_address can't be one. */
static bool find_call(const struct task_snapshot *snapshot, uint64_t return_address,
		      struct branch *ret)
{
	static const uint8_t sizes_of_calls[] = { 5, 2, 3, 6, 7, 4, 8 };
	struct program *program = snapshot->program;
	const struct region *region = program_region(program, return_address);

	if (program_has_map(program) && !(region && region->is_executable))
		return false;
	if (!snapshot->is_native || program_instruction(program, return_address).size == 0) {
		*ret = (struct branch){ .from = return_address - host_registers.call_size,
					.flow = FLOW_CALL,
					.size = host_registers.call_size };
		return return_address > host_registers.call_size;
	}
	for (size_t i = 0; i < ARRAY_SIZE(sizes_of_calls); i++) {
		const struct decoded_instruction call =
			program_instruction(program, return_address - sizes_of_calls[i]);

		if (flow_is_call(call.flow) && call.size == sizes_of_calls[i]) {
			*ret = (struct branch){ .from = call.address,
						.to = call.target,
						.flow = call.flow,
						.size = call.size };
			return true;
		}
	}
	return false;
}

static uint64_t address_of(const struct call_stack *stack, struct stack_place place)
{
	if (place.base == PLACE_FROM_FRAME_POINTER)
		return stack->frame_pointer + (uint64_t)place.offset;
	return stack->stack_pointer + (uint64_t)place.offset;
}

static bool unwind(struct call_stack *stack, struct stack_place return_address,
		   struct stack_place callers_frame_pointer, struct branch *ret)
{
	const uint64_t slot = address_of(stack, return_address);
	uint64_t resumes_at;

	if (return_address.base == PLACE_UNKNOWN || slot < stack->stack_pointer ||
	    !read_stack(stack->snapshot, slot, &resumes_at) ||
	    !find_call(stack->snapshot, resumes_at, ret))
		return false;
	if (callers_frame_pointer.base != PLACE_UNKNOWN)
		read_stack(stack->snapshot, address_of(stack, callers_frame_pointer),
			   &stack->frame_pointer);
	stack->stack_pointer = slot + WORD_SIZE;
	return true;
}

static bool step_by_stack(struct call_stack *stack, struct branch *ret)
{
	const struct stack_place frame = { .base = PLACE_FROM_FRAME_POINTER };
	const struct stack_place above_frame = { .base = frame.base, .offset = WORD_SIZE };
	const struct code_route *route =
		route_find(stack->snapshot->program, stack->resumes_at, ROUTE_TO_RETURN);

	if (unwind(stack, route->return_address, route->callers_frame_pointer, ret))
		return true;
	return unwind(stack, above_frame, frame, ret);
}

static bool step_by_chain(struct call_stack *stack, struct branch *ret)
{
	const struct task_snapshot *snapshot = stack->snapshot;

	stack->stack_pointer = 0;
	if (stack->chain_position + 1 >= snapshot->user_chain_length)
		return false;
	return find_call(snapshot, snapshot->user_chain[++stack->chain_position], ret);
}

bool call_stack_step(struct call_stack *stack, struct branch *ret)
{
	const struct task_snapshot *snapshot = stack->snapshot;

	if (stack->stack_pointer != 0 && step_by_stack(stack, ret)) {
		/* The chain leaves out the caller of each function that keeps no frame pointer. */
		if (stack->chain_position + 1 < snapshot->user_chain_length &&
		    snapshot->user_chain[stack->chain_position + 1] == ret->from + ret->size)
			stack->chain_position++;
	} else if (!step_by_chain(stack, ret)) {
		return false;
	}
	stack->address = ret->from;
	stack->resumes_at = ret->from + ret->size;
	return true;
}
