#include "emu/payload/program.h"

#include "base/time.h"
#include "emu/payload/random.h"

enum {
	MOST_PROGRAMS = 256,

	/* A program maps much at its start. Later, an address that it lacks is mostly a stray one.
	 */
	SHORTEST_PAUSE_MS = 1,
	LONGEST_PAUSE_MS = 64,
	OLDEST_MAP_MS = 500,
	/* With many programs, they take turns. */
	PAUSE_AFTER_OTHERS_MS = 8,

	/* In steps of about 50 ns. */
	ALLOWANCE = 20000,
	COST_OF_DECODING = 8,
	COST_OF_READING = 400,

	/* In both caches, each key has one place, and drives out what is there. */
	CACHED_INSTRUCTIONS = 1 << 15,
	CACHED_BLOCKS = 1 << 10,
	BLOCK_SIZE = 4096,
};

struct code_block {
	uint64_t code_serial;
	uint64_t address;
	size_t size;
	uint8_t bytes[BLOCK_SIZE + MAX_INSTRUCTION_SIZE];
};

struct cached_instruction {
	uint64_t code_serial;
	struct decoded_instruction instruction;
};

struct programs {
	VEC(struct program) all;
	uint64_t last_serial;
	uint64_t last_map_read_at;
	size_t spent;
	struct route_cache *routes;
	struct code_block blocks[CACHED_BLOCKS];
	struct cached_instruction instructions[CACHED_INSTRUCTIONS];
};

struct programs *programs_new(struct route_cache *routes)
{
	struct programs *programs = xcalloc(1, sizeof(*programs));

	programs->routes = routes;
	return programs;
}

void programs_free(struct programs *programs)
{
	VEC_EACH(program, &programs->all)
		memory_map_free(&program->map);
	free(programs->all.at);
	free(programs);
}

static struct program *find_program(const struct programs *programs, pid_t process)
{
	VEC_EACH(program, &programs->all)
		if (program->process == process)
			return program;
	return NULL;
}

static struct program *find_room(struct programs *programs)
{
	struct program *oldest = programs->all.at;

	if (programs->all.n < MOST_PROGRAMS)
		return VEC_PUSH(&programs->all, (struct program){ 0 });
	VEC_EACH(program, &programs->all)
		if (program->used_at < oldest->used_at)
			oldest = program;
	memory_map_free(&oldest->map);
	return oldest;
}

struct program *programs_get(struct programs *programs, pid_t process, uint64_t now)
{
	struct program *program = find_program(programs, process);

	if (!program) {
		program = find_room(programs);
		*program = (struct program){ .process = process,
					     .code_serial = ++programs->last_serial,
					     .routes = programs->routes,
					     .all = programs };
	}
	program->used_at = now;
	return program;
}

void programs_enter_map(struct programs *programs, pid_t process, struct memory_map *map,
			uint64_t now)
{
	struct program *program = programs_get(programs, process, now);

	program->map_read_at = now;
	programs->last_map_read_at = now;
	program->lacks_address = false;
	program->pause_between_reads =
		MIN(2 * program->pause_between_reads, LONGEST_PAUSE_MS * NS_PER_MS);
	if (map->regions.n > 0) {
		const struct memory_map old = program->map;

		if (!memory_maps_have_same_code(&old, map)) {
			program->code_serial = ++programs->last_serial;
			program->pause_between_reads = 0;
		}
		program->map = *map;
		*map = old;
	}
	program->pause_between_reads =
		MAX(program->pause_between_reads, SHORTEST_PAUSE_MS * NS_PER_MS);
	memory_map_free(map);
}

void programs_note_exec(struct programs *programs, pid_t process)
{
	struct program *program = find_program(programs, process);

	if (program)
		program->map_read_at = 0;
}

void programs_renew_allowance(struct programs *programs)
{
	programs->spent = 0;
}

bool program_spend(const struct program *program)
{
	return program->all->spent++ < ALLOWANCE;
}

bool program_needs_map(const struct program *program, uint64_t now)
{
	const uint64_t of_any = program->all->last_map_read_at;

	if (program->map_read_at == 0)
		return true;
	if (of_any != program->map_read_at && now < of_any + PAUSE_AFTER_OTHERS_MS * NS_PER_MS)
		return false;
	if (program->lacks_address)
		return now > program->map_read_at + program->pause_between_reads;
	return now > program->map_read_at + OLDEST_MAP_MS * NS_PER_MS;
}

bool program_has_map(const struct program *program)
{
	return program->map.regions.n > 0;
}

const struct region *program_region(struct program *program, uint64_t address)
{
	const struct region *region = memory_map_find(&program->map, address);

	if (!region)
		program->lacks_address = true;
	return region;
}

/* @address is a multiple of BLOCK_SIZE, so the block starts inside @region. */
static const struct code_block *block_at(const struct program *program, const struct region *region,
					 uint64_t address)
{
	struct code_block *block =
		&program->all->blocks[scramble_pair(program->code_serial, address) % CACHED_BLOCKS];

	if (block->code_serial != program->code_serial || block->address != address) {
		block->code_serial = program->code_serial;
		block->address = address;
		program->all->spent += COST_OF_READING;
		block->size = region_read(region, program->process, address, block->bytes,
					  sizeof(block->bytes));
	}
	return block;
}

static struct decoded_instruction decode(struct program *program, uint64_t address)
{
	const struct region *region = program_region(program, address);
	const size_t offset = address % BLOCK_SIZE;

	if (!region || !region->is_executable || host_registers.frame_pointer == NO_REGISTER)
		return (struct decoded_instruction){ .address = address };

	const struct code_block *block = block_at(program, region, address - offset);

	return decoder_read(address, block->bytes + offset, MAX(block->size, offset) - offset);
}

struct decoded_instruction program_instruction(struct program *program, uint64_t address)
{
	/* Neighbours in the code are neighbours here, where they share the processor's cache. */
	const uint64_t place = scramble_pair(program->code_serial, address / BLOCK_SIZE) + address;
	struct cached_instruction *cached =
		&program->all->instructions[place % CACHED_INSTRUCTIONS];

	if (cached->code_serial != program->code_serial || cached->instruction.address != address) {
		if (!program_spend(program))
			return (struct decoded_instruction){ .address = address };
		program->all->spent += COST_OF_DECODING;
		cached->instruction = decode(program, address);
		cached->code_serial = program->code_serial;
	}
	return cached->instruction;
}
