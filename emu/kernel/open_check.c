#include "emu/kernel/open_check.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "emu/profile/kernel_version.h"

enum {
	KNOWN_FLAGS = PERF_FLAG_FD_NO_GROUP | PERF_FLAG_FD_OUTPUT | PERF_FLAG_PID_CGROUP |
		      PERF_FLAG_FD_CLOEXEC,
	KNOWN_SAMPLE_BITS = 25,
	KNOWN_FORMAT_BITS = 5,
	ATTR_FLAGS_OFFSET = 40,
	LARGEST_USER_STACK = 65534,
};

/* The bits of attr.aux_action. */
enum {
	AUX_START_PAUSED = 1 << 0,
	AUX_PAUSE = 1 << 1,
	AUX_RESUME = 1 << 2,
};

/* How many bits of these members a kernel knows. */
struct known_bits {
	int since;
	int attr_flags; /* The bit fields, from "disabled" on. */
	int branch_sample_type;
	int aux_action;
};

/* Newest first. */
static const struct known_bits known_bits_by_version[] = {
	{ .since = LINUX_7_3, .attr_flags = 40, .branch_sample_type = 20, .aux_action = 3 },
	{ .since = LINUX_6_12, .attr_flags = 38, .branch_sample_type = 20, .aux_action = 3 },
	{ .attr_flags = 38, .branch_sample_type = 19 },
};

/* The lowest perf_event_paranoid at which each of these needs privilege. */
enum paranoid_level {
	PARANOID_CPU_WIDE = 1,
	PARANOID_KERNEL = 2,
	PARANOID_ANY_EVENT = 3, /* Debian's patch. Linux itself treats 3 as 2. */
};

/* What each check is given. */
struct open_check {
	const struct machine_state *state;
	const struct open_request *request;
	const struct perf_event_attr *attr; /* The request's. */
	const struct known_bits *known;
	struct verdict *verdict;
};

bool check_open_flags(uint64_t flags, struct verdict *verdict)
{
	if (flags & ~(uint64_t)KNOWN_FLAGS)
		return refuse(verdict, EINVAL, "flags has an unknown bit");
	return true;
}

uint32_t attr_size_limit(void)
{
	return (uint32_t)sysconf(_SC_PAGESIZE);
}

static const char *missing_member_hint(uint32_t offset)
{
	if (offset / 8 == ATTR_CONFIG3_OFFSET / 8)
		return ": it lacks config3";
	if (offset / 8 == ATTR_CONFIG4_OFFSET / 8)
		return ": it lacks config4";
	return "";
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
				      i, machine->attr_size, missing_member_hint(i));
	return true;
}

/* Refuses @what, if perf_event_paranoid has reached @level and the caller has no privilege. */
static bool check_paranoid(const struct open_check *c, enum paranoid_level level, const char *what)
{
	if (c->request->unprivileged && c->state->paranoid >= (int)level)
		return refuse(c->verdict, EACCES, "perf_event_paranoid is %d, which bars %s",
			      c->state->paranoid, what);
	return true;
}

static bool check_flags(const struct open_check *c)
{
	return check_open_flags(c->request->flags, c->verdict);
}

/* Whether any bit field after the first @known ones, from "disabled" on, is set. */
static bool has_unknown_attr_flag(const union attr *attr, int known)
{
	uint64_t flags;

	memcpy(&flags, attr->bytes + ATTR_FLAGS_OFFSET, sizeof(flags));
	/* The bit fields start at the word's top on a big-endian host. */
	if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
		return flags << known != 0;
	return flags >> known != 0;
}

static bool check_known_bits(const struct open_check *c)
{
	const union attr *attr = &c->request->attr;

	if (has_unknown_attr_flag(attr, c->known->attr_flags) || c->attr->__reserved_2 ||
	    attr->aux_action >> c->known->aux_action || attr->reserved_4)
		return refuse(c->verdict, EINVAL, "a reserved bit of the attr is set");
	if (c->attr->sample_type >> KNOWN_SAMPLE_BITS)
		return refuse(c->verdict, EINVAL, "sample_type has an unknown bit");
	if (c->attr->read_format >> KNOWN_FORMAT_BITS)
		return refuse(c->verdict, EINVAL, "read_format has an unknown bit");
	return true;
}

