#include "emu/machine/instance.h"

#include "base/text.h"
#include "emu/profile/value.h"

enum {
	FIRST_DYNAMIC_TYPE = PERF_TYPE_MAX,
	DEFAULT_MUX_INTERVAL_MS = 4,
};

#define NO_TYPE UINT32_MAX

static int read_cpus(const struct entry *entry, struct machine *machine, const struct cpuset **ret,
		     struct error *err)
{
	if (!entry || strcaseeq(entry->value, "none"))
		return 0;

	struct cpuset *cpus = arena_alloc(&machine->arena, 1, sizeof(*cpus));

	*ret = cpus;
	return value_cpus(entry, &machine->topology.present, cpus, err);
}

/* Reads where the instances are, and which CPUs their files list. */
static int read_placement(const struct section *keys, struct pmu_def *def, struct machine *machine,
			  struct error *err)
{
	static const char *const units[] = { "machine", "socket", "node", "die", "cluster", NULL };
	const struct entry *cpumask = section_get(keys, "cpumask");
	const struct entry *scope = section_get(keys, "scope");
	int unit = 0;
	int r = value_choice(section_get(keys, "per"), units, &unit, err);

	if (r < 0)
		return r;
	def->per = level_by_name(units[unit]);

	int level = def->per == LEVEL_MACHINE ? LEVEL_SOCKET : (int)def->per;

	r = value_choice(scope, level_names, &level, err);
	if (r < 0)
		return r;
	def->scope = (enum level)level;
	r = read_cpus(cpumask, machine, &def->cpumask, err);
	if (r < 0)
		return r;
	if (cpumask)
		def->has_cpumask = def->cpumask != NULL;
	else
		def->has_cpumask = scope || def->driver.context == CONTEXT_CPU;
	return read_cpus(section_get(keys, "cpus"), machine, &def->cpus, err);
}

/* The key's line, or the section's if the key is absent. */
static struct where where_of(const struct entry *entry, const struct pmu_def *def)
{
	return entry ? entry->where : def->where;
}

/* Replaces *@path by @entry's value, if there is an entry, and checks it either way. */
static int expand_path(const struct entry *entry, const struct pmu *pmu, struct machine *machine,
		       const char **path, struct error *err)
{
	if (entry) {
		const struct pmu_place place = { .topology = &machine->topology, .pmu = pmu };
		const struct placeholders placeholders = pmu_placeholders(&place);
		AUTO_BUF struct buf text = { 0 };

		if (placeholders_expand(&placeholders, entry->value, &text, err) < 0)
			return entry_error(err, entry, "%s", err->text);
		if (text.size > 1 && endswith(text.data, "/"))
			buf_cut(&text, text.size - 1);
		*path = arena_strdup(&machine->arena, buf_text(&text));
	}
	if (path_check(*path, err) < 0)
		return error_at(err, where_of(entry, pmu->def), -EINVAL, "%s", err->text);
	return 0;
}

/* The keys that name the instances, looked up once for all of them. */
struct naming {
	const struct entry *name;
	const struct entry *path;
	const struct entry *numbers;
};

static int name_instance(const struct naming *naming, struct pmu *pmu, struct machine *machine,
			 struct error *err)
{
	const struct entry *name = naming->name;
	const struct pmu_def *def = pmu->def;

	if (def->instances == 1 && !naming->numbers)
		pmu->name = def->section;
	else
		pmu->name = arena_printf(&machine->arena, "%s_%d", def->section, pmu->number);

	const int r = expand_path(name, pmu, machine, &pmu->name, err);

	if (r < 0)
		return r;
	if (strchr(pmu->name, '/'))
		return error_at(err, where_of(name, def), -EINVAL,
				"a PMU's name can't hold '/': '%.80s'; 'path' says where it lives",
				pmu->name);
	pmu->path = pmu->name;
	return expand_path(naming->path, pmu, machine, &pmu->path, err);
}

/* The number in a file that the profile may give. */
static int number_in_file(const struct machine *machine, const struct pmu *pmu, const char *file,
			  int otherwise)
{
	AUTO_FREE char *line = pmu_file_line(&machine->topology, pmu, file);
	uint64_t value;

	if (!line || !parse_u64(line, &value) || value > INT32_MAX)
		return otherwise;
	return (int)value;
}

/* A list with a number for each instance; where @counts_up, one number will do. */
static int read_list(const struct entry *entry, size_t instances, bool counts_up,
		     struct arena *arena, struct numbers *ret, struct error *err)
{
	const int r = value_numbers(entry, arena, ret, err);

	if (r < 0 || !entry)
		return r;
	if (ret->n != instances && !(counts_up && ret->n == 1))
		return entry_error(err, entry, "%zu numbers for %zu instances", ret->n, instances);
	VEC_EACH(number, ret)
		if (*number < 0)
			return entry_error(err, entry, "a number can't be negative");
	return 0;
}

