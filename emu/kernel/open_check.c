/* The checks that are the same for every PMU. */
#include "emu/kernel/open_check.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
	KNOWN_FLAGS = PERF_FLAG_FD_NO_GROUP | PERF_FLAG_FD_OUTPUT | PERF_FLAG_PID_CGROUP |
		      PERF_FLAG_FD_CLOEXEC,
	KNOWN_SAMPLE_BITS = 25,
	KNOWN_FORMAT_BITS = 5,
	KNOWN_BRANCH_BITS = 19,
	KNOWN_ATTR_FLAG_BITS = 38,
	ATTR_FLAGS_OFFSET = 40,
	BRANCH_LEVELS = PERF_SAMPLE_BRANCH_PLM_ALL,
	LARGEST_USER_STACK = 65534,
};

bool refuse(struct verdict *verdict, int error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(verdict->why, sizeof(verdict->why), format, args);
	va_end(args);
	verdict->error = error;
	return false;
}

bool check_open_flags(uint64_t flags, struct verdict *verdict)
{
	return !(flags & ~(uint64_t)KNOWN_FLAGS) ||
	       refuse(verdict, EINVAL, "flags has an unknown bit");
}

uint32_t attr_size_limit(void)
{
	return (uint32_t)sysconf(_SC_PAGESIZE);
}

bool check_attr_size(const struct machine *machine, const uint8_t *bytes, uint32_t size,
		     struct verdict *verdict)
{
	if (size < ATTR_SIZE_MIN || size > attr_size_limit())
		return refuse(verdict, E2BIG, "attr.size is %u; this kernel's is %d", size,
			      machine->attr_size);
	for (uint32_t i = (uint32_t)machine->attr_size; i < size; i++)
		if (bytes[i])
			return refuse(verdict, E2BIG,
				      "byte %u of the attr is set, and this kernel's has only %d%s",
				      i, machine->attr_size,
				      i / 8 == ATTR_CONFIG3_OFFSET / 8 ? ": it lacks config3" : "");
	return true;
}

static bool is_barred(const struct machine_state *state, const struct open_request *request,
		      int level)
{
	return request->unprivileged && state->paranoid >= level;
}

static bool has_reserved_bits(const union attr *attr)
{
	const struct perf_event_attr *perf = &attr->perf;
	uint64_t flags;

	memcpy(&flags, attr->bytes + ATTR_FLAGS_OFFSET, sizeof(flags));
	/* The bit fields start at the word's top on a big-endian host. */
	if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? flags << KNOWN_ATTR_FLAG_BITS
						   : flags >> KNOWN_ATTR_FLAG_BITS)
		return true;
	return perf->__reserved_2 || *(&perf->aux_sample_size + 1);
}

static bool check_branches(const struct machine_state *state, const struct open_request *request,
			   struct verdict *v)
{
	const struct perf_event_attr *attr = &request->attr.perf;
	const uint64_t kinds = attr->branch_sample_type;
	const bool beyond_user =
		kinds & BRANCH_LEVELS ? kinds & (PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV)
				      : !attr->exclude_kernel || !attr->exclude_hv;

	if (!(attr->sample_type & PERF_SAMPLE_BRANCH_STACK))
		return true;
	if (kinds >> KNOWN_BRANCH_BITS || !(kinds & ~(uint64_t)BRANCH_LEVELS))
		return refuse(v, EINVAL,
			      "branch_sample_type has an unknown bit, or names no kind of branch");
	if (beyond_user && is_barred(state, request, 2))
		return refuse(v, EACCES,
			      "perf_event_paranoid is %d, which bars the kernel's branches",
			      state->paranoid);
	return true;
}

static bool check_attr(const struct machine_state *state, const struct open_request *request,
		       struct verdict *v)
{
	const struct perf_event_attr *attr = &request->attr.perf;
	const uint64_t samples = attr->sample_type;

