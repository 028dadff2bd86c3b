#include "emu/machine/knob.h"

#include <ctype.h>

#include "base/text.h"

static int parse_number(const char *text, int low, int high, int *ret)
{
	char *end;

	errno = 0;

	const long long value = strtoll(text, &end, 0);

	if (end == text || isspace((unsigned char)*text) || (*end && !streq(end, "\n")))
		return -EINVAL;
	if (errno || value < INT32_MIN || value > INT32_MAX)
		return -ERANGE;
	*ret = (int)value;
	if (value < low || value > high)
		return -EINVAL;
	return 0;
}

/* Unlike a sysfs file, a sysctl skips leading spaces, and never says ERANGE. */
static int parse_sysctl(const char *text, int low, int high, int *ret)
{
	if (parse_number(text + strspn(text, SPACES), low, high, ret) < 0)
		return -EINVAL;
	return 0;
}

/* The kernel looks at the first letters only. */
static int parse_boolean(const char *text, int *ret)
{
	if (!*text)
		return -EINVAL;
	if (strchr("1yYtT", *text) || startswith_nocase(text, "on"))
		*ret = 1;
	else if (strchr("0nNfF", *text) || startswith_nocase(text, "of"))
		*ret = 0;
	else
		return -EINVAL;
	return 0;
}

static int parse_action(const char *text)
{
	static const char *const actions[] = { "add",    "remove",  "change", "move",
					       "online", "offline", "bind",   "unbind" };

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		const char *rest = startswith(text, actions[i]);

		if (rest && strchr(" \n", *rest))
			return 0;
	}
	return -EINVAL;
}

int knob_parse(enum knob_kind kind, const char *text, int *ret)
{
	*ret = 0;
	switch (kind) {
	case KNOB_CPU_ONLINE:
	case KNOB_BOOLEAN:
		return parse_boolean(text, ret);
	case KNOB_PARANOID:
		return parse_sysctl(text, INT32_MIN, INT32_MAX, ret);
	case KNOB_NMI_WATCHDOG:
		return parse_sysctl(text, 0, 1, ret);
	case KNOB_MUX_INTERVAL:
		return parse_number(text, 1, INT32_MAX, ret);
	case KNOB_RDPMC:
		return parse_number(text, 0, 2, ret);
	case KNOB_ZERO_OR_ONE:
		return parse_number(text, 0, 1, ret);
	case KNOB_UEVENT:
		return parse_action(text);
	default:
		return 0;
	}
}

static int plug_cpu(struct cpuset *online, int cpu, bool up)
{
	if (up)
		cpuset_add(online, cpu);
	else if (cpuset_has(online, cpu) && cpuset_count(online) == 1)
		return -EBUSY;
	else
		cpuset_remove(online, cpu);
	return 0;
}

static bool can_count_cycles(const struct machine *machine)
{
	const struct generic_id cycles = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES };

	VEC_EACH(def, &machine->defs)
		if (driver_find_mapping(&(*def)->driver, cycles))
			return true;
	return false;
}

int knob_turn(struct machine_state *state, struct knob knob, int value)
{
	switch (knob.kind) {
	case KNOB_CPU_ONLINE:
		return plug_cpu(&state->online, knob.index, value);
	case KNOB_PARANOID:
		state->paranoid = value;
		return 0;
	case KNOB_NMI_WATCHDOG:
		if (value && !can_count_cycles(state->machine))
			return -KERNEL_ENOTSUPP;
		state->nmi_watchdog = value;
		return 0;
	case KNOB_MUX_INTERVAL:
		state->pmus[knob.index].mux_interval_ms = value;
		return 0;
	case KNOB_RDPMC:
		state->pmus[knob.index].rdpmc = value;
		return 0;
	default:
		return 0;
	}
}
