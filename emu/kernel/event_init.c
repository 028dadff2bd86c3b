#include "emu/kernel/event_init.h"

#include <inttypes.h>

#include "emu/kernel/counter_set.h"
#include "emu/kernel/schedule.h"

/* A request, as it is offered to one PMU. */
struct init_attempt {
	const struct machine_state *state;
	const struct open_request *request;
	struct verdict *verdict;
	const struct pmu *pmu;
	const struct driver *driver;
	bool is_generic; /* Its config is a generic or cache event, which the driver must map. */
};

static bool refuse_by_rule(const struct init_attempt *a, const struct rule *rule, const char *key)
{
	if (*rule->why)
		return refuse(a->verdict, rule->error, "%s: %s", a->pmu->name, rule->why);
	return refuse(a->verdict, rule->error, "%s has the rule '%s = %s'", a->pmu->name, key,
		      rule->text);
}

/* A driver with a cpumask asks for the CPU first. For the others, Linux itself does so later. */
static bool check_context(const struct init_attempt *a)
{
	if (a->driver->context == CONTEXT_CPU && a->pmu->def->has_cpumask &&
	    a->request->cpu == ANY_CPU)
		return refuse(a->verdict, EINVAL, "%s counts per CPU, not per task", a->pmu->name);
	return true;
}

/* Moves the event to the @listed CPU that is in its own socket, or other unit of the PMU's scope.
 */
static bool move_to_listed_cpu(const struct init_attempt *a, const struct cpuset *listed)
{
	const struct topology *topology = &a->state->machine->topology;
	const int32_t *unit_of = topology->levels[a->pmu->def->scope].of;
	int target = cpuset_next(listed, 0);

	CPUSET_EACH(cpu, listed)
		if (cpu < topology->cpu_limit && unit_of[cpu] == unit_of[a->request->cpu]) {
			target = cpu;
			break;
		}
	if (target < 0 || target >= topology->cpu_limit)
		return refuse(a->verdict, ENODEV, "%s has no online CPU", a->pmu->name);
	a->verdict->event.cpu = target;
	return true;
}

static bool check_cpu(const struct init_attempt *a)
{
	const struct topology *topology = &a->state->machine->topology;
	const int cpu = a->request->cpu;
	struct cpuset listed;

	if (cpu == ANY_CPU)
		return true;
	if (!pmu_cpus(topology, a->pmu, &a->state->online, &listed) &&
	    !pmu_cpumask(topology, a->pmu, &a->state->online, &listed))
		return true;
	if (cpuset_has(&listed, cpu))
		return true;
	if (a->driver->other_cpu == ALLOWED)
		return move_to_listed_cpu(a, &listed);
	return refuse(a->verdict, a->driver->other_cpu, "%s does not count on CPU %d", a->pmu->name,
		      cpu);
}

static bool check_sampling(const struct init_attempt *a)
{
	const struct driver *driver = a->driver;
	const bool samples = attr_is_sampling(&a->request->attr);

	if ((int)a->request->attr.perf.precise_ip > driver->max_precise)
		return refuse(a->verdict, EOPNOTSUPP, "%s allows precise_ip up to %d", a->pmu->name,
			      driver->max_precise);
	if (!samples && driver->sampling == SAMPLING_REQUIRED)
		return refuse(a->verdict, EINVAL, "%s only samples, so it needs a period",
			      a->pmu->name);
	/* EOPNOTSUPP stands for a missing interrupt, which Linux notices only after the driver. */
	if (samples && driver->sampling > 0 && driver->sampling != EOPNOTSUPP)
		return refuse(a->verdict, driver->sampling, "%s counts, and can't sample",
			      a->pmu->name);
	return true;
}

static struct generic_id generic_id_of(const union attr *attr)
{
	/* The upper half of config holds the PMU's type. */
	return (struct generic_id){ .type = attr->perf.type,
				    .config = (uint32_t)attr->perf.config };
}

