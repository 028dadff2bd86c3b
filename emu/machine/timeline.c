#include "emu/machine/timeline.h"

#include "base/text.h"
#include "base/time.h"
#include "emu/machine/workload_fit.h"
#include "emu/profile/value.h"

enum {
	/* They come in pairs that move opposite ways, so the noise leaves the means as they are. */
	NOISY_STATES = 32,
	/* Past this many changes the mean is that of a long run, and no read takes longer. */
	MAX_STEPS = 4096,
};

static const double shortest_seconds = 0.001;
static const double default_noise_seconds = 0.1;

static uint64_t to_ns(double seconds)
{
	return (uint64_t)(seconds * (double)NS_PER_SECOND + 0.5);
}

static int read_seconds(const struct key *key, const struct entry *entry,
			const struct key_reader *reader)
{
	double *seconds = key_member(key, reader);
	const int r = value_quantity(entry, "s", key->high, seconds, reader->err);

	if (r < 0)
		return r;
	if (*seconds < shortest_seconds)
		return entry_error(reader->err, entry, "%.40s is less than the limit of %g",
				   entry->value, shortest_seconds);
	return 0;
}

static void write_seconds(const struct key *key, const void *object, struct key_values *out)
{
	const double *seconds = key_member_of(key, object);

	if (*seconds > 0)
		key_value_add(out, key->name, "%.10g", *seconds);
}

const struct key_type key_type_seconds = { .read = read_seconds, .write = write_seconds };

/* @phase holds what it inherits, and gets the keys of @section over that. */
static int read_phase(const struct section *section, const struct key *const *groups,
		      struct phase *phase, struct error *err)
{
	const struct key_reader reader = { .section = section, .object = phase, .err = err };
	const struct workload_spec inherited = phase->spec;

	phase->spec = workload_spec_empty();
	for (size_t i = 0; groups[i]; i++) {
		const int r = keys_read(groups[i], &reader);

		if (r < 0)
			return r;
	}
	workload_spec_inherit(&phase->spec, &inherited);
	return workload_spec_check(&phase->spec, section, "", err);
}

static int add_phase(const struct section *section, const struct key *const *groups,
		     struct arena *arena, struct timeline *timeline, struct error *err)
{
	struct phase phase = timeline->steady;

	if (timeline->phases.n == MAX_PHASES)
		return error_at(err, section->where, -E2BIG, "more phases than the limit of %d",
				MAX_PHASES);

	const int r = read_phase(section, groups, &phase, err);

	if (r < 0)
		return r;
	if (phase.seconds == 0)
		return error_at(err, section->where, -EINVAL,
				"[phase %.80s] lacks its length; add 'seconds = 2', say",
				section->name);
	phase.name = section->name;
	phase.end = to_ns(phase.seconds);
	if (timeline->phases.n)
		phase.end += timeline->phases.at[timeline->phases.n - 1].end;
	ARENA_PUSH(arena, &timeline->phases, phase);
	return 0;
}

int timeline_build(const struct document *document, const struct key *const *groups,
		   struct arena *arena, struct timeline *ret, struct error *err)
{
	ret->steady = (struct phase){ .spec = workload_spec_empty(),
				      .noise_seconds = default_noise_seconds,
				      .end = UINT64_MAX };

	int r = read_phase(document_find(document, SECTION_WORKLOAD, ""), groups, &ret->steady,
			   err);

	if (r < 0)
		return r;
	VEC_EACH(section, &document->sections) {
		if ((*section)->kind != SECTION_PHASE || (*section)->removed)
			continue;
		r = add_phase(*section, groups, arena, ret, err);
		if (r < 0)
			return r;
	}
	if (!ret->phases.n)
		ARENA_PUSH(arena, &ret->phases, ret->steady);
	ret->states_per_phase = 1;
	VEC_EACH(phase, &ret->phases)
		if (phase->noise > 0)
			ret->states_per_phase = NOISY_STATES;
	return 0;
}

size_t timeline_states(const struct timeline *timeline)
{
	return timeline->phases.n * timeline->states_per_phase;
}

const struct phase *timeline_phase_of(const struct timeline *timeline, size_t state)
{
	return &timeline->phases.at[state / timeline->states_per_phase];
}

static uint64_t mix(int seed, uint64_t number)
{
	const uint64_t words[] = { (uint64_t)seed, number };

	return text_hash(words, sizeof(words));
}

struct workload timeline_workload(const struct timeline *timeline, size_t state,
				  const struct workload *usual)
{
	const struct phase *phase = timeline_phase_of(timeline, state);
	const struct workload workload = workload_fit(usual, &phase->spec);

	if (phase->noise == 0)
		return workload;
	return workload_disturb(&workload, state % 2 ? -phase->noise : phase->noise,
				mix(phase->seed, state / 2));
}

static uint64_t round_length(const struct timeline *timeline)
{
	return timeline->phases.at[timeline->phases.n - 1].end;
}

static const struct phase *phase_at(const struct timeline *timeline, uint64_t time)
{
	const struct phase *phase = timeline->phases.at;

	while (phase->end <= time % round_length(timeline))
		phase++;
	return phase;
}

/* UINT64_MAX if there are no phases. */
static uint64_t next_phase_start(const struct timeline *timeline, uint64_t time)
{
	if (timeline->phases.n == 1)
		return UINT64_MAX;
	return time - time % round_length(timeline) + phase_at(timeline, time)->end;
}

size_t timeline_state_at(const struct timeline *timeline, uint64_t time)
{
	if (timeline_states(timeline) == 1)
		return 0;

	const struct phase *phase = phase_at(timeline, time);
	const size_t first = (size_t)(phase - timeline->phases.at) * timeline->states_per_phase;
	const uint64_t step = time / to_ns(phase->noise_seconds);

	return first + (size_t)(mix(phase->seed, step) % timeline->states_per_phase);
}

static uint64_t next_change(const struct timeline *timeline, uint64_t time)
{
	const struct phase *phase = phase_at(timeline, time);
	const uint64_t step = to_ns(phase->noise_seconds);
	const uint64_t next_phase = next_phase_start(timeline, time);

	if (phase->noise == 0)
		return next_phase;
	return MIN(next_phase, (time / step + 1) * step);
}

double timeline_long_mean(const struct timeline *timeline, const double *by_state)
{
	double sum = 0;
	double weights = 0;

	for (size_t state = 0; state < timeline_states(timeline); state++) {
		const double weight =
			timeline->phases.n > 1 ? timeline_phase_of(timeline, state)->seconds : 1;

		sum += weight * by_state[state];
		weights += weight;
	}
	return sum / weights;
}

double timeline_mean(const struct timeline *timeline, const double *by_state, uint64_t from,
		     uint64_t to)
{
	uint64_t time = from;
	double sum = 0;

	if (to <= from || timeline_states(timeline) == 1)
		return by_state[timeline_state_at(timeline, from)];
	for (int steps = 0; time < to && steps < MAX_STEPS; steps++) {
		const uint64_t end = MIN(next_change(timeline, time), to);

		sum += (double)(end - time) * by_state[timeline_state_at(timeline, time)];
		time = end;
	}
	if (time < to)
		sum += (double)(to - time) * timeline_long_mean(timeline, by_state);
	return sum / (double)(to - from);
}
