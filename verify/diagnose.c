#include "verify/diagnose.h"

#include <stdio.h>

#include "verify/wrong_bits.h"

static const struct config no_bits;

/* For "cpu/instructions/", the generic event of that name is as right as the file's terms. */
static bool is_generic_equivalent(const struct machine *machine, const struct test_case *test,
				  const struct seen_attr *attr)
{
	const uint64_t extended_type = attr->config.words[0] >> 32;
	struct generic_id id;

	if (!test->named || !test->pmu->def->driver.takes_generic)
		return false;
	if (!generic_by_name(test->terms, &id) || !type_is_generic(id.type))
		return false;
	if (attr->type != id.type || (uint32_t)attr->config.words[0] != id.config)
		return false;
	if (extended_type)
		return extended_type == test->answer.type;

	const struct pmu *usual = machine_find_type(machine, PERF_TYPE_RAW);

	return !usual || usual == test->pmu;
}

static bool is_right(const struct machine *machine, const struct test_case *test,
		     const struct seen_attr *attr)
{
	if (test->kind == CASE_TOO_LARGE)
		return false;
	VEC_EACH(answer, &test->instances)
		if (seen_attr_is(attr, answer))
			return true;
	return seen_attr_is(attr, &test->answer) || is_generic_equivalent(machine, test, attr);
}

/* How likely it is that a wrong attr was meant for the case, from the least likely up. */
enum relevance {
	UNRELATED,
	RIGHT_BITS_AS_GENERIC_EVENT,
	OTHER_BITS_ON_OTHER_PMU,
	OTHER_BITS_ON_RIGHT_PMU,
	RIGHT_BITS_ON_OTHER_PMU,
};

static enum relevance relevance_of(const struct test_case *test, const struct seen_attr *attr)
{
	const bool has_bits = config_equal(&attr->config, &test->answer.config) &&
			      !config_equal(&attr->config, &no_bits);

	if (attr->is_probe)
		return UNRELATED;
	if (attr->type == test->answer.type)
		return OTHER_BITS_ON_RIGHT_PMU;
	if (!type_is_fixed(attr->type))
		return has_bits ? RIGHT_BITS_ON_OTHER_PMU : OTHER_BITS_ON_OTHER_PMU;
	if (has_bits && attr->type == PERF_TYPE_HARDWARE)
		return RIGHT_BITS_AS_GENERIC_EVENT;
	return UNRELATED;
}

static enum mistake name_mistake(const struct machine *machine, const struct test_case *test,
				 const struct seen_attr *attr)
{
	const struct pmu *pmu = machine_find_type(machine, (uint32_t)attr->type);

	if (test->kind == CASE_TOO_LARGE)
		return config_equal(&attr->config, &no_bits) ? MISTAKE_TRUNCATION
							     : MISTAKE_OVERFLOW;
	if (attr->type == test->answer.type)
		return wrong_bits_mistake(test, &attr->config);
	if (pmu && pmu->def == test->pmu->def)
		return MISTAKE_WRONG_INSTANCE;
	return MISTAKE_WRONG_TYPE;
}

static struct diagnosis describe(enum mistake mistake, const struct buf *detail)
{
	struct diagnosis diagnosis = { .mistake = mistake };

	snprintf(diagnosis.detail, sizeof(diagnosis.detail), "%s", buf_text(detail));
	return diagnosis;
}

static struct diagnosis check_instances(const struct test_case *test, const struct seen *seen)
{
	AUTO_BUF struct buf detail = { 0 };

	VEC_EACH(answer, &test->instances)
		if (!seen_has(seen, answer))
			buf_printf(&detail, "%s%s", detail.size ? ", " : "nothing on ",
				   answer->pmu->name);
	return describe(detail.size ? MISTAKE_MISSING_INSTANCE : MISTAKE_NONE, &detail);
}

/* Any one open may have the bits: a program may try again without them when it is refused. */
static struct diagnosis check_modifiers(const struct machine *machine, const struct test_case *test,
					const struct seen *seen)
{
	const struct modifier_bits *wanted = &test->modifier_bits;
	AUTO_BUF struct buf detail = { 0 };

	for (size_t i = 0; i < seen->open_count; i++) {
		const struct modifier_bits *actual = &seen->opens[i].modifier_bits;
		/* With no u or k, what to exclude is the program's choice. */
		const bool excludes_rightly = (!wanted->exclude_user && !wanted->exclude_kernel) ||
					      (actual->exclude_user == wanted->exclude_user &&
					       actual->exclude_kernel == wanted->exclude_kernel);
		const bool is_precise_enough =
			!wanted->precise_ip || actual->precise_ip == wanted->precise_ip;

		if (!is_right(machine, test, &seen->attrs[seen->opens[i].attr]))
			continue;
		if (excludes_rightly && is_precise_enough)
			return (struct diagnosis){ .mistake = MISTAKE_NONE };
		if (!detail.size)
			buf_printf(&detail, "exclude_user=%d exclude_kernel=%d precise_ip=%d",
				   actual->exclude_user, actual->exclude_kernel,
				   actual->precise_ip);
	}
	return describe(MISTAKE_WRONG_MODIFIER, &detail);
}