static bool refuse_unmapped(const struct init_attempt *a, int error)
{
	const struct generic_id id = generic_id_of(&a->request->attr);
	AUTO_BUF struct buf name = { 0 };

	/* A driver looks at the attr's other members before it looks the event up. */
	VEC_EACH(rule, &a->driver->rules[RULE_REJECT])
		if (!rule->match.reads_config && match_holds(&rule->match, &a->verdict->subject))
			return refuse_by_rule(a, rule, "reject");
	if (!generic_print(id, &name))
		return refuse(a->verdict, EINVAL, "type %u has no event %#" PRIx64, id.type,
			      id.config);
	return refuse(a->verdict, error, "%s has no event for %s", a->pmu->name, buf_text(&name));
}

static bool map_generic_event(const struct init_attempt *a)
{
	struct config *config = &a->verdict->subject.config;

	if (!a->is_generic)
		return true;

	const struct mapping *mapping =
		driver_find_mapping(a->driver, generic_id_of(&a->request->attr));

	if (!mapping)
		return refuse_unmapped(a, a->driver->generic_error);
	if (mapping->error)
		return refuse_unmapped(a, mapping->error);
	/* The words that the mapping does not give stay as they were asked for. */
	config->words[0] = mapping->config.words[0];
	for (int word = 1; word < CONFIG_WORDS; word++)
		if (mapping->config.words[word])
			config->words[word] = mapping->config.words[word];
	a->verdict->event.config = *config;
	return true;
}

static bool drop_ignored_bits(const struct init_attempt *a)
{
	struct subject *subject = &a->verdict->subject;

	VEC_EACH(rule, &a->driver->rules[RULE_IGNORE])
		if (match_holds(&rule->match, subject))
			subject->config.words[0] &= ~rule->ignored;
	a->verdict->event.config = subject->config;
	return true;
}

static bool check_reject_rules(const struct init_attempt *a)
{
	const struct rule *rule = driver_find_rule(a->driver, RULE_REJECT, &a->verdict->subject);

	if (rule)
		return refuse_by_rule(a, rule, "reject");
	return true;
}

static bool check_event_is_listed(const struct init_attempt *a)
{
	const uint64_t config = a->verdict->event.config.words[0];

	if (a->driver->unlisted == ALLOWED)
		return true;
	VEC_EACH(event, &a->pmu->def->catalog.events)
		if (event->state != EVENT_BROKEN && event->config.words[0] == config)
			return true;
	return refuse(a->verdict, a->driver->unlisted,
		      "%s takes only the events that it lists, and %#" PRIx64 " is none",
		      a->pmu->name, config);
}

static bool group_has_needed_event(const struct init_attempt *a, const struct rule *rule)
{
	for (size_t i = 0; i < joined_members(a->request); i++) {
		const struct event_spec *member = a->request->members[i];

		if (member->pmu == a->pmu &&
		    (member->config.words[0] & rule->config_mask) == rule->config)
			return true;
		if (rule->needs_leader)
			break;
	}
	return false;
}

static bool check_needs_rules(const struct init_attempt *a)
{
	VEC_EACH(rule, &a->driver->rules[RULE_NEEDS])
		if (match_holds(&rule->match, &a->verdict->subject) &&
		    !group_has_needed_event(a, rule))
			return refuse_by_rule(a, rule, "needs");
	return true;
}

/* Whether the driver makes sure that there is a counter for this member of a new group. */
static bool is_in_group_check(const struct init_attempt *a, const struct event_spec *member,
			      bool is_sibling)
{
	if (member->pmu != a->pmu)
		return false;
	if (a->driver->group_check == GROUP_CHECK_ALL)
		return true;
	if (a->driver->group_check == GROUP_CHECK_ENABLED)
		return member->enabled || member->awaits_exec;
	return member->enabled || !is_sibling;
}

static bool place_event(const struct init_attempt *a)
{
	struct event_spec *event = &a->verdict->event;

	event->placement = placement_of(a->pmu->def, &a->verdict->subject);
	if (counters_fit(a->driver, &event->placement, 1))
		return true;
	if (event->attr.perf.precise_ip)
		return refuse(a->verdict, EINVAL,
			      "no counter of %s can take this event at precise_ip %d", a->pmu->name,
			      (int)event->attr.perf.precise_ip);
	return refuse(a->verdict, EINVAL, "no counter of %s can take this event", a->pmu->name);
}

