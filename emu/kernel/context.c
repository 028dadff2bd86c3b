/*
 * Keeping each group's share of its PMU up to date.
 *
 * A program enables its events one after another, so a change only marks its domain, and the
 * schedule runs when somebody reads or the domain has been quiet for a tick. A close is not
 * trapped: while counters are short, the tick looks for one.
 */
#include "base/time.h"
#include "emu/kernel/kernel.h"
#include "emu/kernel/schedule.h"

enum {
	CHECKS_A_TICK = 64,
	/* Rotations this short are averaged, so that brief runs give the same shares each time. */
	LONGEST_AVERAGED_MS = 10,
	NS_A_MS = 1000000,
};

static struct domain *find_domain(const struct kernel *kernel, const struct pmu *pmu, pid_t task,
				  int cpu)
{
	const struct domain_key key = { pmu, task, task == NO_TASK ? cpu : ANY_CPU };

	return map_get_bytes(&kernel->domains, &key, sizeof(key));
}

static void mark_busy(struct kernel *kernel, struct domain *domain)
{
	if (!domain->is_busy)
		VEC_PUSH(&kernel->busy, domain);
	domain->is_busy = true;
}

void domain_touch(struct kernel *kernel, struct domain *domain)
{
	domain->changed_at = monotonic_ns();
	mark_busy(kernel, domain);
	if (domain->key.task != NO_TASK || !domain->key.pmu->def->driver.counters)
		return;
	VEC_EACH(other, &kernel->task_domains)
		if ((*other)->key.pmu == domain->key.pmu && (*other)->leaders.n)
			domain_touch(kernel, *other);
}

void domain_join(struct kernel *kernel, struct held *leader, int cpu)
{
	const struct event_spec *event = &leader->event;
	const struct pmu *pmu = event->pmu;

	VEC_EACH(member, &leader->members)
		if (pmu_is_hardware((*member)->event.pmu))
			pmu = (*member)->event.pmu;

	struct domain *domain = find_domain(kernel, pmu, event->task, event->cpu);

	if (!domain) {
		domain = xcalloc(1, sizeof(*domain));
		domain->key = (struct domain_key){ pmu, event->task,
						   event->task == NO_TASK ? event->cpu : ANY_CPU };
		map_put_bytes(&kernel->domains, &domain->key, sizeof(domain->key), domain);
		VEC_PUSH(event->task == NO_TASK ? &kernel->cpu_domains : &kernel->task_domains,
			 domain);
	}
	domain->cpu = cpu;
	leader->domain = domain;
	VEC_PUSH(&domain->leaders, leader);
	domain_touch(kernel, domain);
}

void domain_leave(struct kernel *kernel, struct held *leader)
{
	helds_remove(&leader->domain->leaders, leader);
	domain_touch(kernel, leader->domain);
}

/* The groups that want the PMU at one time. */
struct contest {
	struct arena arena;
	VEC(struct contender) contenders;
	struct helds leaders; /* Of the last contenders: the domain's own. */
};

static void contest_free(struct contest *contest)
{
	arena_free(&contest->arena);
}

static void enter(struct contest *contest, const struct pmu *pmu, const struct held *leader)
{
	const struct perf_event_attr *attr = &leader->event.attr.perf;
	struct placement *members =
		arena_alloc(&contest->arena, leader->members.n, sizeof(*members));
	struct contender contender = {
		.members = members,
		.rank = (attr->pinned ? RANK_CPU_PINNED : RANK_CPU_FLEXIBLE) +
			(leader->event.task != NO_TASK),
		.exclusive = attr->exclusive && pmu_is_hardware(pmu),
	};

	VEC_EACH(member, &leader->members)
		if ((*member)->event.pmu == pmu && held_is_on(*member))
			members[contender.count++] = (*member)->event.placement;
	ARENA_PUSH(&contest->arena, &contest->contenders, contender);
}

static void enter_rivals(struct contest *contest, const struct domain *other)
{
	VEC_EACH(leader, &other->leaders)
		if (held_is_on(*leader))
			enter(contest, other->key.pmu, *leader);
}

/* The NMI watchdog is a pinned cycles event on every CPU. */
static void enter_watchdog(struct contest *contest, const struct pmu *pmu)
{
	const struct mapping *cycles = driver_find_mapping(
		&pmu->def->driver,
		(struct generic_id){ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES });
	const union attr attr = { .perf = { .pinned = 1, .sample_period = 1 } };

	if (!cycles || cycles->error)
		return;

	struct placement *placement = arena_alloc(&contest->arena, 1, sizeof(*placement));

	*placement = placement_of(pmu->def,
				  &(struct subject){ .attr = &attr, .config = cycles->config });
	ARENA_PUSH(&contest->arena, &contest->contenders,
		   (struct contender){ .members = placement, .count = 1 });
}

