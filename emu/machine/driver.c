/* The driver's keys that have one value, and its generic events. */
#include "emu/machine/driver.h"

#include "base/text.h"
#include "emu/machine/pmu.h"
#include "emu/profile/value.h"

const char *const exclude_names[EXCLUDE_BITS] = { "user", "kernel", "hv", "idle", "host", "guest" };

const char *const context_names[] = { "cpu", "core", "software", NULL };
const char *const group_check_names[] = { "strict", "enabled", "none", NULL };

static const struct driver defaults[] = {
	[CONTEXT_CPU] = { .sampling = EINVAL, .exclude = EINVAL },
	[CONTEXT_CORE] = { .other_cpu = ENOENT },
	[CONTEXT_SOFTWARE] = { .other_cpu = ENOENT, .sampling = EINVAL, .exclude = EINVAL },
};

/* A key whose value is @word for ALLOWED, or an errno. */
static int read_verdict(const struct entry *entry, const char *word, int *ret, struct error *err)
{
	AUTO_FREE char *others = xasprintf("'%s' or ", word);

	if (entry && strcaseeq(entry->value, word))
		*ret = ALLOWED;
	else if (entry)
		return value_errno(entry, entry->value, others, ret, err);
	return 0;
}

static int read_sampling(const struct entry *entry, struct driver *driver, struct error *err)
{
	if (!entry || !strcaseeq(entry->value, "required"))
		return read_verdict(entry, "yes", &driver->sampling, err);
	driver->sampling = SAMPLING_REQUIRED;
	return 0;
}

static int read_exclude(const struct entry *entry, struct driver *driver, struct error *err)
{
	driver->exclude_mask = (1U << EXCLUDE_BITS) - 1;
	if (!entry)
		return 0;

	AUTO_FREE char *copy = xstrdup(entry->value);
	char *rest = copy;
	struct entry verdict = *entry;

	verdict.value = text_trim(strsep(&rest, ":"));
	if (rest)
		driver->exclude_mask = 0;
	for (const char *name; (name = text_next(&rest, "," SPACES));) {
		unsigned int bit = 0;

		name = startswith_nocase(name, "exclude_") ?: name;
		while (bit < EXCLUDE_BITS && !strcaseeq(name, exclude_names[bit]))
			bit++;
		if (bit == EXCLUDE_BITS)
			return entry_error(
				err, entry,
				"unknown bit '%.40s'; write user, kernel, hv, idle, host or guest",
				name);
		driver->exclude_mask |= 1U << bit;
	}
	return read_verdict(&verdict, "any", &driver->exclude, err);
}

static void add_mapping(struct driver *driver, struct mapping mapping, struct arena *arena)
{
	if (!driver_find_mapping(driver, mapping.id))
		ARENA_PUSH(arena, &driver->generic, mapping);
}

/* An event that the PMU lacks leaves the id to whatever is tried next. */
static void map_to_event(struct pmu_def *def, struct generic_id id, const char *name,
			 struct arena *arena)
{
	const struct named_event *event = catalog_find_event(&def->catalog, name);

	if (event && event->state == EVENT_COMPLETE)
		add_mapping(&def->driver, (struct mapping){ id, 0, event->config }, arena);
}

static int read_pair(const struct entry *entry, char *pair, struct pmu_def *def,
		     struct arena *arena, struct error *err)
{
	const char *name = text_trim(strsep(&pair, "="));
	struct mapping mapping = { .id.type = PERF_TYPE_HARDWARE };

	if (!pair)
		return entry_error(err, entry, "'%.40s' is not ID=CONFIG, such as cycles=0x3c",
				   name);

	const char *target = text_trim(strsep(&pair, "/"));

	if (streq(name, "*") && def->driver.generic_error)
		return 0;
	if (streq(name, "*"))
		return value_errno(entry, target, "", &def->driver.generic_error, err);
	if ((!parse_u64(name, &mapping.id.config) && !generic_by_name(name, &mapping.id)) ||
	    !type_is_generic(mapping.id.type) || !generic_exists(mapping.id))
		return entry_error(
			err, entry,
			"'%.40s' is no generic or cache event, such as cycles or L1-dcache-loads",
			name);
	mapping.error = errno_by_name(target);
	if (mapping.error || (parse_u64(target, &mapping.config.words[0]) &&
			      (!pair || parse_u64(text_trim(pair), &mapping.config.words[1]))))
		add_mapping(&def->driver, mapping, arena);
	else if (pair || strspn(target, "0123456789") || !*target || strpbrk(target, "=" SPACES))
		return entry_error(
			err, entry,
			"%s: '%.40s' is no config, event or errno; commas go between the pairs",
			name, target);
	else
		map_to_event(def, mapping.id, target, arena);
	return 0;
}

