#include "emu/kernel/context.h"

#include "base/time.h"
#include "emu/kernel/count.h"
#include "emu/kernel/schedule.h"

enum {
	QUIET_MS = 5,
	/* Rotations this short are averaged, so that brief runs give the same shares each time. */
	LONGEST_AVERAGED_MS = 10,
};

/* The map compares bytes, so it has no padding. */
struct context_key {
	uint64_t pmu;
	uint64_t task_serial; /* 0 for a CPU's. */
	int64_t cpu;          /* ANY_CPU for a task's. */
};

struct pmu_context {
	struct context_key key;
	struct contexts *contexts;
	const struct pmu *pmu;
	struct event_list leaders;
	uint64_t changed_at; /* 0 while its shares are up to date. */
	uint64_t rotating_since;
	uint64_t version; /* It changes whenever a share may. No two contexts ever have the same. */
	bool is_contended;
	bool is_listed_busy;
};

struct contexts {
	const struct machine_state *state;
	struct map by_key;
	struct context_list of_cpus;
	struct context_list of_tasks;
	struct context_list busy;
	uint64_t last_version;
};

/* The groups that want a PMU on one CPU. */
struct round {
	struct arena arena;
	VEC(struct contender) contenders;
	struct event_list own; /* The leaders of the last contenders: the context's own. */
};

struct contexts *contexts_new(const struct machine_state *state)
{
	struct contexts *contexts = xcalloc(1, sizeof(*contexts));

	contexts->state = state;
	return contexts;
}

static void free_context(struct pmu_context *context)
{
	map_remove_bytes(&context->contexts->by_key, &context->key, sizeof(context->key));
	free(context->leaders.at);
	free(context);
}

void contexts_free(struct contexts *contexts)
{
	VEC_EACH(context, &contexts->of_cpus)
		free_context(*context);
	VEC_EACH(context, &contexts->of_tasks)
		free_context(*context);
	free(contexts->of_cpus.at);
	free(contexts->of_tasks.at);
	free(contexts->busy.at);
	map_free(&contexts->by_key);
	free(contexts);
}

static struct context_key key_of(const struct pmu *pmu, const struct task *task, int cpu)
{
	if (task)
		return (struct context_key){ .pmu = (uintptr_t)pmu,
					     .task_serial = task->serial,
					     .cpu = ANY_CPU };
	return (struct context_key){ .pmu = (uintptr_t)pmu, .cpu = cpu };
}

static bool is_of_task(const struct pmu_context *context)
{
	return context->key.task_serial != 0;
}

static bool has_few_counters(const struct pmu_context *context)
{
	return context->pmu->def->driver.counters > 0;
}

/* A task's groups also compete with the CPU-wide ones of their PMU. NULL if there are none. */
static const struct pmu_context *find_below(const struct pmu_context *context, int cpu)
{
	const struct context_key key = key_of(context->pmu, NULL, cpu);

	if (!is_of_task(context))
		return NULL;
	return map_get_bytes(&context->contexts->by_key, &key, sizeof(key));
}

static void list_as_busy(struct pmu_context *context)
{
	if (!context->is_listed_busy)
		VEC_PUSH(&context->contexts->busy, context);
	context->is_listed_busy = true;
}

static void mark_changed(struct pmu_context *context, uint64_t now)
{
	context->changed_at = now;
	context->version = ++context->contexts->last_version;
	list_as_busy(context);
}

void context_touch(struct pmu_context *context, uint64_t now)
{
	mark_changed(context, now);
	if (is_of_task(context) || !has_few_counters(context))
		return;
	VEC_EACH(above, &context->contexts->of_tasks)
		if ((*above)->pmu == context->pmu)
			mark_changed(*above, now);
}

void contexts_touch_all(struct contexts *contexts, uint64_t now)
{
	VEC_EACH(context, &contexts->of_cpus)
		mark_changed(*context, now);
	VEC_EACH(context, &contexts->of_tasks)
		mark_changed(*context, now);
}

void context_leave(struct open_event *leader, uint64_t now)
{
	VEC_REMOVE(&leader->context->leaders, leader);
	context_touch(TAKE(leader->context), now);
}

void contexts_place(struct contexts *contexts, struct open_event *leader, uint64_t now)
{
	const struct pmu *pmu = group_pmu(leader);
	const struct context_key key = key_of(pmu, leader->task, leader->spec.cpu);
	struct pmu_context *context = map_get_bytes(&contexts->by_key, &key, sizeof(key));

	if (!context) {
		context = xcalloc(1, sizeof(*context));
		*context = (struct pmu_context){ .key = key, .contexts = contexts, .pmu = pmu };
		map_put_bytes(&contexts->by_key, &context->key, sizeof(key), context);
		VEC_PUSH(leader->task ? &contexts->of_tasks : &contexts->of_cpus, context);
	}
	if (leader->context != context) {
		if (leader->context)
			context_leave(leader, now);
		leader->context = context;
		VEC_PUSH(&context->leaders, leader);
	}
	context_touch(context, now);
}

