#include "emu/kernel/payload.h"

#include <string.h>
#include <unistd.h>

#include "emu/kernel/count.h"
#include "emu/kernel/sample_tail.h"
#include "emu/machine/event_rate.h"
#include "emu/payload/branch_stack.h"
#include "emu/payload/ibs.h"
#include "emu/payload/route.h"
#include "emu/payload/sharing.h"

enum {
	ENTRY_WORDS = sizeof(struct perf_branch_entry) / sizeof(uint64_t),
	/* The number of entries, the hardware's index, the entries, and a word of counters each. */
	MAX_BRANCH_WORDS = 2 + MAX_BRANCH_DEPTH * (ENTRY_WORDS + 1),
	/* PERF_SAMPLE_BRANCH_COUNTERS, of Linux 6.8. */
	BRANCH_COUNTERS = 1 << 19,
	BRANCH_COUNTER_BITS = 2,
};

/* Physical addresses lie in the first 4 GiB, which any machine has. */
#define PHYSICAL_MASK UINT32_MAX

struct payloads {
	const struct topology *topology;
	const struct host *host;
	uint64_t page_size;
	struct route_cache *routes;
	struct programs *programs;
	struct sharing *sharing;
	struct dice dice;
	uint64_t now; /* When the batch began. */

	/* The present sample's. The tail may outgrow a record, which is then dropped. */
	uint64_t branches[MAX_BRANCH_WORDS];
	uint64_t raw[MAX_IBS_WORDS];
	uint64_t tail[2 * sizeof(union record_space) / sizeof(uint64_t)];
};

/* One sample, on its way through the steps below. */
struct payload_job {
	struct payloads *payloads;
	const struct open_event *event;
	const struct workload *workload;
	struct task_snapshot snapshot;
	struct line_user user;
	struct record_fields fields;
	struct sample_tail tail;
};

struct payloads *payloads_new(const struct machine *machine, struct host *host)
{
	struct payloads *payloads = xcalloc(1, sizeof(*payloads));
	struct error err;

	if (decoder_load(&err) < 0)
		notice_once(
			&host->notices,
			"%s, so branch stacks hold only calls, and data addresses are those of the stack",
			err.text);
	payloads->topology = &machine->topology;
	payloads->host = host;
	payloads->page_size = (uint64_t)sysconf(_SC_PAGESIZE);
	payloads->routes = route_cache_new();
	payloads->programs = programs_new(payloads->routes);
	payloads->sharing = sharing_new();
	payloads->dice.state = (uint64_t)machine->timeline.steady.seed;
	return payloads;
}

void payloads_free(struct payloads *payloads)
{
	if (!payloads)
		return;
	sharing_free(payloads->sharing);
	programs_free(payloads->programs);
	route_cache_free(payloads->routes);
	free(payloads);
}

void payloads_start_batch(struct payloads *payloads)
{
	payloads->now = payloads->host->ops->now();
	programs_renew_allowance(payloads->programs);
}

void payloads_enter_map(struct payloads *payloads, pid_t process, struct memory_map *map)
{
	programs_enter_map(payloads->programs, process, map, payloads->host->ops->now());
}

void payloads_note_exec(struct payloads *payloads, pid_t process)
{
	programs_note_exec(payloads->programs, process);
}

