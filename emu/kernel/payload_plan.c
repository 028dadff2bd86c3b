#include "emu/kernel/payload_plan.h"

#include "emu/payload/decoder.h"

enum {
	/* Of the user's stack. Most of a history of branches lies in the innermost functions. */
	STACK_FOR_BRANCHES = 512,
	STACK_FOR_CALLS = 4096,
};

uint64_t payload_missing_registers(const union attr *attr)
{
#ifdef __x86_64__
	const uint64_t xmm = ~(uint64_t)UINT32_MAX;

	if (attr->perf.precise_ip && (attr->perf.sample_type & PERF_SAMPLE_REGS_INTR))
		return attr->perf.sample_regs_intr & xmm;
#else
	(void)attr;
#endif
	return 0;
}

static uint64_t fields_of_rule(const struct payload_rule *rule)
{
	uint64_t fields = rule->ibs_capabilities ? PERF_SAMPLE_RAW : 0;

	if (rule->operations == SAMPLES_NOTHING)
		return 0;
	if (rule->operations == SAMPLES_FETCHES)
		return fields;
	if (rule->has_weight)
		fields |= PERF_SAMPLE_WEIGHT_TYPE;
	return fields | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR |
	       PERF_SAMPLE_DATA_PAGE_SIZE;
}

struct payload_plan payload_plan_of(const struct verdict *verdict)
{
	const union attr *attr = &verdict->event.attr;
	const struct driver *driver = &verdict->event.pmu->def->driver;
	struct payload_plan plan = { .fields = PERF_SAMPLE_BRANCH_STACK };

	if (driver->host || !attr_is_sampling(attr))
		return (struct payload_plan){ 0 };

	const struct rule *rule = driver_find_rule(driver, RULE_PAYLOAD, &verdict->subject);

	if (rule) {
		plan.rule = &rule->payload;
		plan.fields |= fields_of_rule(plan.rule);
		plan.threshold = operand_value(&plan.rule->threshold, &verdict->subject);
	}
	if (payload_missing_registers(attr))
		plan.fields |= PERF_SAMPLE_REGS_INTR;
	plan.fields &= attr->perf.sample_type;
	return plan;
}

static void ask_for_calls(uint64_t filter, struct perf_event_attr *attr)
{
	if (!(attr->sample_type & PERF_SAMPLE_CALLCHAIN)) {
		attr->exclude_callchain_kernel = 1;
		attr->sample_max_stack = 0;
	}
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->exclude_callchain_user = 0;
	if ((filter & PERF_SAMPLE_BRANCH_KERNEL) && !attr->exclude_kernel)
		attr->exclude_callchain_kernel = 0;
	if (host_registers.frame_pointer == NO_REGISTER ||
	    (attr->sample_type & PERF_SAMPLE_STACK_USER))
		return;
	attr->sample_type |= PERF_SAMPLE_STACK_USER;
	attr->sample_stack_user =
		filter & PERF_SAMPLE_BRANCH_CALL_STACK ? STACK_FOR_CALLS : STACK_FOR_BRANCHES;
}

void payload_plan_ask_host(const struct payload_plan *plan, const struct event_spec *spec,
			   union attr *attr)
{
	struct perf_event_attr *perf = &attr->perf;

	if (plan->fields == 0)
		return;
	perf->sample_type |= PERF_SAMPLE_IP;
	if (plan->fields & PERF_SAMPLE_BRANCH_STACK)
		ask_for_calls(branch_filter(&spec->attr), perf);
	if (host_registers.needed == 0)
		return;
	if (!(perf->sample_type & PERF_SAMPLE_REGS_USER))
		perf->sample_regs_user = 0;
	perf->sample_type |= PERF_SAMPLE_REGS_USER;
	perf->sample_regs_user |= host_registers.needed;
}