static void round_free(struct round *round)
{
	arena_free(&round->arena);
}

static enum rank rank_of(const struct open_event *leader)
{
	if (leader->spec.attr.perf.pinned)
		return leader->task ? RANK_TASK_PINNED : RANK_CPU_PINNED;
	return leader->task ? RANK_TASK_FLEXIBLE : RANK_CPU_FLEXIBLE;
}

static void enter_group(struct round *round, const struct pmu *pmu, const struct open_event *leader)
{
	struct placement *members = arena_alloc(&round->arena, leader->members.n, sizeof(*members));
	struct contender contender = {
		.members = members,
		.rank = rank_of(leader),
		.exclusive = leader->spec.attr.perf.exclusive && pmu_is_hardware(pmu),
	};

	VEC_EACH(member, &leader->members)
		if ((*member)->spec.pmu == pmu && event_is_on(*member))
			members[contender.count++] = (*member)->spec.placement;
	ARENA_PUSH(&round->arena, &round->contenders, contender);
}

/* The NMI watchdog is a pinned cycles event on every CPU. */
static void enter_watchdog(struct round *round, const struct pmu *pmu)
{
	const struct generic_id id = { .type = PERF_TYPE_HARDWARE,
				       .config = PERF_COUNT_HW_CPU_CYCLES };
	const struct mapping *cycles = driver_find_mapping(&pmu->def->driver, id);
	const union attr attr = { .perf = { .pinned = 1, .sample_period = 1 } };

	if (!cycles || cycles->error)
		return;

	const struct subject subject = { .attr = &attr, .config = cycles->config };
	struct placement *placement = arena_alloc(&round->arena, 1, sizeof(*placement));

	*placement = placement_of(pmu->def, &subject);
	ARENA_PUSH(&round->arena, &round->contenders,
		   (struct contender){ .members = placement, .count = 1, .rank = RANK_CPU_PINNED });
}

static void offer_share(const struct open_event *leader, int cpu, double share)
{
	VEC_EACH(member, &leader->members)
		count_offer_share(*member, cpu, share);
}

static void gather(const struct pmu_context *context, int cpu, struct round *round)
{
	const struct machine_state *state = context->contexts->state;
	const struct pmu_context *below = find_below(context, cpu);

	if (state->nmi_watchdog)
		enter_watchdog(round, context->pmu);
	for (size_t i = 0; below && i < below->leaders.n; i++)
		if (event_is_on(below->leaders.at[i]))
			enter_group(round, context->pmu, below->leaders.at[i]);
	VEC_EACH(leader, &context->leaders) {
		if (!event_is_on(*leader))
			continue;
		if (group_runs_on(*leader, &state->online, cpu)) {
			enter_group(round, context->pmu, *leader);
			ARENA_PUSH(&round->arena, &round->own, *leader);
		} else {
			offer_share(*leader, cpu, 0);
		}
	}
}

static int rotation_ms(const struct pmu_context *context)
{
	return machine_state_of_pmu(context->contexts->state, context->pmu)->mux_interval_ms;
}

static int64_t rotations_so_far(const struct pmu_context *context, uint64_t now)
{
	if (rotation_ms(context) <= LONGEST_AVERAGED_MS)
		return AVERAGE_ROTATION;
	return (int64_t)((now - context->rotating_since) / NS_PER_MS) / rotation_ms(context);
}

/* Appends the pinned groups that got no counter to @starved. */
static void schedule_on(struct pmu_context *context, int cpu, uint64_t now,
			struct event_list *starved)
{
	AUTO(round_free) struct round round = { 0 };

	gather(context, cpu, &round);
	schedule(&context->pmu->def->driver, round.contenders.at, round.contenders.n,
		 rotations_so_far(context, now));

	const size_t first_own = round.contenders.n - round.own.n;

	for (size_t i = 0; i < round.own.n; i++) {
		const double share = round.contenders.at[first_own + i].share;

		offer_share(round.own.at[i], cpu, share);
		if (share >= 1)
			continue;
		context->is_contended = true;
		if (round.own.at[i]->spec.attr.perf.pinned)
			VEC_PUSH(starved, round.own.at[i]);
	}
}

