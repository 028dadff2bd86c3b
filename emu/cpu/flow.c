#include "emu/cpu/flow.h"

#include <string.h>

#include "emu/cpu/functions.h"

enum {
	MARK_ENTRY = 1, /* Something may jump here. */
	MARK_CODE = 2,  /* Something does jump here, so it is no data. */

	/* Padding fills up to a multiple of this, at least. */
	CODE_ALIGNMENT = 8,
	/* A table of addresses has ended once this many in a row lead out of its function. */
	MAX_STRAY_ENTRIES = 256,
	MAX_TABLE_ENTRIES = 65536,

	/* The search for far jumps asks of each target whether its block matters. */
	BLOCK_SHIFT = 8,
	BLOCK_COUNT = 65536,
};

static void mark(struct flow *flow, uint64_t address, uint8_t marks)
{
	if (range_has(flow->code, address))
		flow->marks[address - flow->code.start] |= marks;
}

static bool has_mark(const struct flow *flow, uint64_t address, uint8_t marks)
{
	return range_has(flow->code, address) && (flow->marks[address - flow->code.start] & marks);
}

static bool decode_at(const struct flow *flow, uint64_t address, uint64_t end,
		      struct instruction *ret)
{
	const uint8_t *bytes =
		address < end ? elf_bytes(flow->image, address, end - address) : NULL;

	return bytes && instruction_decode(bytes, end - address, address, ret);
}

/* The instruction that holds @address. False if the function can't be decoded that far. */
static bool decode_holder(const struct flow *flow, const struct address_range *function,
			  uint64_t address, struct instruction *ret)
{
	for (uint64_t at = function->start; decode_at(flow, at, function->end, ret);
	     at += ret->size)
		if (instruction_end(ret) > address)
			return true;
	return false;
}

/* For an @address in no function, such as one in the C library's start-up code. */
static struct address_range after_last_function(const struct flow *flow, uint64_t address)
{
	const size_t next = functions_search(&flow->functions, address);

	return (struct address_range){ next > 0 ? flow->functions.at[next - 1].end
						: flow->code.start,
				       flow->code.end };
}

/* Jump tables. Any address that a function mentions may be that of one. */

static int compare_address(const void *key, const void *item)
{
	const uint64_t address = *(const uint64_t *)key;
	const struct instruction *instruction = item;

	return (address > instruction->address) - (address < instruction->address);
}

static void mark_table_of_offsets(struct flow *flow, const struct function_flow *function,
				  uint64_t table)
{
	int32_t offset;

	for (size_t i = 0;
	     i < MAX_TABLE_ENTRIES &&
	     elf_read(flow->image, table + i * sizeof(offset), &offset, sizeof(offset));
	     i++) {
		const uint64_t target = table + (uint64_t)offset;

		if (!range_has(flow->code, target))
			return;
		if (range_has(function->bounds, target) &&
		    !VEC_SEARCH(&function->instructions, &target, compare_address))
			return;
		mark(flow, target, MARK_ENTRY | MARK_CODE);
	}
}

/* It may have holes, and entries that lead to the function's cold part. */
static void mark_table_of_addresses(struct flow *flow, const struct function_flow *function,
				    uint64_t table)
{
	const struct address_range rest = elf_rest_of_segment(flow->image, table);
	const uint8_t *bytes = elf_bytes(flow->image, table, rest.end - table);
	const size_t count = MIN((rest.end - table) / sizeof(uint64_t), MAX_TABLE_ENTRIES);
	uint64_t previous = 0;
	uint64_t target;
	size_t strays = 0;

	for (size_t i = 0; bytes && i < count && strays < MAX_STRAY_ENTRIES; i++) {
		memcpy(&target, bytes + i * sizeof(target), sizeof(target));
		if (range_has(function->bounds, target))
			strays = 0;
		else if (target != previous || !range_has(flow->code, target))
			strays++;
		mark(flow, target, MARK_ENTRY | MARK_CODE);
		previous = target;
	}
}

static bool computes_jumps(const struct function_flow *function)
{
	VEC_EACH(instruction, &function->instructions)
		if (instruction->kind == INSTRUCTION_COMPUTED_JUMP)
			return true;
	return false;
}

