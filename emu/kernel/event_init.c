/* Finding a request's PMU, and the rules of its driver. */
#include <inttypes.h>

#include "emu/kernel/open_check.h"
#include "emu/kernel/schedule.h"

/* One PMU's look at a request. */
struct hearing {
	const struct machine *machine;
	const struct machine_state *state;
	const struct open_request *request;
	const struct pmu *pmu;
	const struct driver *driver;
	size_t members; /* Of the group that it joins. */
	struct verdict *v;
};

static bool apply_rule(const struct hearing *h, const struct rule *rule, const char *key)
{
	if (*rule->why)
		return refuse(h->v, rule->error, "%s: %s", h->pmu->name, rule->why);
	return refuse(h->v, rule->error, "%s has the rule '%s = %s'", h->pmu->name, key,
		      rule->text);
}

static bool move_to_cpumask(const struct hearing *h, const struct cpuset *listed)
{
	const struct topology *topology = &h->machine->topology;
	const int32_t *unit_of = topology->levels[h->pmu->def->scope].of;
	int *cpu = &h->v->event.cpu;
	int target = cpuset_next(listed, 0);

	CPUSET_EACH(candidate, listed)
		if (candidate < topology->cpu_limit && unit_of[candidate] == unit_of[*cpu]) {
			target = candidate;
			break;
		}
	if (target < 0 || target >= topology->cpu_limit)
		return refuse(h->v, ENODEV, "%s has no online CPU", h->pmu->name);
	*cpu = target;
	return true;
}

static bool judge_cpu(const struct hearing *h)
{
	const struct topology *topology = &h->machine->topology;
	const int cpu = h->request->cpu;
	struct cpuset listed;

	if (cpu == ANY_CPU ||
	    (!pmu_cpus(topology, h->pmu, &h->state->online, &listed) &&
	     !pmu_cpumask(topology, h->pmu, &h->state->online, &listed)) ||
	    cpuset_has(&listed, cpu))
		return true;
	if (h->driver->other_cpu == ALLOWED)
		return move_to_cpumask(h, &listed);
	return refuse(h->v, h->driver->other_cpu, "%s does not count on CPU %d", h->pmu->name, cpu);
}

static bool judge_sampling(const struct hearing *h)
{
	const struct driver *driver = h->driver;
	const bool samples = attr_is_sampling(&h->request->attr);

	if ((int)h->request->attr.perf.precise_ip > driver->max_precise)
		return refuse(h->v, EOPNOTSUPP, "%s allows precise_ip up to %d", h->pmu->name,
			      driver->max_precise);
	if (!samples && driver->sampling == SAMPLING_REQUIRED)
		return refuse(h->v, EINVAL, "%s only samples, so it needs a period", h->pmu->name);
	if (samples && driver->sampling > 0 && driver->sampling != EOPNOTSUPP)
		return refuse(h->v, driver->sampling, "%s counts, and can't sample", h->pmu->name);
	return true;
}

static bool map_generic(const struct hearing *h)
{
	const struct perf_event_attr *attr = &h->request->attr.perf;
	const struct generic_id id = { attr->type, (uint32_t)attr->config };
	const struct mapping *mapping = driver_find_mapping(h->driver, id);
	AUTO_BUF struct buf name = { 0 };

	if (mapping && !mapping->error) {
		h->v->subject.config.words[0] = 0;
		for (int word = 0; word < CONFIG_WORDS; word++)
			h->v->subject.config.words[word] |= mapping->config.words[word];
		h->v->event.config = h->v->subject.config;
		return true;
	}
	VEC_EACH(rule, &h->driver->rules[RULE_REJECT])
		if (!rule->match.reads_config && match_holds(&rule->match, &h->v->subject))
			return apply_rule(h, rule, "reject");
	if (!generic_print(id, &name))
		return refuse(h->v, EINVAL, "type %u has no event %#" PRIx64, id.type, id.config);
	return refuse(h->v, mapping ? mapping->error : h->driver->generic_error,
		      "%s has no event for %s", h->pmu->name, buf_text(&name));
}

static bool judge_listed(const struct hearing *h)
{
	const uint64_t config = h->v->event.config.words[0];

	if (h->driver->unlisted == ALLOWED)
		return true;
	VEC_EACH(event, &h->pmu->def->catalog.events)
		if (event->state != EVENT_BROKEN && event->config.words[0] == config)
			return true;
	return refuse(h->v, h->driver->unlisted,
		      "%s takes only the events that it lists, and %#" PRIx64 " is none",
		      h->pmu->name, config);
}

