/* The target for the verdict on an open. Its input is a series of calls, which may form a group. */
#include <string.h>

#include "emu/kernel/open_check.h"
#include "tests/fuzz/fuzz.h"

enum {
	MOST_CALLS = 12
};

struct fuzzed_call {
	union attr attr;
	int8_t task;
	int8_t cpu;
	uint8_t flags;
	uint8_t group;
	uint8_t circumstances;
};

struct fuzzed_group {
	struct event_spec events[MOST_CALLS];
	const struct event_spec *members[MOST_CALLS];
	size_t count;
};

/* A call can only join a group once an earlier call has opened its leader. */
static enum group_state choose_group(const struct fuzzed_call *call,
				     const struct fuzzed_group *group)
{
	if (group->count == 0)
		return call->group % (GROUP_BAD_FD + 1);
	return call->group % (GROUP_OF_LEADER + 1);
}

static void check_call(const struct fuzzed_call *call, struct fuzzed_group *group)
{
	const struct machine *machine = fuzz_machine();
	AUTO_MACHINE_STATE struct machine_state booted = machine_state_at_boot(machine);
	const enum group_state state = choose_group(call, group);
	const struct open_request request = {
		.attr = call->attr,
		.task = MAX(call->task, NO_TASK),
		.cpu = call->cpu,
		.flags = call->flags,
		.lacks_cgroup = call->circumstances & 1,
		.task_is_missing = call->circumstances & 2,
		.unprivileged = call->circumstances & 4,
		.max_sample_rate = 100000,
		.group = state,
		.members = group->members,
		.member_count = state > GROUP_BAD_FD ? group->count : 0,
	};
	const uint32_t size = MIN(call->attr.perf.size, sizeof(call->attr));
	struct verdict verdict = { 0 };

	if (!check_open_flags(request.flags, &verdict) ||
	    !check_attr_size(machine, call->attr.bytes, size, &verdict) ||
	    !check_open(&booted, &request, &verdict)) {
		REQUIRE(verdict.error > 0 && *verdict.why);
		return;
	}
	REQUIRE(!verdict.error && verdict.event.pmu);
	REQUIRE(verdict.event.cpu == ANY_CPU ||
		cpuset_has(&machine->topology.possible, verdict.event.cpu));
	if (state == GROUP_NONE)
		group->count = 0;
	group->events[group->count] = verdict.event;
	group->members[group->count] = &group->events[group->count];
	group->count++;
}

void fuzz_attr(const char *data, size_t size)
{
	struct fuzzed_group group = { 0 };

	for (size_t at = 0; at < MIN(size, MOST_CALLS * sizeof(struct fuzzed_call));
	     at += sizeof(struct fuzzed_call)) {
		struct fuzzed_call call = { 0 };

		memcpy(&call, data + at, MIN(size - at, sizeof(call)));
		check_call(&call, &group);
	}
}
