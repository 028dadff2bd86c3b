#include "emu/payload/route.h"

#include <string.h>

#include "emu/payload/random.h"

enum {
	/* These count instructions. Most code is in no short loop, so that search mostly fails. */
	LONGEST_SEARCH = 512,
	LONGEST_SEARCH_FOR_LOOP = 128,

	SEEN_SLOTS = 2 * LONGEST_SEARCH,
	CACHED_ROUTES = 1 << 12,
};

struct cached_route {
	uint64_t code_serial;
	uint64_t start;
	uint64_t goal;
	struct code_route route;
};

/* An instruction on the way so far. */
struct route_step {
	struct decoded_instruction instruction;
	unsigned int tried; /* How many of its successors. */
	uint64_t next;      /* The last of those. */
};

struct route_cache {
	struct cached_route routes[CACHED_ROUTES];

	/* The present search. */
	struct route_step way[LONGEST_SEARCH];
	size_t length;
	uint64_t seen[SEEN_SLOTS];
};

struct route_cache *route_cache_new(void)
{
	return xcalloc(1, sizeof(struct route_cache));
}

void route_cache_free(struct route_cache *cache)
{
	free(cache);
}

/* Says whether @address is new to this search. */
static bool see(struct route_cache *cache, uint64_t address)
{
	size_t slot = scramble(address) % SEEN_SLOTS;

	for (; cache->seen[slot] != 0; slot = (slot + 1) % SEEN_SLOTS)
		if (cache->seen[slot] == address)
			return false;
	cache->seen[slot] = address;
	return true;
}

/* Where the instruction goes: its likelier successor first. 0 if it has no further one. */
static uint64_t successor(const struct decoded_instruction *instruction, unsigned int index)
{
	const uint64_t following = instruction->address + instruction->size;
	const bool goes_back = instruction->target <= instruction->address;

	if (instruction->flow == FLOW_CONDITIONAL && index < 2)
		return goes_back == (index == 0) ? instruction->target : following;
	if (index > 0)
		return 0;
	if (instruction->flow == FLOW_JUMP)
		return instruction->target;
	if (instruction->flow == FLOW_NEXT || flow_is_call(instruction->flow))
		return following;
	return 0;
}

/* A depth-first search. It leaves the way in @cache. */
static bool search(struct route_cache *cache, struct program *program, uint64_t start,
		   uint64_t goal)
{
	size_t left = start == goal ? LONGEST_SEARCH_FOR_LOOP : LONGEST_SEARCH;

	memset(cache->seen, 0, sizeof(cache->seen));
	see(cache, start);
	cache->way[0] = (struct route_step){ .instruction = program_instruction(program, start) };
	cache->length = 1;
	while (cache->length > 0 && left > 1 && program_spend(program)) {
		struct route_step *step = &cache->way[cache->length - 1];
		const enum control_flow flow = step->instruction.flow;

		if (goal == ROUTE_TO_RETURN && (flow == FLOW_RETURN || flow == FLOW_IMPORT))
			return true;
		step->next = successor(&step->instruction, step->tried++);
		if (step->next == 0) {
			cache->length--;
			continue;
		}
		if (step->next == goal)
			return true;
		if (!see(cache, step->next))
			continue;

		const struct decoded_instruction next = program_instruction(program, step->next);

		left--;
		/* The call was of a function such as abort(), and another function follows. */
		if (!(flow_is_call(flow) && next.is_filler))
			cache->way[cache->length++] = (struct route_step){ .instruction = next };
	}
	return false;
}

static void list_branches(const struct route_cache *cache, struct code_route *route)
{
	for (size_t i = cache->length; i > 0 && route->branch_count < MAX_ROUTE_BRANCHES; i--) {
		const struct route_step *step = &cache->way[i - 1];
		const struct decoded_instruction *instruction = &step->instruction;
		const bool is_taken = instruction->target != 0 && step->next == instruction->target;

		if (is_taken || flow_is_call(instruction->flow))
			route->branches[route->branch_count++] =
				(struct branch){ .from = instruction->address,
						 .to = instruction->target,
						 .flow = instruction->flow,
						 .size = instruction->size };
	}
}

static bool is_same_place(struct stack_place a, struct stack_place b)
{
	return a.base == b.base && a.offset == b.offset;
}

/* Follows both pointers to the function's end, where the stack pointer is at its return address. */
static void follow_stack(const struct route_cache *cache, struct code_route *route)
{
	struct stack_place stack = { .base = PLACE_FROM_STACK_POINTER };
	struct stack_place frame = { .base = PLACE_FROM_FRAME_POINTER };
	struct stack_place pushed_on_the_way = { .base = PLACE_UNKNOWN };

	for (size_t i = 0; i < cache->length; i++) {
		const struct decoded_instruction *instruction = &cache->way[i].instruction;
		const enum stack_effect effect = instruction->stack_effect;

		if (effect == STACK_FROM_FRAME || effect == STACK_LEAVE)
			stack = frame;
		if (effect == STACK_UNKNOWN)
			stack.base = PLACE_UNKNOWN;
		if (effect == STACK_SET_FRAME)
			frame = stack;
		if ((effect == STACK_POP_FRAME || effect == STACK_LEAVE) &&
		    !is_same_place(stack, pushed_on_the_way))
			route->callers_frame_pointer = stack;
		stack.offset += instruction->stack_amount;
		if (effect == STACK_PUSH_FRAME)
			pushed_on_the_way = stack;
	}
	route->return_address = stack;
}

const struct code_route *route_find(struct program *program, uint64_t start, uint64_t goal)
{
	static const struct code_route none;
	struct route_cache *cache = program->routes;
	const uint64_t hash = scramble_pair(scramble_pair(program->code_serial, start), goal);
	struct cached_route *cached = &cache->routes[hash % CACHED_ROUTES];
	struct code_route *route = &cached->route;

	if (cached->code_serial == program->code_serial && cached->start == start &&
	    cached->goal == goal)
		return route;
	if (!program_spend(program))
		return &none;
	*cached = (struct cached_route){ .code_serial = program->code_serial,
					 .start = start,
					 .goal = goal };
	route->exists = search(cache, program, start, goal);
	/* A search that was cut short is made again another time. */
	if (!program_spend(program))
		*cached = (struct cached_route){ 0 };
	if (!route->exists)
		return route;
	route->last = cache->way[cache->length - 1].instruction;
	list_branches(cache, route);
	if (goal == ROUTE_TO_RETURN)
		follow_stack(cache, route);
	return route;
}