/* One number is the first of a run, and several are one for each instance. */
static uint32_t type_of_instance(const struct numbers *types, size_t turn)
{
	if (types->n == 0)
		return NO_TYPE;
	if (types->n == 1)
		return (uint32_t)types->at[0] + (uint32_t)turn;
	return (uint32_t)types->at[turn];
}

static int append_instances(const struct section *keys, const struct pmu_def *def, int per_unit,
			    struct machine *machine, struct error *err)
{
	const struct naming naming = { .name = section_get(keys, "name"),
				       .path = section_get(keys, "path"),
				       .numbers = section_get(keys, "numbers") };
	struct arena *arena = &machine->arena;
	struct numbers numbers = { 0 };
	struct numbers types = { 0 };
	int r = read_list(naming.numbers, def->instances, false, arena, &numbers, err);

	if (r < 0)
		return r;
	r = read_list(section_get(keys, "type"), def->instances, true, arena, &types, err);
	if (r < 0)
		return r;
	for (size_t turn = 0; turn < def->instances; turn++) {
		struct pmu pmu = {
			.def = def,
			.type = type_of_instance(&types, turn),
			.number = numbers.n ? numbers.at[turn] : (int)turn,
			.index = (int)turn % per_unit,
			.unit = (int)turn / per_unit,
			.turn = turn,
		};

		pmu.mux_interval_ms = number_in_file(machine, &pmu, "perf_event_mux_interval_ms",
						     DEFAULT_MUX_INTERVAL_MS);
		pmu.rdpmc = number_in_file(machine, &pmu, "rdpmc", 1);
		r = name_instance(&naming, &pmu, machine, err);
		if (r < 0)
			return r;
		ARENA_PUSH(arena, &machine->pmus, pmu);
	}
	return 0;
}

int instances_add(const struct section *keys, struct pmu_def *def, struct machine *machine,
		  struct error *err)
{
	const struct entry *instances = section_get(keys, "instances");
	int per_unit = 1;
	int r = read_placement(keys, def, machine, err);

	if (r < 0)
		return r;
	r = value_int(instances, 1, MAX_PMUS, &per_unit, err);
	if (r < 0)
		return r;
	def->first = machine->pmus.n;
	def->instances = (size_t)per_unit * (size_t)machine->topology.levels[def->per].count;
	if (def->first + def->instances > MAX_PMUS)
		return error_at(err, where_of(instances, def), -E2BIG,
				"more PMUs than the limit of %d", MAX_PMUS);
	return append_instances(keys, def, per_unit, machine, err);
}

static int refuse_clash(const struct section *keys, const char *key, const char *value,
			const struct pmu *pmu, const struct pmu *other, struct error *err)
{
	const struct where where = where_of(section_get(keys, key), pmu->def);

	if (pmu->def == other->def)
		return error_at(err, where, -EEXIST,
				"two instances of %.80s have the %s '%.200s'; %s",
				pmu->def->section, key, value,
				streq(key, "type") ? "list each number once" : "put {n} in it");
	return error_at(err, where, -EEXIST,
			"two PMUs have the %s '%.200s': %.80s, and %.80s at %s:%u; change one", key,
			value, pmu->name, other->name, other->def->where.file,
			other->def->where.line);
}

static int index_instance(const struct section *keys, struct pmu *pmu, struct machine *machine,
			  struct map *by_path, struct error *err)
{
	const struct pmu *other = machine_find_pmu(machine, pmu->name);

	if (other)
		return refuse_clash(keys, "name", pmu->name, pmu, other, err);
	other = map_get(by_path, pmu->path);
	if (other)
		return refuse_clash(keys, "path", pmu->path, pmu, other, err);
	other = machine_find_type(machine, pmu->type);
	if (other)
		return refuse_clash(keys, "type", arena_printf(&machine->arena, "%u", pmu->type),
				    pmu, other, err);
	map_put(&machine->by_name, pmu->name, pmu);
	map_put(by_path, pmu->path, pmu);
	if (pmu->type != NO_TYPE)
		map_put_bytes(&machine->by_type, &pmu->type, sizeof(pmu->type), pmu);
	return 0;
}

static void assign_free_types(struct machine *machine)
{
	uint32_t next = FIRST_DYNAMIC_TYPE;

	VEC_EACH(pmu, &machine->pmus) {
		if (pmu->type != NO_TYPE)
			continue;
		while (machine_find_type(machine, next))
			next++;
		pmu->type = next;
		map_put_bytes(&machine->by_type, &pmu->type, sizeof(pmu->type), pmu);
	}
}

int instances_finish(const struct flat_section *sections, struct machine *machine,
		     struct error *err)
{
	AUTO_MAP struct map by_path = { 0 };

	for (size_t i = 0; i < machine->defs.n; i++) {
		const struct pmu_def *def = machine->defs.at[i];

		for (size_t turn = 0; turn < def->instances; turn++) {
			struct pmu *pmu = &machine->pmus.at[def->first + turn];
			const int r =
				index_instance(&sections[i].section, pmu, machine, &by_path, err);

			if (r < 0)
				return r;
		}
	}
	assign_free_types(machine);
	return 0;
}