static bool judge_needs(const struct hearing *h)
{
	VEC_EACH(rule, &h->driver->rules[RULE_NEEDS]) {
		const size_t candidates = rule->needs_leader ? MIN(h->members, 1) : h->members;
		bool met = !match_holds(&rule->match, &h->v->subject);

		for (size_t i = 0; !met && i < candidates; i++)
			met = h->request->members[i]->pmu == h->pmu &&
			      h->request->members[i]->config.words[0] == rule->config;
		if (!met)
			return apply_rule(h, rule, "needs");
	}
	return true;
}

struct placement placement_of(const struct pmu_def *def, const struct subject *subject)
{
	const struct rule *rule = driver_find_rule(&def->driver, RULE_PLACE, subject);
	struct placement placement =
		rule ? rule->placement : (struct placement){ GENERAL_COUNTERS, false };

	/* A vendor's list narrows the general counters, and may name a fixed one. */
	VEC_EACH(event, &def->catalog.events)
		if (event->counters && placement.counters &&
		    config_equal(&event->config, &subject->config)) {
			placement.counters =
				(placement.counters & ~GENERAL_COUNTERS) | event->counters;
			break;
		}
	return placement;
}

static bool counts_in_group_check(const struct hearing *h, const struct event_spec *member,
				  bool is_sibling)
{
	if (member->pmu != h->pmu)
		return false;
	if (h->driver->group_check == GROUP_CHECK_ENABLED)
		return member->enabled || member->awaits_exec;
	return member->enabled || !is_sibling;
}

static bool judge_counters(const struct hearing *h)
{
	struct event_spec *event = &h->v->event;
	AUTO_VEC VEC(struct placement) group = { 0 };

	event->placement = placement_of(h->pmu->def, &h->v->subject);
	if (!counters_fit(h->driver, &event->placement, 1))
		return refuse(h->v, EINVAL, "no counter of %s can take this event", h->pmu->name);
	if (h->driver->group_check == GROUP_CHECK_NONE)
		return true;
	for (size_t i = 0; i <= h->members; i++) {
		const struct event_spec *member = i < h->members ? h->request->members[i] : event;

		if (counts_in_group_check(h, member, i > 0 && i < h->members))
			VEC_PUSH(&group, member->placement);
	}
	return counters_fit(h->driver, group.at, group.n) ||
	       refuse(h->v, EINVAL,
		      "a group of these %zu events does not fit the %d general and %d fixed counters of %s",
		      group.n, h->driver->counters, h->driver->fixed, h->pmu->name);
}

static bool judge_exclusions(const struct hearing *h)
{
	const struct perf_event_attr *attr = &h->request->attr.perf;
	const bool bits[EXCLUDE_BITS] = { attr->exclude_user, attr->exclude_kernel,
					  attr->exclude_hv,   attr->exclude_idle,
					  attr->exclude_host, attr->exclude_guest };

	for (unsigned int i = 0; h->driver->exclude != ALLOWED && i < EXCLUDE_BITS; i++)
		if (bits[i] && (h->driver->exclude_mask >> i & 1))
			return refuse(h->v, h->driver->exclude, "%s does not take exclude_%s",
				      h->pmu->name, exclude_names[i]);
	return true;
}

static void describe(const struct hearing *h, struct config config)
{
	const struct open_request *request = h->request;
	struct verdict *v = h->v;

	v->error = 0;
	v->why[0] = '\0';
	v->event.pmu = h->pmu;
	v->event.cpu = request->cpu;
	v->event.config = config;
	v->subject = (struct subject){
		.attr = &request->attr,
		.config = config,
		.facts = {
			[FACT_TASK] = request->task != NO_TASK,
			[FACT_SAMPLING] = attr_is_sampling(&request->attr),
			[FACT_UNPRIVILEGED] = request->unprivileged,
			[FACT_GENERIC] = type_is_generic(request->attr.perf.type),
			[FACT_LEADER] = !h->members,
			[FACT_LEADER_SAMPLING] = attr_is_sampling(h->members ? &request->members[0]->attr : &request->attr),
			[FACT_FOREIGN] = request->cpu != ANY_CPU && !pmu_serves(&h->machine->topology, h->pmu, request->cpu),
			[FACT_PARANOID] = (uint64_t)MAX(h->state->paranoid, 0),
		},
	};
}