static bool check_branch_filter(const struct open_check *c)
{
	const uint64_t filter = branch_filter(&c->request->attr);

	if (!(c->attr->sample_type & PERF_SAMPLE_BRANCH_STACK))
		return true;
	if (filter >> c->known->branch_sample_type ||
	    !(filter & ~(uint64_t)PERF_SAMPLE_BRANCH_PLM_ALL))
		return refuse(c->verdict, EINVAL,
			      "branch_sample_type has an unknown bit, or names no kind of branch");
	if (filter & (PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV))
		return check_paranoid(c, PARANOID_KERNEL, "the kernel's branches");
	return true;
}

static bool check_sample_fields(const struct open_check *c)
{
	const uint64_t fields = c->attr->sample_type;

	if (((fields & PERF_SAMPLE_REGS_USER) && !c->attr->sample_regs_user) ||
	    ((fields & PERF_SAMPLE_REGS_INTR) && !c->attr->sample_regs_intr))
		return refuse(c->verdict, EINVAL, "registers are sampled, but their mask is empty");
	if ((fields & PERF_SAMPLE_STACK_USER) &&
	    (c->attr->sample_stack_user > LARGEST_USER_STACK || c->attr->sample_stack_user % 8))
		return refuse(c->verdict, EINVAL,
			      "sample_stack_user must be a multiple of 8 below 65535");
	if ((fields & PERF_SAMPLE_WEIGHT) && (fields & PERF_SAMPLE_WEIGHT_STRUCT))
		return refuse(c->verdict, EINVAL, "WEIGHT and WEIGHT_STRUCT exclude each other");
	return true;
}

/* Linux 7.3 has the attr's members for SIMD registers, but no architecture samples them yet. */
static bool check_simd_registers(const struct open_check *c)
{
	if ((c->attr->sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR)) &&
	    c->request->attr.sample_simd_regs_enabled)
		return refuse(c->verdict, EINVAL, "this kernel can't sample SIMD registers");
	return true;
}

static bool check_flag_pairs(const struct open_check *c)
{
	if (c->attr->inherit_thread && !c->attr->inherit)
		return refuse(c->verdict, EINVAL, "inherit_thread needs inherit");
	if (c->attr->remove_on_exec && c->attr->enable_on_exec)
		return refuse(c->verdict, EINVAL,
			      "remove_on_exec and enable_on_exec exclude each other");
	if (c->attr->sigtrap && !c->attr->remove_on_exec)
		return refuse(c->verdict, EINVAL, "sigtrap needs remove_on_exec");
	return true;
}

static bool check_may_open(const struct open_check *c)
{
	return check_paranoid(c, PARANOID_ANY_EVENT, "every event on Debian's kernels");
}

static bool check_may_count_kernel(const struct open_check *c)
{
	if (c->attr->exclude_kernel && !c->attr->text_poke)
		return true;
	return check_paranoid(c, PARANOID_KERNEL, "counting the kernel; set exclude_kernel");
}

static bool check_may_see_kernel_callchain(const struct open_check *c)
{
	if (!(c->attr->sample_type & PERF_SAMPLE_CALLCHAIN) || c->attr->exclude_callchain_kernel)
		return true;
	return check_paranoid(c, PARANOID_KERNEL,
			      "the kernel's call chains; set exclude_callchain_kernel");
}

static bool check_may_see_namespaces(const struct open_check *c)
{
	if (c->attr->namespaces && c->request->unprivileged)
		return refuse(c->verdict, EACCES, "attr.namespaces needs CAP_PERFMON");
	return true;
}

static bool check_period(const struct open_check *c)
{
	if (c->attr->freq && c->attr->sample_freq > c->request->max_sample_rate)
		return refuse(c->verdict, EINVAL,
			      "sample_freq is above perf_event_max_sample_rate");
	if (!c->attr->freq && c->attr->sample_period >> 63)
		return refuse(c->verdict, EINVAL, "bit 63 of sample_period is set");
	return true;
}