/* We don't see a close, but a descriptor that is given out again must have had one. */
static bool was_closed(const struct seen *seen, size_t index)
{
	for (size_t i = index + 1; i < seen->open_count; i++)
		if (seen->opens[i].result == seen->opens[index].result)
			return true;
	return false;
}

/* The CPUs on which a program asked for the right attr. */
struct cpu_use {
	struct cpuset tried;
	struct cpuset opened;
	struct cpuset kept; /* Opened, and not closed as far as we can tell. */
	struct cpuset kept_twice;
};

static void find_cpu_use(const struct test_case *test, const struct seen *seen, struct cpu_use *ret)
{
	for (size_t i = 0; i < seen->open_count; i++) {
		const struct seen_open *open = &seen->opens[i];

		if (open->cpu < 0 || open->cpu >= MAX_CPUS ||
		    !seen_attr_is(&seen->attrs[open->attr], &test->answer))
			continue;
		cpuset_add(&ret->tried, open->cpu);
		if (open->result < 0)
			continue;
		cpuset_add(&ret->opened, open->cpu);
		if (was_closed(seen, i))
			continue;
		if (cpuset_has(&ret->kept, open->cpu))
			cpuset_add(&ret->kept_twice, open->cpu);
		cpuset_add(&ret->kept, open->cpu);
	}
}

static bool holds_all(const struct cpuset *set, const struct cpuset *others)
{
	CPUSET_EACH(cpu, others)
		if (!cpuset_has(set, cpu))
			return false;
	return true;
}

static struct diagnosis check_cpus(const struct machine *machine, const struct test_case *test,
				   const struct seen *seen)
{
	AUTO_BUF struct buf detail = { 0 };
	struct cpu_use use = { 0 };
	struct cpuset wanted;

	pmu_cpumask(&machine->topology, test->pmu, &machine->topology.online, &wanted);
	find_cpu_use(test, seen, &use);
	if (cpuset_count(&use.tried) == 0) {
		buf_puts(&detail, "only for a task, and for no CPU as a whole");
		return describe(MISTAKE_WRONG_CPUS, &detail);
	}
	if (holds_all(&use.tried, &wanted) && holds_all(&wanted, &use.kept)) {
		if (cpuset_count(&use.kept_twice) == 0)
			return (struct diagnosis){ .mistake = MISTAKE_NONE };
		buf_puts(&detail, "twice on cpus=");
		cpuset_print_list(&use.kept_twice, &detail);
		return describe(MISTAKE_OPENED_TWICE, &detail);
	}
	if (holds_all(&wanted, &use.tried) && !cpuset_equal(&use.opened, &use.tried))
		return (struct diagnosis){ .is_inconclusive = true };
	buf_puts(&detail, "cpus=");
	cpuset_print_list(&use.tried, &detail);
	return describe(MISTAKE_WRONG_CPUS, &detail);
}

/* The right attr was opened. Some kinds ask for more than that. */
static struct diagnosis check_right_opens(const struct machine *machine,
					  const struct test_case *test, const struct seen *seen)
{
	switch (test->kind) {
	case CASE_INSTANCES:
		return check_instances(test, seen);
	case CASE_CPUMASK:
		return check_cpus(machine, test, seen);
	case CASE_MODIFIER:
		return check_modifiers(machine, test, seen);
	default:
		return (struct diagnosis){ .mistake = MISTAKE_NONE };
	}
}

struct diagnosis diagnose(const struct machine *machine, const struct test_case *test,
			  const struct seen *seen)
{
	const struct seen_attr *suspect = NULL;
	enum relevance relevance = UNRELATED;
	bool has_right_attr = false;

	for (size_t i = 0; i < seen->attr_count; i++) {
		const struct seen_attr *attr = &seen->attrs[i];
		const enum relevance own = relevance_of(test, attr);

		if (!attr->is_probe && is_right(machine, test, attr)) {
			has_right_attr = true;
		} else if (own != UNRELATED && own >= relevance) {
			suspect = attr;
			relevance = own;
		}
	}

	/* A program may add events, such as a group's leader, but not this one on a second PMU. */
	if (has_right_attr && relevance != RIGHT_BITS_ON_OTHER_PMU)
		return check_right_opens(machine, test, seen);
	if (suspect)
		return (struct diagnosis){ .mistake = name_mistake(machine, test, suspect),
					   .has_attr = true,
					   .attr = *suspect };
	if (test->kind == CASE_TOO_LARGE)
		return (struct diagnosis){ .mistake = MISTAKE_NONE };
	return (struct diagnosis){ .mistake = MISTAKE_NOTHING_OPENED };
}