static void mark_entries(struct flow *flow, struct function_flow *function)
{
	const bool has_tables = computes_jumps(function);
	const bool has_fixed_addresses = flow->image->header->e_type == ET_EXEC;

	mark(flow, function->bounds.start, MARK_ENTRY | MARK_CODE);
	VEC_EACH(instruction, &function->instructions) {
		const uint64_t mention = instruction->mention;

		if (instruction->target)
			mark(flow, instruction->target, MARK_ENTRY | MARK_CODE);
		if (!mention || (!instruction->displacement_at && !has_fixed_addresses))
			continue;
		mark(flow, mention, MARK_ENTRY);
		if (!has_tables)
			continue;
		if (range_has(function->bounds, mention))
			function->has_unknown_entries = true;
		mark_table_of_offsets(flow, function, mention);
		mark_table_of_addresses(flow, function, mention);
	}
}

/* Decoding. */

/* @limit is where the next function begins, since padding may lie between two. */
static void note_padding(struct flow *flow, uint64_t start, uint64_t limit)
{
	struct instruction next;
	uint64_t end = start;

	while (decode_at(flow, end, limit, &next) && instruction_pads(&next))
		end += next.size;
	if (end - start >= JUMP_SIZE && end % CODE_ALIGNMENT == 0)
		VEC_PUSH(&flow->paddings, (struct address_range){ start, end });
}

static void decode_function(struct flow *flow, size_t index)
{
	if (flow->decoded[index])
		return;

	struct function_flow *function = arena_alloc(&flow->arena, 1, sizeof(*function));
	const bool is_last = index + 1 == flow->functions.n;
	const uint64_t limit = is_last ? flow->code.end : flow->functions.at[index + 1].start;
	struct instruction instruction;
	uint64_t at;

	flow->decoded[index] = function;
	function->bounds = flow->functions.at[index];
	for (at = function->bounds.start; decode_at(flow, at, function->bounds.end, &instruction);
	     at += instruction.size) {
		VEC_PUSH(&function->instructions, instruction);
		if (instruction_ends_flow(&instruction))
			note_padding(flow, instruction_end(&instruction), limit);
	}
	function->has_unknown_entries = at != function->bounds.end;
	mark_entries(flow, function);
}

/* Jumps from elsewhere: a compiler moves a function's cold blocks far away, and they jump back. */

static bool any_range_has(const struct address_ranges *ranges, uint64_t address)
{
	VEC_EACH(range, ranges)
		if (range_has(*range, address))
			return true;
	return false;
}

/* The bytes at @source would be a displacement to @target. Decoding may show that they are not. */
static void follow_suspect(struct flow *flow, uint64_t source, uint64_t target)
{
	const struct address_range *callee = functions_find(&flow->functions, target);
	const struct address_range *caller = functions_find(&flow->functions, source);
	struct instruction holder;

	if ((callee && callee->start == target) || (caller && caller == callee))
		return;

	const struct address_range around = caller ? *caller : after_last_function(flow, source);

	if (decode_holder(flow, &around, source, &holder) && holder.target != target &&
	    holder.mention != target)
		return;
	mark(flow, target, MARK_ENTRY);
	/* Its jump tables may lead here too. */
	if (caller)
		decode_function(flow, (size_t)(caller - flow->functions.at));
}

/* Whether the two bytes before @displacement fit a call, a jump, or a RIP-relative operand. */
static bool may_be_displacement(const uint8_t *displacement)
{
	const uint8_t last = displacement[-1];
	const uint8_t rip_relative_mask = 0xc7;
	const uint8_t rip_relative = 0x05;

	return last == OPCODE_CALL || last == OPCODE_JUMP ||
	       (displacement[-2] == OPCODE_ESCAPE && (last & 0xf0) == OPCODE_LONG_BRANCH) ||
	       (last & rip_relative_mask) == rip_relative;
}

/* Decoding all of a large program takes seconds, so this tries each byte as a displacement. */
static void follow_far_jumps(struct flow *flow, const struct address_ranges *watched)
{
	const size_t size = flow->code.end - flow->code.start;
	const uint64_t first_end = flow->code.start + sizeof(int32_t);
	const uint8_t *bytes = elf_bytes(flow->image, flow->code.start, size);
	AUTO_FREE bool *block_matters = xcalloc(BLOCK_COUNT, sizeof(*block_matters));
	int32_t displacement;

	VEC_EACH(range, watched)
		for (uint64_t block = range->start >> BLOCK_SHIFT;
		     block <= range->end >> BLOCK_SHIFT; block++)
			block_matters[block % BLOCK_COUNT] = true;
	for (size_t i = 2; i + sizeof(displacement) <= size; i++) {
		memcpy(&displacement, bytes + i, sizeof(displacement));

		const uint64_t target = first_end + i + (uint64_t)displacement;

		if (__builtin_expect(block_matters[(target >> BLOCK_SHIFT) % BLOCK_COUNT], false) &&
		    may_be_displacement(bytes + i) && any_range_has(watched, target))
			follow_suspect(flow, flow->code.start + i, target);
	}
}

