#include "emu/payload/branch_stack.h"

#include "emu/machine/driver.h"
#include "emu/payload/call_stack.h"

enum {
	/* How deep it follows the calls that have returned, and how many routes it asks for. */
	DEEPEST_DETOUR = 2,
	MOST_DETOURS = 16,
	MOST_FRAMES = 2 * MAX_BRANCH_DEPTH,

	BYTES_AN_INSTRUCTION = 4,
	LONGEST_STRAIGHT_RUN = 1024,
	CYCLES_OF_MISPREDICTION = 15,
};

/* It is written backwards in time. */
struct branch_history {
	const struct branch_request *request;
	const struct task_snapshot *snapshot;
	struct branch branches[MAX_BRANCH_DEPTH];
	size_t count;
	size_t detours;
};

/* The bits of branch_sample_type that select each kind, and its type in an entry. */
static const struct branch_kind {
	uint64_t filters;
	uint8_t type;
} branch_kinds[] = {
	[FLOW_CONDITIONAL] = { PERF_SAMPLE_BRANCH_COND, PERF_BR_COND },
	[FLOW_JUMP] = { 0, PERF_BR_UNCOND },
	[FLOW_CALL] = { PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_CALL |
				PERF_SAMPLE_BRANCH_CALL_STACK,
			PERF_BR_CALL },
	[FLOW_INDIRECT_CALL] = { PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_IND_CALL |
					 PERF_SAMPLE_BRANCH_CALL_STACK,
				 PERF_BR_IND_CALL },
	[FLOW_RETURN] = { PERF_SAMPLE_BRANCH_ANY_RETURN, PERF_BR_RET },
};

static bool is_full(const struct branch_history *history)
{
	return history->count == history->request->depth;
}

static void add_branch(struct branch_history *history, struct branch branch)
{
	/* No branch is in a transaction. */
	const uint64_t every_kind = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_NO_TX;

	if (!is_full(history) &&
	    (history->request->filter & (branch_kinds[branch.flow].filters | every_kind)))
		history->branches[history->count++] = branch;
}

static void add_route(struct branch_history *history, struct code_route route,
		      unsigned int nesting);

/* A call that has returned. It is left out if its way there and back is not known. */
static void add_detour(struct branch_history *history, struct branch call, unsigned int nesting)
{
	if (call.to == 0 || nesting == DEEPEST_DETOUR || history->detours++ >= MOST_DETOURS)
		return;

	const struct code_route *route =
		route_find(history->snapshot->program, call.to, ROUTE_TO_RETURN);

	if (!route->exists || route->last.flow != FLOW_RETURN)
		return;
	add_branch(history, (struct branch){ .from = route->last.address,
					     .to = call.from + call.size,
					     .flow = FLOW_RETURN });
	add_route(history, *route, nesting + 1);
	add_branch(history, call);
}

/* @route is a copy, since a detour may drive it out of the cache. */
static void add_route(struct branch_history *history, struct code_route route, unsigned int nesting)
{
	for (size_t i = 0; i < route.branch_count && !is_full(history); i++)
		if (flow_is_call(route.branches[i].flow))
			add_detour(history, route.branches[i], nesting);
		else
			add_branch(history, route.branches[i]);
}

/* Code that is sampled in a loop has most likely gone round it many times. */
static void add_loop(struct branch_history *history, uint64_t address)
{
	const size_t first = history->count;

	add_route(history, *route_find(history->snapshot->program, address, address), 0);
	if (history->count == first)
		return;
	for (size_t i = first; !is_full(history); i++)
		history->branches[history->count++] = history->branches[i];
}

/* The way from @call to @address, in the function that it called. */
static void add_entry(struct branch_history *history, struct branch call, uint64_t address,
		      bool only_calls)
{
	const struct code_route *route = NULL;

	if (call.to != 0 && call.to != address)
		route = route_find(history->snapshot->program, call.to, address);
	/* A call through a pointer or the PLT is shown as going straight there. */
	if (!route || !route->exists)
		call.to = address;
	else if (!only_calls)
		add_route(history, *route, 0);
	add_branch(history, call);
}

static void add_user_branches(struct branch_history *history)
{
	const bool only_calls = history->request->filter & PERF_SAMPLE_BRANCH_CALL_STACK;
	struct call_stack stack = call_stack_start(history->snapshot);

	for (size_t frames = 0; frames < MOST_FRAMES && !is_full(history); frames++) {
		const uint64_t address = stack.address;
		struct branch call;

		if (!only_calls && history->snapshot->is_native)
			add_loop(history, address);
		if (is_full(history) || !call_stack_step(&stack, &call))
			return;
		add_entry(history, call, address, only_calls);
	}
}

/* The kernel's code can't be read, so only its calls are known. */
static void add_kernel_branches(struct branch_history *history)
{
	const struct task_snapshot *snapshot = history->snapshot;
	struct branch call = { .from = snapshot->ip, .flow = FLOW_CALL };

	for (size_t i = 1; i < snapshot->kernel_chain_length; i++) {
		call.to = call.from;
		call.from = snapshot->kernel_chain[i] - host_registers.call_size;
		add_branch(history, call);
	}
}

/* The time since the branch before, from the length of the code between the two. */
static double cycles_before(const struct branch_history *history, size_t index,
			    const struct workload *workload)
{
	uint64_t bytes = 0;

	if (index + 1 < history->count)
		bytes = history->branches[index].from - history->branches[index + 1].to;
	if (bytes > LONGEST_STRAIGHT_RUN)
		bytes = 0;
	return (1 + (double)bytes / BYTES_AN_INSTRUCTION) / workload->ipc;
}

static struct perf_branch_entry make_entry(const struct branch_history *history, size_t index,
					   const struct workload *workload, struct dice *dice)
{
	const struct branch *branch = &history->branches[index];
	const uint64_t filter = history->request->filter;
	const bool can_miss =
		branch->flow == FLOW_CONDITIONAL || branch->flow == FLOW_INDIRECT_CALL;
	const bool is_missed = can_miss && dice_say(dice, workload->branch_miss_rate);
	struct perf_branch_entry entry = { .from = branch->from, .to = branch->to };

	if (!(filter & PERF_SAMPLE_BRANCH_NO_FLAGS)) {
		entry.mispred = is_missed;
		entry.predicted = !is_missed;
	}
	if (history->request->has_cycles && !(filter & PERF_SAMPLE_BRANCH_NO_CYCLES)) {
		/* It is rounded by chance, so that the mean is right. */
		double cycles = cycles_before(history, index, workload) + dice_roll(dice);

		if (is_missed)
			cycles += CYCLES_OF_MISPREDICTION;
		entry.cycles = (uint16_t)MAX(MIN(cycles, UINT16_MAX), 1);
	}
	if (filter & PERF_SAMPLE_BRANCH_TYPE_SAVE)
		entry.type = branch_kinds[branch->flow].type & 0xfU;
	return entry;
}

size_t branch_stack_make(const struct branch_request *request, const struct task_snapshot *snapshot,
			 const struct workload *workload, struct dice *dice,
			 struct perf_branch_entry *ret)
{
	struct branch_history history = { .request = request, .snapshot = snapshot };

	if (snapshot->is_in_kernel && (request->filter & PERF_SAMPLE_BRANCH_KERNEL))
		add_kernel_branches(&history);
	if (snapshot->has_registers && (request->filter & PERF_SAMPLE_BRANCH_USER))
		add_user_branches(&history);
	for (size_t i = 0; i < history.count; i++)
		ret[i] = make_entry(&history, i, workload, dice);
	return history.count;
}