/* What it counted so far was at the old share; a group that was just enabled has none. */
static void set_share(struct kernel *kernel, struct held *leader, double share)
{
	if (leader->has_share && (share < leader->share || share > leader->share))
		count_settle_group(kernel, leader);
	leader->share = share;
	leader->has_share = true;
}

static bool pmu_runs_on(const struct cpuset *online, const struct pmu *pmu, int cpu)
{
	/* An event of a CPU-only PMU moves on when its CPU goes. */
	return pmu->def->driver.context == CONTEXT_CPU ||
	       (cpuset_has(online, cpu) && (!pmu->def->cpus || cpuset_has(pmu->def->cpus, cpu)));
}

static void gather(struct kernel *kernel, const struct domain *domain, struct contest *contest)
{
	const struct pmu *pmu = domain->key.pmu;
	const bool of_task = domain->key.task != NO_TASK;
	const int cpu = domain->cpu;
	const struct domain *below = of_task ? find_domain(kernel, pmu, NO_TASK, cpu) : NULL;

	if (kernel->state.nmi_watchdog)
		enter_watchdog(contest, pmu);
	if (below)
		enter_rivals(contest, below);
	VEC_EACH(each, &domain->leaders) {
		struct held *leader = *each;
		const bool is_bound = of_task && leader->event.cpu != ANY_CPU;

		if (!held_is_on(leader))
			continue;
		if (pmu_runs_on(&kernel->state.online, pmu, cpu) &&
		    (!is_bound || leader->event.cpu == cpu)) {
			enter(contest, pmu, leader);
			ARENA_PUSH(&contest->arena, &contest->leaders, leader);
		} else {
			set_share(kernel, leader, is_bound && leader->streams);
		}
	}
}

static bool rotates_visibly(const struct kernel *kernel, const struct domain *domain)
{
	return machine_state_of_pmu(&kernel->state, domain->key.pmu)->mux_interval_ms >
	       LONGEST_AVERAGED_MS;
}

static void update(struct kernel *kernel, struct domain *domain)
{
	AUTO(contest_free) struct contest contest = { 0 };
	const struct pmu *pmu = domain->key.pmu;
	const uint64_t now = monotonic_ns();
	int64_t rotations = AVERAGE_ROTATION;

	if (!domain->is_contended)
		domain->rotating_since = now;
	if (rotates_visibly(kernel, domain))
		rotations = (int64_t)((now - domain->rotating_since) / NS_A_MS) /
			    machine_state_of_pmu(&kernel->state, pmu)->mux_interval_ms;
	domain->changed_at = 0;
	domain->is_contended = false;
	if (domain->leaders.n)
		gather(kernel, domain, &contest);
	schedule(&pmu->def->driver, contest.contenders.at, contest.contenders.n, rotations);
	for (size_t i = 0; i < contest.leaders.n; i++) {
		const struct contender *contender =
			&contest.contenders.at[contest.contenders.n - contest.leaders.n + i];
		struct held *leader = contest.leaders.at[i];

		set_share(kernel, leader, contender->share);
		leader->in_error = contender->rank < RANK_CPU_FLEXIBLE && contender->share < 1;
		domain->is_contended |= contender->share < 1;
	}
	if (domain->is_contended)
		mark_busy(kernel, domain);
}

/* Looks for closes in @most groups, in rotation. @spared, unless NULL, is known to be open. */
static void reap(struct kernel *kernel, struct domain *domain, size_t most,
		 const struct held *spared)
{
	for (size_t left = MIN(most, domain->leaders.n); left-- && domain->leaders.n;) {
		if (!domain->next_check || domain->next_check > domain->leaders.n)
			domain->next_check = domain->leaders.n;

		struct held *leader = domain->leaders.at[--domain->next_check];

		group_reap(kernel, leader);
		if (!spared || leader != spared)
			held_reap(kernel, leader);
	}
}

/* A task's groups also compete with the CPU-wide ones of their PMU. */
static void reap_rivals(struct kernel *kernel, struct domain *domain, size_t most,
			const struct held *spared)
{
	reap(kernel, domain, most, spared);

	struct domain *below = find_domain(kernel, domain->key.pmu, NO_TASK, domain->cpu);

	if (below && below != domain)
		reap(kernel, below, most, spared);
}

static void reap_and_update(struct kernel *kernel, struct domain *domain, const struct held *spared)
{
	/* Twice, since the members of a closed leader become groups of their own. */
	for (int pass = 0; pass < 2; pass++)
		reap_rivals(kernel, domain, SIZE_MAX, spared);
	update(kernel, domain);
}