static void take_snapshot(struct payload_job *job, const struct host_sample *sample)
{
	const struct sample_tail *tail = &job->tail;
	const struct word_span stack = sample_tail_stack(tail);
	const struct word_span kernel = sample_tail_chain_part(tail, PERF_CONTEXT_KERNEL);
	const struct word_span user = sample_tail_chain_part(tail, PERF_CONTEXT_USER);

	job->snapshot = (struct task_snapshot){
		.program = programs_get(job->payloads->programs, (pid_t)job->fields.pid,
					job->payloads->now),
		.ip = job->fields.ip,
		.is_in_kernel =
			(sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER,
		.has_registers = tail->user_registers.abi != PERF_SAMPLE_REGS_ABI_NONE,
		.is_native = tail->user_registers.abi == PERF_SAMPLE_REGS_ABI_64,
		.stack = stack.at,
		.stack_words = stack.n,
		.kernel_chain = kernel.at,
		.kernel_chain_length = kernel.n,
		.user_chain = user.at,
		.user_chain_length = user.n,
	};
	sampled_registers_spread(&tail->user_registers, job->snapshot.registers);
}

static bool has_branch_counter(const struct open_event *event)
{
	return branch_filter(&event->spec.attr) & BRANCH_COUNTERS;
}

/* How often each event of the group that has a branch counter came since the branch before. */
static uint64_t branch_counters(const struct payload_job *job, uint64_t cycles)
{
	const long double nanoseconds = (long double)cycles / job->workload->ghz;
	uint64_t counters = 0;
	unsigned int shift = 0;

	VEC_EACH(member, &job->event->leader->members) {
		if (!has_branch_counter(*member) || shift == 64)
			continue;

		const long double count =
			count_scale(*member, nanoseconds) + dice_roll(&job->payloads->dice);

		counters |= (uint64_t)MIN(count, BIT(BRANCH_COUNTER_BITS) - 1) << shift;
		shift += BRANCH_COUNTER_BITS;
	}
	return counters;
}

static void add_branches(struct payload_job *job)
{
	const struct driver *driver = &job->event->spec.pmu->def->driver;
	const struct branch_request request = { .filter = branch_filter(&job->event->spec.attr),
						.depth = (size_t)driver->branch_depth,
						.has_cycles = driver->branch_cycles };
	struct perf_branch_entry entries[MAX_BRANCH_DEPTH];
	const size_t count = branch_stack_make(&request, &job->snapshot, job->workload,
					       &job->payloads->dice, entries);
	uint64_t *word = job->payloads->branches;
	bool has_counters = false;

	*word++ = count;
	/* All ones says that the index is not known. */
	if (request.filter & PERF_SAMPLE_BRANCH_HW_INDEX)
		*word++ = UINT64_MAX;
	memcpy(word, entries, count * sizeof(*entries));
	word += count * ENTRY_WORDS;
	VEC_EACH(member, &job->event->leader->members)
		if (has_branch_counter(*member))
			has_counters = true;
	for (size_t i = 0; has_counters && i < count; i++)
		*word++ = branch_counters(job, entries[i].cycles);
	job->tail.branches = (struct word_span){ .at = job->payloads->branches,
						 .n = (size_t)(word - job->payloads->branches) };
}

static enum operation_kind draw_kind(const struct payload_job *job)
{
	const struct workload *workload = job->workload;
	const double roll = dice_roll(&job->payloads->dice);

	switch (job->event->payload.rule->operations) {
	case SAMPLES_LOADS:
		return OPERATION_LOAD;
	case SAMPLES_STORES:
		return OPERATION_STORE;
	case SAMPLES_FETCHES:
		return OPERATION_FETCH;
	default:
		break;
	}
	if (roll <= workload->load_share)
		return OPERATION_LOAD;
	if (roll <= workload->load_share + workload->store_share)
		return OPERATION_STORE;
	if (roll <= workload->load_share + workload->store_share + workload->branch_share)
		return OPERATION_BRANCH;
	return OPERATION_OTHER;
}

/* Any sample tells of the nearest store, so sharing shows even if only loads are sampled. */
static enum memory_level find_contention(const struct payload_job *job,
					 const struct operation *operation)
{
	struct sharing *sharing = job->payloads->sharing;
	const int32_t *node_of = job->payloads->topology->levels[LEVEL_NODE].of;
	const struct operation store = operation_find(&job->snapshot, OPERATION_STORE);

	if (store.is_decoded)
		sharing_note_store(sharing, &store, &job->user);
	if (!operation->is_decoded)
		return MEMORY_L1;

	const struct line_user *writer = sharing_find_writer(sharing, operation, &job->user);

	if (!writer)
		return MEMORY_L1;
	return node_of[writer->cpu] == node_of[job->user.cpu] ? MEMORY_PEER : MEMORY_REMOTE_PEER;
}

static uint64_t weight_of(const struct payload_job *job, const struct operation *operation,
			  const struct access_outcome *outcome)
{
	const struct payload_rule *rule = job->event->payload.rule;
	union perf_sample_weight weight = { .full = 0 };

	/* IBS times only the loads that miss the L1. */
	if (rule->ibs_capabilities &&
	    (operation->kind != OPERATION_LOAD || outcome->level == MEMORY_L1))
		return 0;
	if (!(job->event->payload.fields & PERF_SAMPLE_WEIGHT_STRUCT))
		return outcome->latency;
	weight.var1_dw = outcome->latency;
	if (rule->has_instruction_weight)
		weight.var2_w = outcome_cycles_to_retire(outcome);
	return weight.full;
}

static void add_operation(struct payload_job *job)
{
	struct payloads *payloads = job->payloads;
	const struct payload_plan *plan = &job->event->payload;
	const struct operation operation = operation_find(&job->snapshot, draw_kind(job));
	const struct outcome_odds odds = {
		.workload = job->workload,
		.levels = plan->rule->levels,
		.threshold = plan->threshold,
		.has_other_nodes = payloads->topology->levels[LEVEL_NODE].count > 1,
		.contended = find_contention(job, &operation),
	};
	const struct access_outcome outcome = outcome_draw(&operation, &odds, &payloads->dice);
	const struct ibs_sample ibs = { .capabilities = plan->rule->ibs_capabilities,
					.config = job->event->spec.config.words[0],
					.period = job->fields.period,
					.physical_address =
						operation.physical_address & PHYSICAL_MASK,
					.operation = &operation,
					.outcome = &outcome };

	job->fields.ip = operation.ip;
	if (plan->fields & PERF_SAMPLE_RAW)
		job->tail.raw = (struct word_span){ .at = payloads->raw,
						    .n = ibs_write_raw(&ibs, payloads->raw) };
	if (operation.kind != OPERATION_LOAD && operation.kind != OPERATION_STORE)
		return;
	job->fields.addr = operation.address;
	job->tail.physical_address = ibs.physical_address;
	job->tail.data_page_size = payloads->page_size;
	job->tail.data_source = outcome_data_source(&operation, &outcome, plan->rule->source);
	if (plan->rule->has_weight)
		job->tail.weight = weight_of(job, &operation, &outcome);
}

bool payloads_fill(struct payloads *payloads, const struct open_event *event,
		   const struct host_sample *sample, struct record_fields *fields)
{
	const uint64_t of_operation = event->payload.fields &
				      ~(uint64_t)(PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_INTR);
	struct payload_job job = {
		.payloads = payloads,
		.event = event,
		.workload = pmu_workload_at(event->spec.pmu->def,
					    host_run_time(payloads->host, payloads->now)),
		.user = { .task = (pid_t)fields->tid,
			  .cpu = (int)fields->cpu,
			  .time = payloads->now },
		.fields = *fields,
	};

	sample_tail_parse(sample->attr,
			  (struct word_span){ .at = fields->rest, .n = fields->rest_words },
			  &job.tail);
	take_snapshot(&job, sample);
	if (event->payload.fields & PERF_SAMPLE_BRANCH_STACK)
		add_branches(&job);
	if (of_operation)
		add_operation(&job);
	if (sample->may_wait && job.snapshot.has_registers &&
	    program_needs_map(job.snapshot.program, payloads->now))
		return false;
	*fields = job.fields;
	fields->rest = payloads->tail;
	fields->rest_words = sample_tail_build(&event->spec.attr, &job.tail, payloads->tail);
	return true;
}
