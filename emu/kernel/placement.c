#include "emu/kernel/placement.h"

/* The counters that a vendor's list gives the event; 0 if it gives none. */
static uint64_t listed_counters(const struct pmu_def *def, const struct config *config)
{
	VEC_EACH(event, &def->catalog.events)
		if (event->counters && config_equal(&event->config, config))
			return event->counters;
	return 0;
}

static struct constraint constraint_of(const struct pmu_def *def, const struct subject *subject)
{
	const struct rule *place = driver_find_rule(&def->driver, RULE_PLACE, subject);
	const uint64_t listed = listed_counters(def, &subject->config);
	struct constraint constraint = { .counters = GENERAL_COUNTERS };

	if (place)
		constraint = place->constraint;
	if (!constraint.counters)
		return constraint;
	/* A vendor's list decides the general counters, and may add a fixed one. */
	if (listed)
		constraint.counters = (constraint.counters & ~GENERAL_COUNTERS) | listed;
	VEC_EACH(narrow, &def->driver.rules[RULE_NARROW])
		if (match_holds(&narrow->match, subject))
			constraint.counters &= narrow->constraint.counters;
	constraint.impossible = constraint.counters == 0;
	return constraint;
}

static uint64_t as_mask(const struct register_choices *choices)
{
	uint64_t mask = 0;

	for (size_t i = 0; i < choices->count; i++)
		mask |= BIT(choices->numbers[i]);
	return mask;
}

struct placement placement_of(const struct pmu_def *def, const struct subject *subject)
{
	struct placement placement = { .constraint = constraint_of(def, subject) };
	uint64_t decided = 0;

	VEC_EACH(rule, &def->driver.rules[RULE_REGISTER]) {
		/* For each register, the first rule that matches wins. */
		if ((as_mask(&rule->registers) & decided) || !match_holds(&rule->match, subject))
			continue;

		struct register_use *use = &placement.registers[placement.register_count++];

		use->choices = rule->registers;
		if (rule->registers.is_shared)
			use->value = operand_value(&rule->value, subject);
		decided |= as_mask(&rule->registers);
		if (placement.register_count == MAX_EVENT_REGISTERS)
			break;
	}
	return placement;
}