	if (has_reserved_bits(&request->attr))
		return refuse(v, EINVAL, "a reserved bit of the attr is set");
	if (samples >> KNOWN_SAMPLE_BITS)
		return refuse(v, EINVAL, "sample_type has an unknown bit");
	if (attr->read_format >> KNOWN_FORMAT_BITS)
		return refuse(v, EINVAL, "read_format has an unknown bit");
	if (!check_branches(state, request, v))
		return false;
	if (((samples & PERF_SAMPLE_REGS_USER) && !attr->sample_regs_user) ||
	    ((samples & PERF_SAMPLE_REGS_INTR) && !attr->sample_regs_intr))
		return refuse(v, EINVAL, "registers are sampled, but their mask is empty");
	if ((samples & PERF_SAMPLE_STACK_USER) &&
	    (attr->sample_stack_user > LARGEST_USER_STACK || attr->sample_stack_user % 8))
		return refuse(v, EINVAL, "sample_stack_user must be a multiple of 8 below 65535");
	if ((samples & PERF_SAMPLE_WEIGHT) && (samples & PERF_SAMPLE_WEIGHT_STRUCT))
		return refuse(v, EINVAL, "WEIGHT and WEIGHT_STRUCT exclude each other");
	if (attr->inherit_thread && !attr->inherit)
		return refuse(v, EINVAL, "inherit_thread needs inherit");
	if (attr->remove_on_exec && attr->enable_on_exec)
		return refuse(v, EINVAL, "remove_on_exec and enable_on_exec exclude each other");
	if (attr->sigtrap && !attr->remove_on_exec)
		return refuse(v, EINVAL, "sigtrap needs remove_on_exec");
	return true;
}

static bool check_permission(const struct machine_state *state, const struct open_request *request,
			     struct verdict *v)
{
	const struct perf_event_attr *attr = &request->attr.perf;

	if (is_barred(state, request, 3))
		return refuse(v, EACCES, "perf_event_paranoid is %d, which bars every event",
			      state->paranoid);
	if ((!attr->exclude_kernel || attr->text_poke) && is_barred(state, request, 2))
		return refuse(
			v, EACCES,
			"perf_event_paranoid is %d, which bars counting the kernel; set exclude_kernel",
			state->paranoid);
	if (attr->namespaces && request->unprivileged)
		return refuse(v, EACCES, "attr.namespaces needs CAP_PERFMON");
	if (attr->freq && attr->sample_freq > request->max_sample_rate)
		return refuse(v, EINVAL, "sample_freq is above perf_event_max_sample_rate");
	if (!attr->freq && attr->sample_period >> 63)
		return refuse(v, EINVAL, "bit 63 of sample_period is set");
	if ((attr->sample_type & PERF_SAMPLE_PHYS_ADDR) && is_barred(state, request, 2))
		return refuse(v, EACCES, "perf_event_paranoid is %d, which bars physical addresses",
			      state->paranoid);
	return true;
}

static bool check_target(const struct machine_state *state, const struct open_request *request,
			 struct verdict *v)
{
	const struct perf_event_attr *attr = &request->attr.perf;
	const bool has_task = request->task != NO_TASK;

	if ((request->flags & PERF_FLAG_PID_CGROUP) &&
	    (request->lacks_cgroup || request->cpu == ANY_CPU))
		return refuse(v, EINVAL, "a cgroup event needs a cgroup and a CPU");
	if (request->group == GROUP_BAD_FD)
		return refuse(v, EBADF, "group_fd is not a perf event");
	if (request->task_is_missing)
		return refuse(v, ESRCH, "there is no task %d", request->task);
	if (has_task && joins_group(request) &&
	    request->members[0]->attr.perf.inherit != attr->inherit)
		return refuse(v, EINVAL, "inherit differs from the group leader's");
	if (request->cpu < ANY_CPU || request->cpu >= state->machine->topology.cpu_limit)
		return refuse(v, EINVAL, "there is no CPU %d: the last possible one is %d",
			      request->cpu, state->machine->topology.cpu_limit - 1);
	if (!has_task && request->cpu == ANY_CPU)
		return refuse(v, EINVAL, "pid and cpu are both -1");
	if (!has_task && attr->sigtrap)
		return refuse(v, EINVAL, "sigtrap needs a task");
	if (attr->inherit && (attr->sample_type & PERF_SAMPLE_READ))
		return refuse(v, EINVAL, "inherit and PERF_SAMPLE_READ exclude each other");
	return true;
}

static bool check_abilities(const struct machine_state *state, const struct open_request *request,
			    struct verdict *v)
{
	const struct perf_event_attr *attr = &request->attr.perf;
	const struct pmu *pmu = v->event.pmu;
	const struct driver *driver = &pmu->def->driver;
	const bool cpu_only = driver->context == CONTEXT_CPU && !driver->host;