void domain_refresh(struct kernel *kernel, const struct held *held)
{
	if (held->leader != held)
		held_reap(kernel, held->leader);

	struct domain *domain = held->leader->domain;

	if (domain->changed_at || (domain->is_contended && rotates_visibly(kernel, domain)))
		reap_and_update(kernel, domain, held);
}

static void follow_task(struct kernel *kernel, struct domain *domain)
{
	struct cpuset mask;

	if (task_exists(domain->key.task)) {
		affinity_get(&kernel->affinities, &kernel->state.online, domain->key.task, &mask);
		domain->cpu = cpuset_next(&mask, 0);
		VEC_EACH(leader, &domain->leaders)
			if ((*leader)->streams)
				backing_follow(kernel, *leader, &mask);
	}
	reap_and_update(kernel, domain, NULL);
}

void domains_warn_of_heir(struct kernel *kernel, pid_t task, int cpu)
{
	VEC_EACH(each, &kernel->task_domains) {
		const struct domain *domain = *each;
		const struct cpuset *cpus = domain->key.pmu->def->cpus;

		if (cpus && domain->leaders.n && domain->leaders.at[0]->event.attr.perf.inherit &&
		    cpuset_has(cpus, cpu) != cpuset_has(cpus, domain->cpu) &&
		    task_descends_from(task, domain->key.task))
			kernel_notice(
				kernel,
				"a child moved to another kind of core, but the events that it inherited still count as on its ancestor's; set the affinity before they are opened");
	}
}

void domains_update(struct kernel *kernel, pid_t task)
{
	for (size_t i = 0; task == NO_TASK && i < kernel->cpu_domains.n; i++)
		update(kernel, kernel->cpu_domains.at[i]);
	for (size_t i = 0; i < kernel->task_domains.n; i++)
		if (task == NO_TASK || kernel->task_domains.at[i]->key.task == task)
			follow_task(kernel, kernel->task_domains.at[i]);
}

static void free_domain(struct kernel *kernel, struct domain *domain)
{
	map_remove_bytes(&kernel->domains, &domain->key, sizeof(domain->key));
	free(domain->leaders.at);
	free(domain);
}

/* Tasks come and go without end, so their empty domains must too. */
static void drop_idle(struct kernel *kernel)
{
	size_t kept = 0;

	VEC_EACH(each, &kernel->busy) {
		(*each)->is_busy = (*each)->changed_at || (*each)->is_contended;
		if ((*each)->is_busy)
			kernel->busy.at[kept++] = *each;
	}
	kernel->busy.n = kept;
	kept = 0;
	VEC_EACH(each, &kernel->task_domains)
		if ((*each)->is_busy || (*each)->leaders.n)
			kernel->task_domains.at[kept++] = *each;
		else
			free_domain(kernel, *each);
	kernel->task_domains.n = kept;
}

void domains_tick(struct kernel *kernel)
{
	const uint64_t quiet_since = monotonic_ns() - (uint64_t)TICK_MS * NS_A_MS;
	const size_t count = kernel->busy.n;

	for (size_t i = 0, checks = 0; i < count && checks < CHECKS_A_TICK; i++) {
		struct domain *domain = kernel->busy.at[kernel->next_busy++ % count];
		const bool was_changed = domain->changed_at;

		if (domain->is_contended) {
			reap_rivals(kernel, domain, CHECKS_A_TICK, NULL);
			checks += domain->leaders.n;
		}
		if (was_changed ? domain->changed_at < quiet_since
				: domain->changed_at || rotates_visibly(kernel, domain))
			reap_and_update(kernel, domain, NULL);
	}
	drop_idle(kernel);
}

static bool overlaps(const struct event_spec *a, const struct event_spec *b)
{
	if ((a->task == NO_TASK) != (b->task == NO_TASK))
		return true;
	return a->task == b->task && (a->cpu == b->cpu || a->cpu == ANY_CPU || b->cpu == ANY_CPU);
}

bool domain_has_overlap(struct kernel *kernel, const struct event_spec *event)
{
	for (size_t i = kernel->events.n; i--;) {
		struct held *other = kernel->events.at[i];

		if (other->event.pmu == event->pmu && overlaps(&other->event, event) &&
		    watch_is_open(&other->watch))
			return true;
	}
	return false;
}

void domains_free(struct kernel *kernel)
{
	VEC_EACH(domain, &kernel->cpu_domains)
		free_domain(kernel, *domain);
	VEC_EACH(domain, &kernel->task_domains)
		free_domain(kernel, *domain);
	free(kernel->cpu_domains.at);
	free(kernel->task_domains.at);
	free(kernel->busy.at);
	map_free(&kernel->domains);
}