static bool check_may_see_physical_addresses(const struct open_check *c)
{
	if (!(c->attr->sample_type & PERF_SAMPLE_PHYS_ADDR))
		return true;
	return check_paranoid(c, PARANOID_KERNEL, "physical addresses");
}

/* The arguments pid, cpu and group_fd. */
static bool check_target(const struct open_check *c)
{
	const struct open_request *request = c->request;
	const int cpu_limit = c->state->machine->topology.cpu_limit;
	const bool has_task = request->task != NO_TASK;

	if ((request->flags & PERF_FLAG_PID_CGROUP) &&
	    (request->lacks_cgroup || request->cpu == ANY_CPU))
		return refuse(c->verdict, EINVAL, "a cgroup event needs a cgroup and a CPU");
	if (request->group == GROUP_BAD_FD)
		return refuse(c->verdict, EBADF, "group_fd is not a perf event");
	if (request->task_is_missing)
		return refuse(c->verdict, ESRCH, "there is no task %d", request->task);
	if (has_task && joins_group(request) &&
	    request->members[0]->attr.perf.inherit != c->attr->inherit)
		return refuse(c->verdict, EINVAL, "inherit differs from the group leader's");
	if (request->cpu < ANY_CPU || request->cpu >= cpu_limit)
		return refuse(c->verdict, EINVAL, "there is no CPU %d: the last possible one is %d",
			      request->cpu, cpu_limit - 1);
	if (!has_task && request->cpu == ANY_CPU)
		return refuse(c->verdict, EINVAL, "pid and cpu are both -1");
	if (!has_task && c->attr->sigtrap)
		return refuse(c->verdict, EINVAL, "sigtrap needs a task");
	return true;
}

static bool check_no_inherited_read(const struct open_check *c)
{
	if (c->attr->inherit && (c->attr->sample_type & PERF_SAMPLE_READ))
		return refuse(c->verdict, EINVAL,
			      "inherit and PERF_SAMPLE_READ exclude each other");
	return true;
}

static bool check_inherited_read_has_tid(const struct open_check *c)
{
	if (c->attr->inherit && (c->attr->sample_type & PERF_SAMPLE_READ) &&
	    !(c->attr->sample_type & PERF_SAMPLE_TID))
		return refuse(c->verdict, EINVAL,
			      "inherit with PERF_SAMPLE_READ needs PERF_SAMPLE_TID");
	return true;
}

/* The checks after this one know the event's PMU. */
static bool check_driver(const struct open_check *c)
{
	return init_event(c->state, c->request, c->verdict);
}

/* The host's kernel checks for itself what one of its own PMUs can do. */
static bool is_emulated(const struct pmu *pmu)
{
	return !pmu->def->driver.host;
}

static bool counts_only_cpus(const struct pmu *pmu)
{
	return is_emulated(pmu) && pmu->def->driver.context == CONTEXT_CPU;
}

static bool check_pmu_counts_cgroups(const struct open_check *c)
{
	const struct pmu *pmu = c->verdict->event.pmu;

	if (counts_only_cpus(pmu) && (c->request->flags & PERF_FLAG_PID_CGROUP))
		return refuse(c->verdict, EINVAL, "%s counts per CPU, not per cgroup", pmu->name);
	return true;
}

static bool check_pmu_counts_tasks(const struct open_check *c)
{
	const struct pmu *pmu = c->verdict->event.pmu;

	if (counts_only_cpus(pmu) && c->request->task != NO_TASK)
		return refuse(c->verdict, EINVAL, "%s counts per CPU, not per task", pmu->name);
	return true;
}

static bool check_aux_output(const struct open_check *c)
{
	const struct pmu *pmu = c->verdict->event.pmu;

	if (is_emulated(pmu) && c->attr->aux_output)
		return refuse(c->verdict, EOPNOTSUPP, "%s has no aux_output", pmu->name);
	return true;
}

