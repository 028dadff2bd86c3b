/*
 * An event takes the first of these that it has:
 *
 *  1. a key for its very config;
 *  2. a key for its first config word, whatever filters the later words hold;
 *  3. the rate that it has without a qualifying field such as "cmask", put through that qualifier;
 *  4. the sum of the parts of its unit mask;
 *  5. a share of "rate.*".
 */
#include "emu/machine/event_rate.h"

#include "base/text.h"

/* One event's rate is being worked out for one state. */
struct rate_query {
	const struct pmu_def *def;
	const struct field *umask; /* NULL if the PMU has none. */
	size_t state;
};

static const struct model_rate *find_rate(const struct model *model, const struct config *config)
{
	VEC_EACH(rate, &model->rates)
		if (config_equal(&rate->config, config))
			return rate;
	return NULL;
}

const struct rate *event_own_count(const struct pmu_def *def, const struct config *config)
{
	const struct rate *count = driver_find_rate(&def->driver, config);

	/* A count for the same event with other filters is only a guess, and yields to a rate. */
	if (count && !config_equal(&count->config, config) && find_rate(&def->model, config))
		return NULL;
	return count;
}

/* The expressions were tried when the machine was loaded, so they can't fail now. */
static double evaluate(const struct rate_query *query, const char *expression,
		       const struct qualified_event *event)
{
	struct error ignored;
	double value = 0;

	model_evaluate(&query->def->model, expression, query->state, event, &value, &ignored);
	return value;
}

static bool rate_of_key(const struct rate_query *query, const struct config *config, double *ret)
{
	const struct model_rate *rate = find_rate(&query->def->model, config);

	VEC_EACH(count, &query->def->driver.rates) {
		if (config_equal(&count->config, config) && rate_is_on_clock(count)) {
			*ret = count->factor;
			return true;
		}
	}
	if (rate)
		*ret = evaluate(query, rate->expression, NULL);
	return rate != NULL;
}

static bool rate_of_first_word(const struct rate_query *query, const struct config *config,
			       double *ret)
{
	const struct config unfiltered = { .words = { config->words[0] } };

	return rate_of_key(query, &unfiltered, ret);
}

/* From a fifth of "rate.*" to all of it, so that a tool which mixes up two events is found out. */
static bool rate_of_unknown(const struct rate_query *query, const struct config *config,
			    double *ret)
{
	const uint64_t hash = text_hash(config->words, sizeof(config->words));

	if (!query->def->model.other_events)
		return false;
	*ret = evaluate(query, query->def->model.other_events, NULL) * (double)(200 + hash % 801) /
	       1000;
	return true;
}

static struct config with_field(const struct config *config, const struct field *field,
				uint64_t value)
{
	struct config changed = *config;

	changed.words[field->word] &= ~field->bits;
	field_deposit(field, value, &changed);
	return changed;
}

/* Keeps in *@best the widest unit mask within @left that a key gives for the event of @config. */
static void offer_part(const struct rate_query *query, const struct config *config,
		       const struct config *offered, uint64_t left, uint64_t *best)
{
	const uint64_t umask = field_extract(query->umask, offered);
	const struct config part = with_field(config, query->umask, umask);

	if (!(umask & ~left) && part.words[0] == offered->words[0] &&
	    __builtin_popcountll(umask) > __builtin_popcountll(*best))
		*best = umask;
}

/* A unit mask that some key gives or, failing that, a single bit. */
static uint64_t next_part(const struct rate_query *query, const struct config *config,
			  uint64_t left)
{
	uint64_t best = 0;

	VEC_EACH(count, &query->def->driver.rates)
		if (rate_is_on_clock(count))
			offer_part(query, config, &count->config, left, &best);
	VEC_EACH(rate, &query->def->model.rates)
		offer_part(query, config, &rate->config, left, &best);
	if (best)
		return best;
	return BIT(__builtin_ctzll(left));
}

static bool sum_parts(const struct rate_query *query, const struct config *config, double *ret)
{
	*ret = 0;
	for (uint64_t left = field_extract(query->umask, config); left;) {
		const uint64_t umask = next_part(query, config, left);
		const struct config part = with_field(config, query->umask, umask);
		double rate;

		if (!rate_of_key(query, &part, &rate) && !rate_of_first_word(query, &part, &rate) &&
		    !rate_of_unknown(query, &part, &rate))
			return false;
		*ret += rate;
		left &= ~umask;
	}
	return true;
}

static bool rate_of(const struct rate_query *query, const struct config *config, double *ret)
{
	if (rate_of_key(query, config, ret) || rate_of_first_word(query, config, ret))
		return true;
	VEC_EACH(qualifier, &query->def->model.qualifiers) {
		const struct config plain = with_field(config, qualifier->field, 0);
		struct qualified_event event = { .value = (double)field_extract(qualifier->field,
										config) };

		if (event.value == 0)
			continue;
		if (!rate_of(query, &plain, &event.count))
			return false;
		*ret = evaluate(query, qualifier->expression, &event);
		return true;
	}
	if (query->umask && field_extract(query->umask, config))
		return sum_parts(query, config, ret);
	return rate_of_unknown(query, config, ret);
}

bool event_rates(const struct pmu_def *def, const struct config *config, double *by_state)
{
	struct rate_query query = { .def = def,
				    .umask = catalog_find_field(&def->catalog, "umask") };

	for (; query.state < timeline_states(def->model.timeline); query.state++) {
		double rate;

		if (!rate_of(&query, config, &rate))
			return false;
		by_state[query.state] = rate;
	}
	return true;
}

bool event_mean_rate(const struct pmu_def *def, const struct config *config, double *ret)
{
	const struct timeline *timeline = def->model.timeline;
	AUTO_FREE double *by_state = xcalloc(timeline_states(timeline), sizeof(*by_state));

	if (!event_rates(def, config, by_state))
		return false;
	*ret = timeline_long_mean(timeline, by_state);
	return true;
}

const struct workload *pmu_workload_at(const struct pmu_def *def, uint64_t time)
{
	return &def->model.workloads[timeline_state_at(def->model.timeline, time)];
}