double context_share_on(struct open_event *leader, int cpu, uint64_t now)
{
	const struct pmu_context *context = leader->context;
	const int64_t rotations = rotations_so_far(context, now);
	struct known_share *known = &leader->known_share;
	AUTO(round_free) struct round round = { 0 };

	if (known->version == context->version && known->cpu == cpu &&
	    known->rotations == rotations)
		return known->share;
	*known = (struct known_share){
		.version = context->version, .cpu = cpu, .rotations = rotations, .share = 1
	};
	gather(context, cpu, &round);
	schedule(&context->pmu->def->driver, round.contenders.at, round.contenders.n, rotations);
	for (size_t i = 0; i < round.own.n; i++)
		if (round.own.at[i] == leader)
			known->share =
				round.contenders.at[round.contenders.n - round.own.n + i].share;
	return known->share;
}

static void fail_group(struct open_event *leader, uint64_t now)
{
	event_set_state(leader, EVENT_FAILED);
	VEC_EACH(member, &leader->members) {
		count_follow_switches(*member, now);
		count_settle(*member, now);
	}
}

void context_update(struct pmu_context *context, uint64_t now)
{
	AUTO_VEC struct numbers cpus = { 0 };
	AUTO_VEC struct event_list starved = { 0 };
	AUTO_VEC struct event_list scheduled = { 0 };

	if (!context->is_contended)
		context->rotating_since = now;
	context->changed_at = 0;
	context->is_contended = false;
	VEC_EACH(leader, &context->leaders) {
		if (!event_is_on(*leader))
			continue;
		VEC_EACH(member, &(*leader)->members) {
			count_list_cpus(*member, &cpus);
			VEC_PUSH(&scheduled, *member);
		}
	}
	VEC_EACH(cpu, &cpus)
		schedule_on(context, *cpu, now, &starved);
	VEC_EACH(event, &scheduled)
		count_commit_shares(*event, now);
	VEC_EACH(leader, &starved)
		fail_group(*leader, now);
	if (context->is_contended)
		list_as_busy(context);
}

bool context_is_stale(const struct pmu_context *context)
{
	return context->changed_at != 0 ||
	       (context->is_contended && rotation_ms(context) > LONGEST_AVERAGED_MS);
}

bool context_is_due(const struct pmu_context *context, uint64_t now)
{
	return context_is_stale(context) && context->changed_at + QUIET_MS * NS_PER_MS <= now;
}

void context_list_rivals(const struct pmu_context *context, struct event_list *leaders)
{
	if (!pmu_is_hardware(context->pmu))
		return;
	VEC_EACH(leader, &context->leaders)
		VEC_PUSH(leaders, *leader);
	if (context->leaders.n == 0 || !is_of_task(context))
		return;

	const struct pmu_context *below = find_below(context, context->leaders.at[0]->task->cpu);

	for (size_t i = 0; below && i < below->leaders.n; i++)
		VEC_PUSH(leaders, below->leaders.at[i]);
}

const struct context_list *contexts_busy(const struct contexts *contexts)
{
	return &contexts->busy;
}

void contexts_tidy(struct contexts *contexts)
{
	size_t kept = 0;

	if (contexts->busy.n == 0)
		return;
	VEC_EACH(each, &contexts->busy) {
		struct pmu_context *context = *each;

		context->is_listed_busy = context->changed_at != 0 || context->is_contended;
		if (context->is_listed_busy)
			contexts->busy.at[kept++] = context;
	}
	contexts->busy.n = kept;

	/* Free a task's context with its last event, or a long run would keep one for every task.
	 */
	kept = 0;
	VEC_EACH(context, &contexts->of_tasks)
		if ((*context)->is_listed_busy || (*context)->leaders.n > 0)
			contexts->of_tasks.at[kept++] = *context;
		else
			free_context(*context);
	contexts->of_tasks.n = kept;
}

static bool overlaps(const struct event_spec *a, const struct event_spec *b)
{
	if ((a->task == NO_TASK) != (b->task == NO_TASK))
		return true;
	return a->task == b->task && (a->cpu == b->cpu || a->cpu == ANY_CPU || b->cpu == ANY_CPU);
}

static bool list_has_overlap(const struct context_list *list, const struct event_spec *spec)
{
	VEC_EACH(context, list) {
		if ((*context)->pmu != spec->pmu)
			continue;
		VEC_EACH(leader, &(*context)->leaders)
			if (overlaps(&(*leader)->spec, spec))
				return true;
	}
	return false;
}

bool contexts_have_overlap(const struct contexts *contexts, const struct event_spec *spec)
{
	return list_has_overlap(&contexts->of_cpus, spec) ||
	       list_has_overlap(&contexts->of_tasks, spec);
}