static bool check_aux_pause(const struct open_check *c)
{
	const struct pmu *pmu = c->verdict->event.pmu;
	const uint32_t action = c->request->attr.aux_action;

	if ((action & AUX_PAUSE) && (action & AUX_RESUME))
		return refuse(c->verdict, EINVAL, "aux_pause and aux_resume exclude each other");
	if (is_emulated(pmu) && (action & AUX_START_PAUSED))
		return refuse(c->verdict, EOPNOTSUPP, "%s has no AUX trace to pause", pmu->name);
	return true;
}

static bool check_interrupt(const struct open_check *c)
{
	const struct pmu *pmu = c->verdict->event.pmu;

	if (is_emulated(pmu) && attr_is_sampling(&c->request->attr) &&
	    pmu->def->driver.sampling == EOPNOTSUPP)
		return refuse(c->verdict, EOPNOTSUPP, "%s has no interrupt, so it can't sample",
			      pmu->name);
	return true;
}

/* Any driver but the software ones may run in an NMI, where the other clocks are unsafe. */
static bool check_clock(const struct open_check *c)
{
	const struct pmu *pmu = c->verdict->event.pmu;

	if (is_emulated(pmu) && c->attr->use_clockid && c->attr->clockid != CLOCK_MONOTONIC &&
	    c->attr->clockid != CLOCK_MONOTONIC_RAW)
		return refuse(c->verdict, EINVAL,
			      "%s takes only CLOCK_MONOTONIC and CLOCK_MONOTONIC_RAW", pmu->name);
	return true;
}

static bool check_may_count_cpu(const struct open_check *c)
{
	if (c->request->task != NO_TASK)
		return true;
	return check_paranoid(c, PARANOID_CPU_WIDE, "CPU-wide events");
}

static bool check_cpu_is_online(const struct open_check *c)
{
	const int cpu = c->verdict->event.cpu;

	if (c->request->task == NO_TASK && !cpuset_has(&c->state->online, cpu))
		return refuse(c->verdict, ENODEV, "CPU %d is offline", cpu);
	return true;
}

static bool have_same_clock(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	if (a->use_clockid != b->use_clockid)
		return false;
	return !a->use_clockid || a->clockid == b->clockid;
}

static bool check_leader(const struct open_check *c)
{
	const struct event_spec *event = &c->verdict->event;

	if (!joins_group(c->request))
		return true;

	const struct event_spec *leader = c->request->members[0];

	if (c->request->group == GROUP_OF_SIBLING)
		return refuse(c->verdict, EINVAL,
			      "group_fd is a member of a group, not its leader");
	if (!have_same_clock(&leader->attr.perf, c->attr))
		return refuse(c->verdict, EINVAL, "the clock differs from the group leader's");
	if (leader->cpu != event->cpu)
		return refuse(c->verdict, EINVAL, "it is on CPU %d, and its group's leader on %d",
			      event->cpu, leader->cpu);
	if (leader->task != event->task)
		return refuse(c->verdict, EINVAL, "the task differs from the group leader's");
	if (c->attr->pinned || c->attr->exclusive)
		return refuse(c->verdict, EINVAL,
			      "only a group's leader can be pinned or exclusive");
	return true;
}

static bool check_group_has_one_pmu(const struct open_check *c)
{
	const struct pmu *pmu = c->verdict->event.pmu;

	if (!pmu_is_hardware(pmu))
		return true;
	for (size_t i = 0; i < joined_members(c->request); i++) {
		const struct pmu *other = c->request->members[i]->pmu;

		if (other != pmu && pmu_is_hardware(other))
			return refuse(c->verdict, EINVAL, "a group can't span %s and %s",
				      other->name, pmu->name);
	}
	return true;
}

/* Each member can read the whole group, in its own format. */
static bool check_read_size(const struct open_check *c)
{
	const size_t members = joined_members(c->request);
	size_t largest = read_size(c->attr->read_format, members + 1);

	for (size_t i = 0; i < members; i++)
		largest = MAX(largest, read_size(c->request->members[i]->attr.perf.read_format,
						 members + 1));
	if (largest > MAX_READ_SIZE)
		return refuse(c->verdict, E2BIG, "a read of the group would exceed 16 KiB");
	return true;
}

