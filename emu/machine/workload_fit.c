#include "emu/machine/workload_fit.h"

#include <math.h>

#include "base/text.h"

/* A server's core on a mixed load. Its misses cost about as much time as its shares say. */
const struct workload default_workload = {
	.ghz = 2.8,
	.base_ghz = 2.1,
	.ipc = 1.2,
	.retiring = 0.3,
	.bad_speculation = 0.1,
	.frontend_bound = 0.2,
	.backend_bound = 0.4,
	.heavy_operations = 0.04,
	.branch_mispredicts = 0.09,
	.fetch_latency = 0.12,
	.memory_bound = 0.25,
	.load_share = 0.285,
	.store_share = 0.125,
	.branch_share = 0.19,
	.float_share = 0.05,
	.branch_miss_rate = 0.025,
	.l1d_miss_rate = 0.014,
	.l1i_miss_rate = 0.01,
	.l2_miss_rate = 0.2,
	.llc_miss_rate = 0.3,
	.dtlb_miss_rate = 0.0005,
	.itlb_miss_rate = 0.0002,
	.remote_share = 0.15,
	.l2_latency = 5,
	.llc_latency = 25,
	.memory_latency = 90,
	.bandwidth = 9.6,
	.write_share = 0.25,
	.power = 60,
	.memory_power = 12,
	.kernel_share = 0.03,
	.idle_load = 0.005,
	.sleep_share = 0.52,
};

/* However high the IPC, this much of what is left stays with the other shares. */
static const double least_stalled = 0.04;

/* @value times @new / @old. It stays as it is where there was nothing to compare with. */
static double scaled(double value, double new, double old)
{
	return old > 0 ? value * new / old : value;
}

/* The values that @spec gives, with its multiples worked out, and NAN for the rest. */
static struct workload given_values(const struct workload *base, const struct workload_spec *spec)
{
	struct workload given = spec->values;

	WORKLOAD_EACH(offset) {
		const double factor = workload_get(&spec->factors, offset);

		if (!isnan(factor))
			workload_set(&given, offset, factor * workload_get(base, offset));
	}
	return given;
}

static struct workload lay_over(const struct workload *base, const struct workload *given)
{
	struct workload both = *base;

	WORKLOAD_EACH(offset)
		if (!isnan(workload_get(given, offset)))
			workload_set(&both, offset, workload_get(given, offset));
	return both;
}

/* Each share of level 1 is what is given of it, and an open part that grows or shrinks to fit. */
struct share_split {
	double given[TOP_DOWN_BRANCHES];
	double open[TOP_DOWN_BRANCHES];
};

static double sum_of(const double shares[TOP_DOWN_BRANCHES])
{
	double sum = 0;

	for (size_t i = 0; i < TOP_DOWN_BRANCHES; i++)
		sum += shares[i];
	return sum;
}

static struct share_split split_shares(const struct workload *base, const struct workload *given)
{
	/* Even a share that is usually nothing has to be able to take the rest. */
	const double least = 1e-9;
	struct share_split split = { 0 };

	for (size_t i = 0; i < TOP_DOWN_BRANCHES; i++) {
		const struct top_down_branch *branch = &top_down_branches[i];
		const double usual = workload_get(base, branch->whole);

		if (!isnan(workload_get(given, branch->whole))) {
			split.given[i] = workload_get(given, branch->whole);
		} else if (!isnan(workload_get(given, branch->part))) {
			split.given[i] = workload_get(given, branch->part);
			split.open[i] = MAX(usual - workload_get(base, branch->part), least);
		} else {
			split.open[i] = MAX(usual, least);
		}
	}
	return split;
}

/* More instructions in a cycle retire in more slots, as far as there are slots left. */
static void retire_for_ipc(struct share_split *split, const struct workload *base, double ipc)
{
	const double wanted = scaled(base->retiring, ipc, base->ipc);
	const double room = MAX(1 - sum_of(split->given), 0) * (1 - least_stalled);
	double *retiring = &split->given[TOP_DOWN_RETIRING];
	double *open = &split->open[TOP_DOWN_RETIRING];

	/* It is given itself, or all the others are. */
	if (*open == 0 || *open == sum_of(split->open))
		return;
	*retiring = MAX(*retiring, MIN(wanted, *retiring + room));
	*open = 0;
}

static void set_top_down(struct workload *workload, const struct share_split *split,
			 const struct workload *base, const struct workload *given)
{
	const double open = sum_of(split->open);
	const double room = MAX(1 - sum_of(split->given), 0);
	const double total = sum_of(split->given) + (open > 0 ? room : 0);

	for (size_t i = 0; i < TOP_DOWN_BRANCHES; i++) {
		const struct top_down_branch *branch = &top_down_branches[i];
		const double whole = (split->given[i] + scaled(split->open[i], room, open)) / total;
		double part = workload_get(given, branch->part);

		if (isnan(part))
			part = scaled(workload_get(base, branch->part), whole,
				      workload_get(base, branch->whole));
		workload_set(workload, branch->whole, whole);
		workload_set(workload, branch->part, MIN(part, whole));
	}
}