/* Another file may call any symbol, and data may hold any address that the loader relocates. */
static void mark_named_addresses(struct flow *flow, const struct address_ranges *watched,
				 const Elf64_Shdr *section)
{
	size_t count;
	const Elf64_Sym *symbols = elf_symbols(flow->image, section, &count);

	for (size_t i = 0; i < count; i++) {
		const bool is_function = ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC;

		if (any_range_has(watched, symbols[i].st_value))
			mark(flow, symbols[i].st_value, MARK_ENTRY | (is_function ? MARK_CODE : 0));
	}

	const Elf64_Rela *relocations = elf_relocations(flow->image, section, &count);

	for (size_t i = 0; i < count; i++)
		if (ELF64_R_TYPE(relocations[i].r_info) == R_X86_64_RELATIVE &&
		    any_range_has(watched, (uint64_t)relocations[i].r_addend))
			mark(flow, (uint64_t)relocations[i].r_addend, MARK_ENTRY);
}

/* Decodes each function that a short jump can reach from the site, or come from. */
static void study_site(struct flow *flow, uint64_t site, struct address_ranges *watched)
{
	const struct address_range *function = functions_find(&flow->functions, site);
	const uint64_t reach = 2 * (uint64_t)SHORT_REACH;
	struct instruction holder;

	if (!function)
		return;
	if (decode_holder(flow, function, site, &holder) && holder.address != site &&
	    holder.kind != INSTRUCTION_CPUID && holder.kind != INSTRUCTION_RDPMC) {
		VEC_PUSH(&flow->lookalikes, site);
		return;
	}

	const uint64_t low = site - MIN(site, reach);
	const struct address_range range = { MIN(low, function->start),
					     MAX(site + reach, function->end) };

	for (size_t i = functions_search(&flow->functions, low);
	     i < flow->functions.n && flow->functions.at[i].start <= site + reach; i++)
		decode_function(flow, i);
	if (watched->n > 0 && range_has(watched->at[watched->n - 1], range.start))
		watched->at[watched->n - 1].end = MAX(watched->at[watched->n - 1].end, range.end);
	else
		VEC_PUSH(watched, range);
}

void flow_study(struct flow *flow, const struct elf_image *image, struct address_range code,
		const struct addresses *sites)
{
	AUTO_VEC struct address_ranges watched = { 0 };

	*flow = (struct flow){ .image = image, .code = code };
	functions_list(image, code, sites, &flow->functions);
	flow->decoded = xcalloc(flow->functions.n + 1, sizeof(*flow->decoded));
	flow->marks = xcalloc(code.end - code.start, sizeof(*flow->marks));
	VEC_EACH(site, sites)
		study_site(flow, *site, &watched);
	if (watched.n == 0)
		return;
	follow_far_jumps(flow, &watched);
	for (size_t i = 0; i < image->section_count; i++)
		mark_named_addresses(flow, &watched, &image->sections[i]);
}

void flow_free(struct flow *flow)
{
	for (size_t i = 0; i < flow->functions.n; i++)
		if (flow->decoded[i])
			free(flow->decoded[i]->instructions.at);
	free(flow->functions.at);
	free(flow->decoded);
	free(flow->paddings.at);
	free(flow->lookalikes.at);
	free(flow->marks);
	arena_free(&flow->arena);
}

const struct function_flow *flow_function(const struct flow *flow, uint64_t site)
{
	const struct address_range *function = functions_find(&flow->functions, site);

	return function ? flow->decoded[function - flow->functions.at] : NULL;
}

bool flow_enters(const struct flow *flow, struct address_range range)
{
	for (uint64_t address = range.start; address < range.end; address++)
		if (has_mark(flow, address, MARK_ENTRY))
			return true;
	return false;
}

bool flow_reaches(const struct flow *flow, const struct function_flow *function, size_t index)
{
	const struct instruction *instruction = &function->instructions.at[index];

	/* The function's first instruction has the mark, so this ends there at the latest. */
	while (!has_mark(flow, instruction->address, MARK_CODE))
		if (instruction_ends_flow(--instruction))
			return false;
	return true;
}

bool flow_suggests_code(const struct flow *flow, uint64_t site)
{
	const struct address_range around = after_last_function(flow, site);
	struct instruction holder;

	return decode_holder(flow, &around, site, &holder) && holder.address == site;
}