/* Says what the group is short of: a shared register, or else counters. */
static bool refuse_group(const struct init_attempt *a, const struct placement *group, size_t count)
{
	struct counter_set set;

	counter_set_init(&set, a->driver, 0);
	for (size_t i = 0; i < count; i++) {
		const char *name = counter_set_take_registers(&set, &group[i]);

		if (name)
			return refuse(
				a->verdict, EINVAL,
				"this event needs the register %s of %s, which another event of its group holds",
				name, a->pmu->name);
	}
	return refuse(
		a->verdict, EINVAL,
		"a group of these %zu events does not fit the %d general and %d fixed counters of %s",
		count, a->driver->counters, a->driver->fixed, a->pmu->name);
}

static bool check_group_fits(const struct init_attempt *a)
{
	const struct event_spec *event = &a->verdict->event;
	AUTO_VEC VEC(struct placement) group = { 0 };

	if (a->driver->group_check == GROUP_CHECK_NONE)
		return true;
	for (size_t i = 0; i < joined_members(a->request); i++)
		if (is_in_group_check(a, a->request->members[i], i > 0))
			VEC_PUSH(&group, a->request->members[i]->placement);
	if (is_in_group_check(a, event, false))
		VEC_PUSH(&group, event->placement);
	if (counters_fit(a->driver, group.at, group.n))
		return true;
	return refuse_group(a, group.at, group.n);
}

static bool check_exclude_bits(const struct init_attempt *a)
{
	const struct perf_event_attr *attr = &a->request->attr.perf;
	const bool is_set[EXCLUDE_BITS] = { attr->exclude_user, attr->exclude_kernel,
					    attr->exclude_hv,   attr->exclude_idle,
					    attr->exclude_host, attr->exclude_guest };

	if (a->driver->exclude == ALLOWED)
		return true;
	for (unsigned int i = 0; i < EXCLUDE_BITS; i++)
		if (is_set[i] && (a->driver->exclude_mask & BIT(i)))
			return refuse(a->verdict, a->driver->exclude, "%s does not take exclude_%s",
				      a->pmu->name, exclude_names[i]);
	return true;
}

/* What a driver's event_init() does, in its order. */
static bool (*const driver_steps[])(const struct init_attempt *a) = {
	check_context,     check_cpu,          check_sampling,        map_generic_event,
	drop_ignored_bits, check_reject_rules, check_event_is_listed, check_needs_rules,
	place_event,       check_group_fits,   check_exclude_bits,
};

/* Forgets what another PMU said, and describes the request for this PMU's rules. */
static void start_attempt(const struct init_attempt *a, struct config config)
{
	const struct open_request *request = a->request;
	const bool is_leader = joined_members(request) == 0;
	const union attr *leader = is_leader ? &request->attr : &request->members[0]->attr;
	struct verdict *verdict = a->verdict;
	uint64_t *facts = verdict->subject.facts;

	verdict->error = 0;
	verdict->why[0] = '\0';
	verdict->event.pmu = a->pmu;
	verdict->event.cpu = request->cpu;
	verdict->event.config = config;
	verdict->subject = (struct subject){ .attr = &request->attr, .config = config };
	facts[FACT_TASK] = request->task != NO_TASK;
	facts[FACT_SAMPLING] = attr_is_sampling(&request->attr);
	facts[FACT_UNPRIVILEGED] = request->unprivileged;
	facts[FACT_GENERIC] = type_is_generic(request->attr.perf.type);
	/* A rule with is.mapped is not tried on an event that has no mapping. */
	facts[FACT_MAPPED] = true;
	facts[FACT_LEADER] = is_leader;
	facts[FACT_LEADER_SAMPLING] = attr_is_sampling(leader);
	facts[FACT_FOREIGN] = request->cpu != ANY_CPU &&
			      !pmu_serves(&a->state->machine->topology, a->pmu, request->cpu);
	facts[FACT_PARANOID] = (uint64_t)MAX(a->state->paranoid, 0);
	facts[FACT_BRANCHES] = branch_filter(&request->attr);
	facts[FACT_LEADER_BRANCHES] = branch_filter(leader);
}

