#include "emu/backing/clock_rate.h"

#include <math.h>

#include "emu/machine/event_rate.h"

struct clock_rate {
	const struct host *host;
	const struct model *model;
	/* By the timeline's state. */
	double *counted;
	double *in_any_mode;
};

/* A "count." key says what a program reads, and most read only their own mode. */
static double kernel_share(const struct model *model, size_t state, enum rate_origin origin)
{
	const struct phase *phase = timeline_phase_of(model->timeline, state);

	if (origin == RATE_FROM_KEY && isnan(phase->spec.values.kernel_share))
		return 0;
	return model->workloads[state].kernel_share;
}

static double counted_share(const union attr *attr, double of_kernel)
{
	/* No program runs a virtual machine. */
	if (attr->perf.exclude_host)
		return 0;
	if (attr->perf.exclude_user && attr->perf.exclude_kernel)
		return 0;
	if (attr->perf.exclude_user)
		return of_kernel;
	if (attr->perf.exclude_kernel)
		return 1 - of_kernel;
	return 1;
}

struct clock_rate *clock_rate_new(const struct host *host, const struct pmu_def *def,
				  const struct config *config, const struct count_source *source,
				  const union attr *attr)
{
	if (def->driver.host || source->is_fixed || !count_source_is_clock(source))
		return NULL;

	const size_t states = timeline_states(def->model.timeline);
	struct clock_rate *rate = xcalloc(1, sizeof(*rate));

	rate->host = host;
	rate->model = &def->model;
	rate->counted = xcalloc(states, sizeof(double));
	rate->in_any_mode = xcalloc(states, sizeof(double));
	for (size_t state = 0; state < states; state++)
		rate->in_any_mode[state] = (double)source->factor;
	if (source->origin == RATE_FROM_WORKLOAD && states > 1)
		event_rates(def, config, rate->in_any_mode);
	for (size_t state = 0; state < states; state++)
		rate->counted[state] =
			rate->in_any_mode[state] *
			counted_share(attr, kernel_share(rate->model, state, source->origin));
	return rate;
}

void clock_rate_free(struct clock_rate *rate)
{
	if (!rate)
		return;
	free(rate->counted);
	free(rate->in_any_mode);
	free(rate);
}

static size_t state_at(const struct clock_rate *rate, uint64_t time)
{
	return timeline_state_at(rate->model->timeline, host_run_time(rate->host, time));
}

double clock_rate_between(const struct clock_rate *rate, uint64_t from, uint64_t to)
{
	return timeline_mean(rate->model->timeline, rate->counted, host_run_time(rate->host, from),
			     host_run_time(rate->host, to));
}

double clock_rate_now(const struct clock_rate *rate)
{
	return rate->counted[state_at(rate, rate->host->ops->now())];
}

double clock_rate_now_in_any_mode(const struct clock_rate *rate)
{
	return rate->in_any_mode[state_at(rate, rate->host->ops->now())];
}

double clock_rate_idle_load(const struct clock_rate *rate, uint64_t time)
{
	return rate->model->workloads[state_at(rate, time)].idle_load;
}
