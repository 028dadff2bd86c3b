#include "emu/cpu/stubs.h"

#include <errno.h>
#include <string.h>

#include "base/buf.h"
#include "emu/cpu/routines.h"

/* lea -128(%rsp), %rsp */
static const uint8_t skip_red_zone[] = { 0x48, 0x8d, 0x64, 0x24, 0x100 - RED_ZONE_SIZE };

/* Code that is to be at @address. */
struct assembly {
	struct buf code;
	uint64_t address;
	uint64_t bias;
	bool is_out_of_reach;
	uint64_t routines[INSTRUCTION_FIXED]; /* By the kind of site; 0 until one needs it. */
};

static uint64_t here(const struct assembly *out)
{
	return out->address + out->code.size;
}

static void add_byte(struct assembly *out, uint8_t byte)
{
	buf_add(&out->code, &byte, 1);
}

/* For an instruction that ends at @end. */
static void add_displacement(struct assembly *out, uint64_t target, uint64_t end)
{
	const int64_t distance = (int64_t)(target - end);
	const int32_t displacement = (int32_t)distance;

	out->is_out_of_reach |= displacement != distance;
	buf_add(&out->code, &displacement, sizeof(displacement));
}

static void add_jump(struct assembly *out, uint8_t opcode, uint64_t target)
{
	add_byte(out, opcode);
	add_displacement(out, target, here(out) + sizeof(int32_t));
}

static void add_moved(struct assembly *out, const struct instruction *instruction)
{
	const size_t before = instruction->displacement_at;
	const size_t after = before + sizeof(int32_t);
	const uint64_t end = here(out) + instruction->size;

	if (instruction->kind == INSTRUCTION_BRANCH) {
		add_byte(out, OPCODE_ESCAPE);
		add_jump(out, OPCODE_LONG_BRANCH | instruction->condition,
			 out->bias + instruction->target);
	} else if (instruction->kind == INSTRUCTION_JUMP) {
		add_jump(out, OPCODE_JUMP, out->bias + instruction->target);
	} else if (instruction->displacement_at) {
		buf_add(&out->code, instruction->bytes, before);
		add_displacement(out, out->bias + instruction->mention, end);
		buf_add(&out->code, instruction->bytes + after, instruction->size - after);
	} else {
		buf_add(&out->code, instruction->bytes, instruction->size);
	}
}

/* Gives the stub's address. */
static uint64_t add_stub(struct assembly *out, const struct detour *detour)
{
	if (!out->routines[detour->kind]) {
		const struct routine routine = routine_for(detour->kind);

		out->routines[detour->kind] = here(out);
		buf_add(&out->code, routine.code, routine.size);
	}

	const uint64_t start = here(out);

	for (size_t i = 0; i < detour->count; i++) {
		if (detour->instructions[i].address == detour->site) {
			buf_add(&out->code, skip_red_zone, sizeof(skip_red_zone));
			add_jump(out, OPCODE_CALL, out->routines[detour->kind]);
		} else {
			add_moved(out, &detour->instructions[i]);
		}
	}
	add_jump(out, OPCODE_JUMP, out->bias + detour_end(detour));
	return start;
}

size_t stubs_size(const struct code_segment *segment)
{
	struct assembly out = { .address = segment->code.end };

	VEC_EACH(detour, &segment->detours)
		add_stub(&out, detour);

	const size_t size = out.code.size;

	buf_free(&out.code);
	return size;
}

enum site_state stubs_site_state(const struct address_space *space, struct placed_segment placed,
				 const struct detour *detour)
{
	const uint64_t start = detour_start(detour);
	uint8_t bytes[MAX_DISPLACED * MAX_INSTRUCTION_SIZE];
	bool is_same = true;

	if (address_space_read(space, placed.bias + start, bytes, detour_end(detour) - start) < 0)
		return SITE_CHANGED;
	for (const struct instruction *each = detour->instructions;
	     each < detour->instructions + detour->count; each++)
		is_same &= memcmp(bytes + (each->address - start), each->bytes, each->size) == 0;
	if (!is_same) {
		const uint8_t our_opcode = detour->padding ? OPCODE_SHORT_JUMP : OPCODE_JUMP;

		return bytes[0] == our_opcode ? SITE_PATCHED : SITE_CHANGED;
	}
	if (detour->padding &&
	    (address_space_read(space, placed.bias + detour->padding, bytes, JUMP_SIZE) < 0 ||
	     memcmp(bytes, detour->padding_bytes, JUMP_SIZE) != 0))
		return SITE_CHANGED;
	return SITE_AS_IN_FILE;
}

/* The site is written last, so that a failure leaves code that still runs. */
static int write_jumps(const struct address_space *space, uint64_t bias,
		       const struct detour *detour, uint64_t stub)
{
	const uint64_t start = detour_start(detour);
	struct assembly out = { .address = bias + (detour->padding ? detour->padding : start) };
	int r = -ERANGE;

	add_jump(&out, OPCODE_JUMP, stub);
	if (!out.is_out_of_reach)
		r = address_space_write(space, out.address, out.code.data, out.code.size);
	buf_free(&out.code);
	if (r < 0 || !detour->padding)
		return r;

	const uint8_t hop[SHORT_JUMP_SIZE] = {
		OPCODE_SHORT_JUMP, (uint8_t)(detour->padding - (start + SHORT_JUMP_SIZE))
	};

	return address_space_write(space, bias + start, hop, sizeof(hop));
}

int stubs_install(const struct address_space *space, struct placed_segment placed, uint64_t area,
		  struct detours *skipped)
{
	const struct detours *detours = &placed.segment->detours;
	struct assembly out = { .address = area, .bias = placed.bias };
	AUTO_FREE uint64_t *stubs = xcalloc(detours->n, sizeof(*stubs));
	int r = -ERANGE;

	for (size_t i = 0; i < detours->n; i++)
		stubs[i] = add_stub(&out, &detours->at[i]);
	if (!out.is_out_of_reach)
		r = address_space_write(space, area, out.code.data, out.code.size);
	buf_free(&out.code);

	for (size_t i = 0; i < detours->n && r == 0; i++) {
		if (stubs_site_state(space, placed, &detours->at[i]) == SITE_AS_IN_FILE)
			r = write_jumps(space, placed.bias, &detours->at[i], stubs[i]);
		else
			VEC_PUSH(skipped, detours->at[i]);
	}
	return r;
}