/* An event pauses the AUX trace of its leader, and no emulated PMU has one. */
static bool check_aux_leader(const struct open_check *c)
{
	if (!(c->request->attr.aux_action & (AUX_PAUSE | AUX_RESUME)))
		return true;
	if (!joins_group(c->request) || is_emulated(c->request->members[0]->pmu))
		return refuse(c->verdict, EINVAL,
			      "aux_pause and aux_resume need a leader whose AUX trace can pause");
	return true;
}

/* This check is pmufs's own. A real PMU would accept it, but no trace could follow. */
static bool check_aux_sample(const struct open_check *c)
{
	if (is_emulated(c->verdict->event.pmu) && c->attr->aux_sample_size)
		return refuse(c->verdict, EINVAL, "pmufs does not emulate AUX data");
	return true;
}

/* The order decides which errno a request with several faults gets. */
static const struct {
	bool (*passes)(const struct open_check *c);
	/* The versions of Linux that make the check at this point. 0 sets no bound. */
	int since;
	int before;
} checks[] = {
	{ .passes = check_flags },
	/* perf_copy_attr() */
	{ .passes = check_known_bits },
	{ .passes = check_branch_filter },
	{ .passes = check_sample_fields },
	{ .passes = check_simd_registers, .since = LINUX_7_3 },
	{ .passes = check_flag_pairs },
	/* The system call itself */
	{ .passes = check_may_open },
	{ .passes = check_may_count_kernel },
	{ .passes = check_may_see_kernel_callchain, .since = LINUX_6_12 },
	{ .passes = check_may_see_namespaces },
	{ .passes = check_period },
	{ .passes = check_may_see_physical_addresses },
	{ .passes = check_target },
	/* perf_event_alloc() */
	{ .passes = check_no_inherited_read, .before = LINUX_6_12 },
	{ .passes = check_inherited_read_has_tid, .since = LINUX_6_12 },
	{ .passes = check_driver },
	{ .passes = check_pmu_counts_cgroups },
	{ .passes = check_pmu_counts_tasks, .since = LINUX_6_12 },
	{ .passes = check_aux_output },
	{ .passes = check_aux_pause, .since = LINUX_6_12 },
	/* The system call again */
	{ .passes = check_interrupt },
	{ .passes = check_clock },
	{ .passes = check_may_count_cpu },
	{ .passes = check_pmu_counts_tasks, .before = LINUX_6_12 },
	{ .passes = check_cpu_is_online, .since = LINUX_6_12 },
	{ .passes = check_leader },
	{ .passes = check_group_has_one_pmu },
	{ .passes = check_read_size },
	{ .passes = check_cpu_is_online, .before = LINUX_6_12 },
	{ .passes = check_aux_leader, .since = LINUX_6_12 },
	{ .passes = check_aux_sample },
};

static const struct known_bits *known_bits_of(int kernel)
{
	const struct known_bits *known = known_bits_by_version;

	while (known->since > kernel)
		known++;
	return known;
}

bool check_open(const struct machine_state *state, const struct open_request *request,
		struct verdict *verdict)
{
	const int kernel = state->machine->kernel;
	const struct open_check c = {
		.state = state,
		.request = request,
		.attr = &request->attr.perf,
		.known = known_bits_of(kernel),
		.verdict = verdict,
	};

	verdict->event = (struct event_spec){
		.attr = request->attr,
		.config = attr_config(&request->attr),
		.task = request->task,
		.cpu = request->cpu,
		.enabled = !c.attr->disabled,
		.awaits_exec = c.attr->disabled && c.attr->enable_on_exec,
	};
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		if (kernel < checks[i].since || (checks[i].before && kernel >= checks[i].before))
			continue;
		if (!checks[i].passes(&c))
			return false;
	}
	return true;
}
