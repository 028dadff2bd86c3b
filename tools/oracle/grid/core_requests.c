#include "tools/oracle/grid/core_requests.h"

#include "tools/oracle/grid/ask.h"

/* One past the last bit that Linux 6.12 knows. */
enum {
	LAST_SAMPLE_TYPE_BIT = 25,
	LAST_BRANCH_TYPE_BIT = 19,
};

/* On Golden Cove, the data source of mem-loads needs mem-loads-aux in the group. */
static void ask_memory_loads(const struct grid_pmu *pmu, unsigned precise)
{
	const struct perf_event_attr aux = raw_event(pmu, 0x8203);
	struct perf_event_attr loads = sampling(with_config1(raw_event(pmu, 0x1cd), 3), precise);

	report(pmu, try_group(pmu, EVENTS(aux, loads)), "group mem-loads precise=%u aux first",
	       precise);
	loads.sample_type = PERF_SAMPLE_DATA_SRC;
	report(pmu, try_alone(pmu, loads), "payload mem-loads data_src precise=%u", precise);
	report(pmu, try_group(pmu, EVENTS(aux, loads)),
	       "group payload mem-loads data_src precise=%u aux first", precise);
}

static void ask_sample_types(const struct grid_pmu *pmu)
{
	struct perf_event_attr cycles = generic_event(pmu, PERF_COUNT_HW_CPU_CYCLES);

	/* Some bits of sample_type are refused unless these members say what to sample. */
	cycles.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	cycles.sample_regs_user = 1;
	cycles.sample_regs_intr = 1;
	cycles.sample_stack_user = 64;
	for (unsigned bit = 0; bit <= LAST_SAMPLE_TYPE_BIT; bit++) {
		cycles.sample_type = BIT(bit);
		for (unsigned precise = 0; precise <= 2; precise += 2)
			report(pmu, try_alone(pmu, sampling(cycles, precise)),
			       "payload sample_type bit %u precise=%u", bit, precise);
	}
}

static void ask_vector_registers(const struct grid_pmu *pmu)
{
	struct perf_event_attr cycles = generic_event(pmu, PERF_COUNT_HW_CPU_CYCLES);

	cycles.sample_type = PERF_SAMPLE_REGS_INTR;
	cycles.sample_regs_intr = BIT(32) | BIT(33); /* The two halves of XMM0. */
	for (unsigned precise = 0; precise <= 2; precise += 2)
		report(pmu, try_alone(pmu, sampling(cycles, precise)), "payload xmm precise=%u",
		       precise);
}

static void ask_branch_stacks(const struct grid_pmu *pmu)
{
	struct perf_event_attr cycles = generic_event(pmu, PERF_COUNT_HW_CPU_CYCLES);

	cycles.sample_type = PERF_SAMPLE_BRANCH_STACK;
	for (unsigned bit = 0; bit <= LAST_BRANCH_TYPE_BIT; bit++) {
		cycles.branch_sample_type = BIT(bit) | PERF_SAMPLE_BRANCH_USER;
		report(pmu, try_alone(pmu, sampling(cycles, 0)), "branch-stack bit %u", bit);
	}
	cycles.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	report(pmu, try_alone(pmu, cycles), "branch-stack counting");
}

static struct perf_event_attr extended_by(uint64_t type)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_HARDWARE,
					 .config = type << 32 | PERF_COUNT_HW_BRANCH_MISSES };
}

static void ask_types(const struct grid_pmu *pmu)
{
	const struct perf_event_attr raw = { .type = PERF_TYPE_RAW, .config = 0xc5 };
	const uint64_t unused_type = 4000;

	report(pmu, try_alone(pmu, raw), "type raw");
	report(pmu, try_alone(pmu, extended_by(0)), "type hardware, not extended");
	report(pmu, try_alone(pmu, extended_by(pmu->type)), "type hardware, extended");
	report(pmu, try_alone(pmu, extended_by(unused_type)), "type hardware, extended by nothing");
}

void ask_core_requests(const struct grid_pmu *pmu)
{
	for (unsigned precise = 0; precise <= 3; precise++)
		ask_memory_loads(pmu, precise);
	ask_sample_types(pmu);
	ask_vector_registers(pmu);
	ask_branch_stacks(pmu);
	ask_types(pmu);
}