/* The rule that hands the event to another PMU, or NULL. */
static const struct rule *find_forward_rule(const struct init_attempt *a)
{
	struct subject subject = a->verdict->subject;
	bool has_config = true;

	/* A rule sees a generic event as the config that it maps to. */
	if (a->is_generic) {
		const struct mapping *mapping =
			driver_find_mapping(a->driver, generic_id_of(&a->request->attr));

		has_config = mapping && !mapping->error;
		if (has_config)
			subject.config = mapping->config;
	}
	VEC_EACH(rule, &a->driver->rules[RULE_FORWARD])
		if ((has_config || !rule->match.reads_config) &&
		    match_holds(&rule->match, &subject))
			return rule;
	return NULL;
}

/* Linux's perf_try_init_event(): offers the event, with this config, to one PMU. */
static bool try_init_event(const struct init_attempt *offer, const struct pmu *pmu,
			   struct config config)
{
	struct init_attempt a = *offer;

	a.pmu = pmu;
	a.driver = &pmu->def->driver;
	start_attempt(&a, config);
	if (a.driver->host)
		return check_reject_rules(&a);

	const struct rule *forward = find_forward_rule(&a);

	if (forward) {
		const struct pmu *target = machine_find_pmu(a.state->machine, forward->forward.pmu);

		if (!target)
			return refuse(a.verdict, EOPNOTSUPP,
				      "%s hands this event to %s, which the machine lacks",
				      pmu->name, forward->forward.pmu);
		if (forward->error)
			return refuse_by_rule(&a, forward, "forward");
		a.is_generic = false;
		config.words[0] = forward->forward.config;
		return try_init_event(&a, target, config);
	}
	for (size_t i = 0; i < ARRAY_SIZE(driver_steps); i++)
		if (!driver_steps[i](&a))
			return false;
	return true;
}

/*
 * Offers the event to each core PMU in turn, except the one that has refused it already, if any.
 * The first answer other than ENOENT stands.
 */
static bool try_core_pmus(const struct init_attempt *a, const struct pmu *refused_by,
			  struct config config)
{
	const uint32_t type = a->request->attr.perf.type;

	if (!type_is_generic(type) && type != PERF_TYPE_RAW)
		return refuse(a->verdict, ENOENT, "no PMU has type %u", type);
	if (!refused_by)
		refuse(a->verdict, ENOENT,
		       "the machine has no core PMU for generic, cache or raw events");
	VEC_EACH(pmu, &a->state->machine->pmus) {
		if (pmu == refused_by || !pmu->def->driver.takes_generic)
			continue;

		const struct verdict before = *a->verdict;

		if (try_init_event(a, pmu, config))
			return true;
		if (a->verdict->error != ENOENT)
			return false;
		/* If no PMU takes the event, the user is told why the first one did not. */
		if (before.event.pmu)
			*a->verdict = before;
	}
	return false;
}

/* A generic or cache event may name its PMU in the upper half of config: the extended type. */
static bool init_generic_event(const struct init_attempt *a, struct config config)
{
	const uint32_t extended_type = (uint32_t)(config.words[0] >> 32);
	const struct pmu *pmu =
		machine_find_type(a->state->machine, extended_type ? extended_type : PERF_TYPE_RAW);

	config.words[0] = (uint32_t)config.words[0];
	if (!pmu)
		return try_core_pmus(a, NULL, config);

	const struct driver *driver = &pmu->def->driver;

	if (extended_type) {
		if (!driver->takes_generic ||
		    (!driver->extended_type && extended_type != PERF_TYPE_RAW))
			return refuse(a->verdict, ENOENT,
				      "%s takes no generic event by its extended type", pmu->name);
		return try_init_event(a, pmu, config);
	}
	if (!driver->takes_generic)
		return try_core_pmus(a, NULL, config);
	if (try_init_event(a, pmu, config))
		return true;
	if (a->verdict->error != ENOENT)
		return false;
	return try_core_pmus(a, pmu, config);
}

bool init_event(const struct machine_state *state, const struct open_request *request,
		struct verdict *verdict)
{
	const struct config config = attr_config(&request->attr);
	const struct init_attempt a = {
		.state = state,
		.request = request,
		.verdict = verdict,
		.is_generic = type_is_generic(request->attr.perf.type),
	};

	if (a.is_generic)
		return init_generic_event(&a, config);

	const struct pmu *pmu = machine_find_type(state->machine, request->attr.perf.type);

	if (!pmu)
		return try_core_pmus(&a, NULL, config);
	return try_init_event(&a, pmu, config);
}
