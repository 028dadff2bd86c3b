#include "emu/payload/operation.h"

#include "emu/payload/random.h"
#include "emu/payload/route.h"

enum {
	LONGEST_LOOK_AHEAD = 32,
	SMALL_PAGE_SIZE = 4096,
};

static uint64_t physical_address(const struct program *program, const struct region *region,
				 uint64_t address)
{
	const uint64_t offset = address % SMALL_PAGE_SIZE;
	uint64_t page = scramble_pair((uint64_t)program->process, address - offset);

	if (region && region->is_shared)
		page = scramble_pair(region->inode,
				     region->offset + address - offset - region->start);
	return page * SMALL_PAGE_SIZE + offset;
}

static uint64_t address_of(const struct task_snapshot *snapshot,
			   const struct memory_operand *operand)
{
	uint64_t address = operand->displacement;

	if (operand->base != NO_REGISTER)
		address += snapshot->registers[operand->base];
	if (operand->index != NO_REGISTER)
		address += snapshot->registers[operand->index] * operand->scale;
	return address;
}

/* The registers are those of a nearby moment, so an address counts only if it is mapped. */
static bool try_access(const struct task_snapshot *snapshot,
		       const struct decoded_instruction *instruction, struct operation *operation)
{
	const bool stores = operation->kind == OPERATION_STORE;
	const struct memory_operand *operand = stores ? &instruction->store : &instruction->load;

	if (operand->size == 0)
		return false;

	const uint64_t address = address_of(snapshot, operand);
	const struct region *region = program_region(snapshot->program, address);

	if (!region || !region->is_readable || (stores && !region->is_writable))
		return false;
	operation->address = address;
	operation->physical_address = physical_address(snapshot->program, region, address);
	operation->size = operand->size;
	operation->is_locked = instruction->is_locked;
	return true;
}

static bool try_instruction(const struct task_snapshot *snapshot,
			    const struct decoded_instruction *instruction,
			    struct operation *operation)
{
	if (operation->kind == OPERATION_BRANCH) {
		operation->address = instruction->target;
		operation->is_decoded = instruction->target != 0;
	} else {
		operation->is_decoded = try_access(snapshot, instruction, operation);
	}
	if (operation->is_decoded)
		operation->ip = instruction->address;
	return operation->is_decoded;
}

static bool find_in_code(const struct task_snapshot *snapshot, struct operation *operation)
{
	const struct code_route *loop = route_find(snapshot->program, snapshot->ip, snapshot->ip);
	uint64_t address = snapshot->ip;

	/* An interrupt waits for a slow instruction to finish, and so points at the one after it.
	 */
	if (loop->exists && try_instruction(snapshot, &loop->last, operation))
		return true;
	for (size_t i = 0; i < LONGEST_LOOK_AHEAD; i++) {
		const struct decoded_instruction next =
			program_instruction(snapshot->program, address);

		if (try_instruction(snapshot, &next, operation))
			return true;
		if (next.flow == FLOW_JUMP ||
		    (next.flow == FLOW_CONDITIONAL && next.target < address))
			address = next.target;
		else if (next.flow == FLOW_NEXT || next.flow == FLOW_CONDITIONAL)
			address += next.size;
		else
			return false;
	}
	return false;
}

struct operation operation_find(const struct task_snapshot *snapshot, enum operation_kind kind)
{
	struct operation operation = { .kind = kind, .ip = snapshot->ip };

	if (kind == OPERATION_OTHER)
		return operation;
	if (kind == OPERATION_FETCH) {
		operation.address = snapshot->ip;
	} else if (snapshot->is_native && !snapshot->is_in_kernel &&
		   find_in_code(snapshot, &operation)) {
		return operation;
	} else if (kind == OPERATION_BRANCH || !snapshot->has_registers) {
		operation.kind = OPERATION_OTHER;
		return operation;
	} else {
		operation.address = snapshot->registers[host_registers.stack_pointer];
		operation.size = sizeof(uint64_t);
	}
	operation.physical_address = physical_address(snapshot->program, NULL, operation.address);
	return operation;
}