	if (cpu_only && (request->flags & PERF_FLAG_PID_CGROUP))
		return refuse(v, EINVAL, "%s counts per CPU, not per cgroup", pmu->name);
	if (attr->aux_output && !driver->host)
		return refuse(v, EOPNOTSUPP, "%s has no aux_output", pmu->name);
	if (attr_is_sampling(&request->attr) && driver->sampling == EOPNOTSUPP && !driver->host)
		return refuse(v, EOPNOTSUPP, "%s has no interrupt, so it can't sample", pmu->name);
	/* Any driver but the software ones may run in an NMI, where the other clocks are unsafe. */
	if (attr->use_clockid && !driver->host && attr->clockid != CLOCK_MONOTONIC &&
	    attr->clockid != CLOCK_MONOTONIC_RAW)
		return refuse(v, EINVAL, "%s takes only CLOCK_MONOTONIC and CLOCK_MONOTONIC_RAW",
			      pmu->name);
	if (request->task == NO_TASK && is_barred(state, request, 1))
		return refuse(v, EACCES, "perf_event_paranoid is %d, which bars CPU-wide events",
			      state->paranoid);
	if (cpu_only && request->task != NO_TASK)
		return refuse(v, EINVAL, "%s counts per CPU, not per task", pmu->name);
	return true;
}

static int clock_of(const union attr *attr)
{
	return attr->perf.use_clockid ? attr->perf.clockid : -1;
}

size_t read_size(uint64_t read_format, size_t members)
{
	const size_t times = (size_t)__builtin_popcountll(
		read_format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	const size_t each =
		1 + (size_t)__builtin_popcountll(read_format & (PERF_FORMAT_ID | FORMAT_LOST));

	return sizeof(uint64_t) *
	       (read_format & PERF_FORMAT_GROUP ? 1 + times + each * members : times + each);
}

static bool check_group(const struct open_request *request, struct verdict *v)
{
	const struct event_spec *event = &v->event;

	if (!joins_group(request))
		return true;

	const struct event_spec *leader = request->members[0];

	if (request->group == GROUP_OF_SIBLING)
		return refuse(v, EINVAL, "group_fd is a member of a group, not its leader");
	if (clock_of(&leader->attr) != clock_of(&event->attr))
		return refuse(v, EINVAL, "the clock differs from the group leader's");
	if (leader->cpu != event->cpu)
		return refuse(v, EINVAL, "it is on CPU %d, and its group's leader on %d",
			      event->cpu, leader->cpu);
	if (leader->task != event->task)
		return refuse(v, EINVAL, "the task differs from the group leader's");
	if (event->attr.perf.pinned || event->attr.perf.exclusive)
		return refuse(v, EINVAL, "only a group's leader can be pinned or exclusive");
	for (size_t i = 0; i <= request->member_count; i++) {
		const struct event_spec *member =
			i < request->member_count ? request->members[i] : event;

		if (member->pmu != event->pmu && pmu_is_hardware(member->pmu) &&
		    pmu_is_hardware(event->pmu))
			return refuse(v, EINVAL, "a group can't span %s and %s", member->pmu->name,
				      event->pmu->name);
		if (read_size(member->attr.perf.read_format, request->member_count + 1) >
		    MAX_READ_SIZE)
			return refuse(v, E2BIG, "a read of the group would exceed 16 KiB");
	}
	return true;
}

/* A real PMU would accept these, but only made-up data could follow. */
static bool check_payload(const struct open_request *request, struct verdict *v)
{
	const uint64_t of_hardware = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT |
				     PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_TRANSACTION |
				     PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE;
	const struct perf_event_attr *attr = &request->attr.perf;

	if (v->event.pmu->def->driver.host)
		return true;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return refuse(v, EOPNOTSUPP, "pmufs does not emulate branch stacks");
	if (attr->precise_ip && attr_is_sampling(&request->attr) &&
	    (attr->sample_type & of_hardware))
		return refuse(
			v, EOPNOTSUPP,
			"pmufs does not emulate a precise sample's data address, source or weight");
	if (attr->aux_sample_size)
		return refuse(v, EINVAL, "pmufs does not emulate AUX data");
	return true;
}

bool check_open(const struct machine_state *state, const struct open_request *request,
		struct verdict *verdict)
{
	const struct perf_event_attr *attr = &request->attr.perf;

	verdict->event = (struct event_spec){
		.attr = request->attr,
		.config = attr_config(&request->attr),
		.task = request->task,
		.cpu = request->cpu,
		.enabled = !attr->disabled,
		.awaits_exec = attr->disabled && attr->enable_on_exec,
	};
	if (!check_open_flags(request->flags, verdict) || !check_attr(state, request, verdict) ||
	    !check_permission(state, request, verdict) || !check_target(state, request, verdict) ||
	    !init_event(state, request, verdict) || !check_abilities(state, request, verdict) ||
	    !check_group(request, verdict))
		return false;
	if (request->task == NO_TASK && !cpuset_has(&state->online, verdict->event.cpu))
		return refuse(verdict, ENODEV, "CPU %d is offline", verdict->event.cpu);
	return check_payload(request, verdict);
}