static double loads_per_ns(const struct workload *w)
{
	return w->ghz * w->ipc * w->load_share;
}

/* The nanoseconds that a miss in the first cache takes, on average. */
static double miss_time(const struct workload *w)
{
	const double past_l2 =
		(1 - w->llc_miss_rate) * w->llc_latency + w->llc_miss_rate * w->memory_latency;

	return (1 - w->l2_miss_rate) * w->l2_latency + w->l2_miss_rate * past_l2;
}

static double memory_reads_per_ns(const struct workload *w)
{
	return loads_per_ns(w) * w->l1d_miss_rate * w->l2_miss_rate * w->llc_miss_rate;
}

/* Each miss costs as much as ever, so a share that grows takes more misses to explain it. */
static void fit_miss_rates(struct workload *w, const struct workload *base,
			   const struct workload *given)
{
	const double branch = scaled(scaled(1, w->branch_mispredicts, base->branch_mispredicts),
				     base->ipc * base->branch_share, w->ipc * w->branch_share);
	const double fetch =
		scaled(scaled(1, w->fetch_latency, base->fetch_latency), base->ipc, w->ipc);
	const double data = scaled(scaled(1, w->memory_bound, base->memory_bound),
				   loads_per_ns(base), loads_per_ns(w));

	if (isnan(given->branch_miss_rate))
		w->branch_miss_rate = MIN(base->branch_miss_rate * branch, 0.5);
	if (isnan(given->l1i_miss_rate))
		w->l1i_miss_rate = MIN(base->l1i_miss_rate * fetch, 1);
	if (isnan(given->itlb_miss_rate))
		w->itlb_miss_rate = MIN(base->itlb_miss_rate * fetch, 1);
	if (isnan(given->dtlb_miss_rate))
		w->dtlb_miss_rate = MIN(base->dtlb_miss_rate * data, 1);
	if (isnan(given->l1d_miss_rate))
		w->l1d_miss_rate =
			MIN(scaled(base->l1d_miss_rate * data, miss_time(base), miss_time(w)), 1);
}

/* A machine's IPC and its shares are separate facts, since machines differ in their width. */
struct workload workload_usual(const struct workload *base, const struct workload_spec *spec)
{
	const struct workload given = given_values(base, spec);
	const struct share_split split = split_shares(base, &given);
	struct workload workload = lay_over(base, &given);

	set_top_down(&workload, &split, base, &given);
	fit_miss_rates(&workload, base, &given);
	return workload;
}

struct workload workload_fit(const struct workload *usual, const struct workload_spec *spec)
{
	const struct workload given = given_values(usual, spec);
	struct share_split split = split_shares(usual, &given);
	struct workload workload = lay_over(usual, &given);

	if (!isnan(given.ipc))
		retire_for_ipc(&split, usual, given.ipc);
	set_top_down(&workload, &split, usual, &given);
	if (isnan(given.ipc))
		workload.ipc = scaled(usual->ipc, workload.retiring, usual->retiring);
	fit_miss_rates(&workload, usual, &given);
	if (isnan(given.bandwidth))
		workload.bandwidth = scaled(usual->bandwidth, memory_reads_per_ns(&workload),
					    memory_reads_per_ns(usual));
	return workload;
}

/* From 1 - @noise to 1 + @noise, and unrelated for each @seed and @name. */
static double noise_factor(double noise, uint64_t seed, const char *name)
{
	const uint64_t words[] = { seed, text_hash(name, strlen(name)) };
	const double uniform = (double)text_hash(words, sizeof(words)) / (double)UINT64_MAX;

	return 1 + noise * (2 * uniform - 1);
}

struct workload workload_disturb(const struct workload *workload, double noise, uint64_t seed)
{
	struct workload_spec spec = workload_spec_empty();

	/* The shares and the miss rates follow the IPC, so that the counts still fit each other. */
	spec.factors.ghz = noise_factor(noise, seed, "ghz");
	spec.factors.ipc = noise_factor(noise, seed, "ipc");
	spec.factors.memory_latency = noise_factor(noise, seed, "memory_latency");
	spec.factors.bandwidth = noise_factor(noise, seed, "bandwidth");
	spec.factors.power = noise_factor(noise, seed, "power");
	spec.factors.memory_power = spec.factors.bandwidth;
	return workload_fit(workload, &spec);
}