static bool judge_rejects(const struct hearing *h)
{
	const struct rule *rule = driver_find_rule(h->driver, RULE_REJECT, &h->v->subject);

	return !rule || apply_rule(h, rule, "reject");
}

/* A rule sees a generic event as the config that it maps to. */
static const struct rule *find_forward(const struct hearing *h, bool is_generic)
{
	const struct perf_event_attr *attr = &h->request->attr.perf;
	const struct mapping *mapping = driver_find_mapping(
		h->driver, (struct generic_id){ attr->type, (uint32_t)attr->config });
	struct subject subject = h->v->subject;

	if (is_generic && (!mapping || mapping->error))
		return NULL;
	if (is_generic)
		subject.config = mapping->config;
	return driver_find_rule(h->driver, RULE_FORWARD, &subject);
}

static bool hear(struct hearing h, const struct pmu *pmu, struct config config, bool is_generic)
{
	h.pmu = pmu;
	h.driver = &pmu->def->driver;
	describe(&h, config);
	if (h.driver->host)
		return judge_rejects(&h);

	const struct rule *forward = find_forward(&h, is_generic);

	if (forward) {
		const struct pmu *target = machine_find_pmu(h.machine, forward->target);

		if (!target)
			return refuse(h.v, EOPNOTSUPP,
				      "%s hands this event to %s, which the machine lacks",
				      pmu->name, forward->target);
		return hear(h, target, (struct config){ { forward->config } }, false);
	}
	if (h.driver->context == CONTEXT_CPU && h.request->cpu == ANY_CPU)
		return refuse(h.v, EINVAL, "%s counts per CPU, not per task", pmu->name);
	return judge_cpu(&h) && judge_sampling(&h) && (!is_generic || map_generic(&h)) &&
	       judge_rejects(&h) && judge_listed(&h) && judge_needs(&h) && judge_counters(&h) &&
	       judge_exclusions(&h);
}

/* Asks each core PMU in turn. The first answer other than ENOENT stands. */
static bool walk(const struct hearing *h, const struct pmu *asked, struct config config)
{
	const uint32_t type = h->request->attr.perf.type;

	if (!type_is_generic(type) && type != PERF_TYPE_RAW)
		return refuse(h->v, ENOENT, "no PMU has type %u", type);
	if (!asked)
		refuse(h->v, ENOENT,
		       "the machine has no core PMU for generic, cache or raw events");
	VEC_EACH(pmu, &h->machine->pmus) {
		const struct verdict before = *h->v;

		if (pmu == asked || !pmu->def->driver.takes_generic)
			continue;
		if (hear(*h, pmu, config, type_is_generic(type)) || h->v->error != ENOENT)
			return !h->v->error;
		/* The first PMU's reason is the one to tell. */
		if (before.event.pmu)
			*h->v = before;
	}
	return false;
}

bool init_event(const struct machine_state *state, const struct open_request *request,
		struct verdict *verdict)
{
	const uint32_t type = request->attr.perf.type;
	const bool is_generic = type_is_generic(type);

	const struct hearing h = { .machine = state->machine,
				   .state = state,
				   .request = request,
				   .members = joins_group(request) ? request->member_count : 0,
				   .v = verdict };
	struct config config = attr_config(&request->attr);
	const uint32_t named = is_generic ? (uint32_t)(config.words[0] >> 32) : 0;
	const struct pmu *pmu =
		machine_find_type(state->machine, is_generic ? named ?: PERF_TYPE_RAW : type);

	if (is_generic)
		config.words[0] = (uint32_t)config.words[0];
	if (pmu && named &&
	    (!pmu->def->driver.takes_generic ||
	     (!pmu->def->driver.extended_type && named != PERF_TYPE_RAW)))
		return refuse(verdict, ENOENT, "%s takes no generic event by its extended type",
			      pmu->name);
	if (!pmu || (is_generic && !pmu->def->driver.takes_generic))
		return walk(&h, NULL, config);
	if (hear(h, pmu, config, is_generic))
		return true;
	return is_generic && !named && verdict->error == ENOENT && walk(&h, pmu, config);
}
