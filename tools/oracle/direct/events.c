/*
 * Events for the grid program that only pass through pmufs's checks, in this process. That is many
 * times faster than a trapped system call, and is enough for a grid that never reads an event.
 *
 * $ORACLE_PROFILE, $ORACLE_KERNEL and $ORACLE_BUNDLED name the machine. The program still reads
 * sysfs, so it runs under "pmufs run" on the same machine.
 */
#include "tools/oracle/grid/events.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "emu/kernel/open_check.h"
#include "emu/machine/load.h"

enum {
	MAX_OPEN = 32
};

/* A descriptor is an index here. */
static struct {
	struct event_spec spec;
	int leader;
} events[MAX_OPEN];
static int open_count;

static const struct machine_state *the_machine(void)
{
	static struct machine_state state;

	if (state.machine)
		return &state;

	const struct profile_request request = {
		.name = getenv("ORACLE_PROFILE"),
		.kernel = getenv("ORACLE_KERNEL"),
		.bundled = getenv("ORACLE_BUNDLED"),
	};
	struct machine *machine;
	struct error err;

	if (!request.name) {
		fprintf(stderr, "grid: set ORACLE_PROFILE to the machine to ask\n");
		exit(EXIT_FAILURE);
	}
	if (machine_load(&request, &machine, &err) < 0) {
		fprintf(stderr, "grid: %s\n", err.text);
		exit(EXIT_FAILURE);
	}
	state = machine_state_at_boot(machine);
	return &state;
}

int open_event(const struct grid_pmu *pmu, struct perf_event_attr attr, int group_fd)
{
	const struct event_spec *members[MAX_OPEN];
	struct open_request request = { .task = NO_TASK, .cpu = pmu->cpu, .members = members };
	struct verdict verdict = { .error = 0 };
	int leader = group_fd;

	request.attr.perf = attr;
	request.attr.perf.size = PERF_ATTR_SIZE_VER7;
	if (pmu->pid == 0)
		request.task = getpid();
	if (group_fd < 0) {
		request.attr.perf.disabled = 1;
		leader = open_count;
	} else {
		request.group = GROUP_OF_LEADER;
	}
	for (int fd = 0; fd < open_count; fd++) {
		if (events[fd].leader == leader)
			members[request.member_count++] = &events[fd].spec;
	}
	if (!check_open(the_machine(), &request, &verdict))
		return -verdict.error;

	assert(open_count < MAX_OPEN);
	events[open_count].spec = verdict.event;
	events[open_count].leader = leader;
	return open_count++;
}

void close_event(int fd)
{
	assert(fd == open_count - 1);
	open_count = fd;
}