static int read_generic(const struct section *keys, struct pmu_def *def, struct arena *arena,
			struct error *err)
{
	AUTO_VEC struct entries entries = section_get_all(keys, "generic");
	struct driver *driver = &def->driver;
	int r = 0;

	VEC_EACH(entry, &entries) {
		AUTO_FREE char *copy = xstrdup(entry->value);
		char *rest = copy;

		for (char *pair; r == 0 && (pair = text_next(&rest, ","));)
			r = read_pair(entry, pair, def, arena, err);
	}
	driver->takes_generic = entries.n || driver->context == CONTEXT_CORE;
	driver->generic_error = driver->generic_error ?: ENOENT;
	for (uint64_t id = 0; driver->takes_generic && id < GENERIC_HARDWARE_EVENTS; id++)
		map_to_event(def, (struct generic_id){ PERF_TYPE_HARDWARE, id },
			     generic_file_name(id), arena);
	if (driver->takes_generic) {
		map_to_event(def,
			     (struct generic_id){ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
			     "cycles", arena);
		map_to_event(def,
			     (struct generic_id){ PERF_TYPE_HARDWARE,
						  PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
			     "branches", arena);
	}
	return r;
}

static int read_counters(const struct section *keys, struct driver *driver, struct error *err)
{
	const struct entry *taken = section_get(keys, "taken");
	int r = value_int(section_get(keys, "counters"), 0, MAX_GENERAL_COUNTERS, &driver->counters,
			  err);

	r = r ?: value_int(section_get(keys, "fixed"), 0, MAX_FIXED_COUNTERS, &driver->fixed, err);
	r = r ?: value_int(taken, 0, MAX_GENERAL_COUNTERS, &driver->taken, err);
	if (r == 0 && driver->taken > driver->counters)
		return entry_error(err, taken, "%d is more than the PMU's 'counters = %d'",
				   driver->taken, driver->counters);
	return r;
}

static int read_host(const struct entry *entry, struct driver *driver, struct error *err)
{
	if (entry && (strchr(entry->value, '/') || path_check(entry->value, err) < 0))
		return entry_error(err, entry, "'%.80s' is not the name of a PMU", entry->value);
	driver->host = entry ? entry->value : NULL;
	return 0;
}

int driver_build(const struct section *keys, struct pmu_def *def, struct arena *arena,
		 struct error *err)
{
	AUTO_FREE char *cap = file_line(files_find(&def->files, "caps/max_precise"));
	struct driver *driver = &def->driver;
	int context = CONTEXT_CPU;
	int group_check = 0;
	uint64_t precise;
	int r = value_choice(section_get(keys, "context"), context_names, &context, err);

	*driver = defaults[context];
	driver->context = (enum context)context;
	driver->extended_type = true;
	driver->max_precise = cap && parse_u64(cap, &precise) && precise < 3 ? (int)precise : 3;
	r = r ?: read_host(section_get(keys, "host"), driver, err);
	r = r ?: read_verdict(section_get(keys, "other_cpu"), "move", &driver->other_cpu, err);
	r = r ?: read_verdict(section_get(keys, "unlisted"), "accept", &driver->unlisted, err);
	r = r ?: read_sampling(section_get(keys, "sampling"), driver, err);
	r = r ?: read_exclude(section_get(keys, "exclude"), driver, err);
	r = r ?: read_generic(keys, def, arena, err);
	r = r ?: value_bool(section_get(keys, "extended_type"), &driver->extended_type, err);
	r = r ?: value_int(section_get(keys, "max_precise"), 0, 3, &driver->max_precise, err);
	r = r ?: read_counters(keys, driver, err);
	r = r
		    ?: value_choice(section_get(keys, "group_check"), group_check_names,
				    &group_check, err);
	r = r ?: value_bool(section_get(keys, "exclusive"), &driver->exclusive, err);
	driver->group_check = (enum group_check)group_check;
	return r ?: rules_build(keys, def, arena, err);
}

const struct mapping *driver_find_mapping(const struct driver *driver, struct generic_id id)
{
	return mappings_find(&driver->generic, id);
}
