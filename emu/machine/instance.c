#include "emu/machine/instance.h"

#include "base/text.h"
#include "emu/machine/cpu_partition.h"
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

static int read_reach(const struct section *keys, struct pmu_def *def, struct machine *machine,
		      struct error *err)
{
	static const char *const units[] = { "machine", "socket", "node", "die", "cluster", NULL };
	const struct entry *cpumask = section_get(keys, "cpumask");
	const struct entry *scope = section_get(keys, "scope");
	int unit = 0;
	int r = value_choice(section_get(keys, "per"), units, &unit, err);

	def->per = level_by_name(units[unit]);

	int level = def->per == LEVEL_MACHINE ? LEVEL_SOCKET : (int)def->per;

	r = r ?: value_choice(scope, level_names, &level, err);
	r = r ?: read_cpus(cpumask, machine, &def->cpumask, err);
	r = r ?: read_cpus(section_get(keys, "cpus"), machine, &def->cpus, err);
	def->scope = (enum level)level;
	def->has_cpumask =
		cpumask ? def->cpumask != NULL : scope || def->driver.context == CONTEXT_CPU;
	return r;
}

/* Leaves *@ret alone where @entry is NULL, and checks it either way. */
static int expand(const struct entry *entry, const struct pmu *pmu, struct machine *machine,
		  const char **ret, struct error *err)
{
	const struct pmu_place place = { &machine->topology, pmu };
	const struct placeholders placeholders = pmu_placeholders(&place);
	AUTO_BUF struct buf text = { 0 };

	if (entry && placeholders_expand(&placeholders, entry->value, &text, err) < 0)
		return entry_error(err, entry, "%s", err->text);
	if (entry && text.size > 1 && endswith(text.data, "/"))
		buf_cut(&text, text.size - 1);
	if (entry)
		*ret = arena_strdup(&machine->arena, buf_text(&text));
	if (path_check(*ret, err) < 0)
		return error_at(err, entry ? entry->where : pmu->def->where, -EINVAL, "%s",
				err->text);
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

	pmu->name = def->instances == 1 && !naming->numbers
			    ? arena_strdup(&machine->arena, def->section)
			    : arena_printf(&machine->arena, "%s_%d", def->section, pmu->number);
	if (expand(name, pmu, machine, &pmu->name, err))
		return -EINVAL;
	if (strchr(pmu->name, '/'))
		return error_at(err, name ? name->where : def->where, -EINVAL,
				"a PMU's name can't hold '/': '%.80s'; 'path' says where it lives",
				pmu->name);
	pmu->path = pmu->name;
	return expand(naming->path, pmu, machine, &pmu->path, err);
}

static int read_knob(const struct machine *machine, const struct pmu *pmu, const char *file,
		     int otherwise)
{
	AUTO_FREE char *line = pmu_file_line(&machine->topology, pmu, file);
	uint64_t value;

	return line && parse_u64(line, &value) && value <= INT32_MAX ? (int)value : otherwise;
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

int instances_add(const struct section *keys, struct pmu_def *def, struct machine *machine,
		  struct error *err)
{
	const struct entry *instances = section_get(keys, "instances");
	const struct naming naming = { section_get(keys, "name"), section_get(keys, "path"),
				       section_get(keys, "numbers") };
	struct numbers numbers = { 0 };
	struct numbers types = { 0 };
	int each = 1;
	int r = read_reach(keys, def, machine, err)
			?: value_int(instances, 1, MAX_PMUS, &each, err);

	if (r < 0)
		return r;
	def->first = machine->pmus.n;
	def->instances = (size_t)each * (size_t)machine->topology.levels[def->per].count;
	if (def->first + def->instances > MAX_PMUS)
		return error_at(err, instances ? instances->where : def->where, -E2BIG,
				"more PMUs than the limit of %d", MAX_PMUS);
	r = read_list(naming.numbers, def->instances, false, &machine->arena, &numbers, err);
	r = r
		    ?: read_list(section_get(keys, "type"), def->instances, true, &machine->arena,
				 &types, err);
	for (size_t turn = 0; r == 0 && turn < def->instances; turn++) {
		struct pmu pmu = {
			.def = def,
			.type = NO_TYPE,
			.number = numbers.n ? numbers.at[turn] : (int)turn,
			.index = (int)turn % each,
			.unit = (int)turn / each,
			.turn = turn,
		};

		if (types.n)
			pmu.type = types.n > 1 ? (uint32_t)types.at[turn]
					       : (uint32_t)types.at[0] + (uint32_t)turn;
		pmu.mux_interval_ms = read_knob(machine, &pmu, "perf_event_mux_interval_ms",
						DEFAULT_MUX_INTERVAL_MS);
		pmu.rdpmc = read_knob(machine, &pmu, "rdpmc", 1);
		r = name_instance(&naming, &pmu, machine, err);
		ARENA_PUSH(&machine->arena, &machine->pmus, pmu);
	}
	return r;
}

static int refuse_twin(const struct section *keys, const char *key, const char *value,
		       const struct pmu *pmu, const struct pmu *other, struct error *err)
{
	const struct entry *entry = section_get(keys, key);
	const struct where where = entry ? entry->where : pmu->def->where;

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
		return refuse_twin(keys, "name", pmu->name, pmu, other, err);
	other = map_get(by_path, pmu->path);
	if (other)
		return refuse_twin(keys, "path", pmu->path, pmu, other, err);
	other = machine_find_type(machine, pmu->type);
	if (other)
		return refuse_twin(keys, "type", arena_printf(&machine->arena, "%u", pmu->type),
				   pmu, other, err);
	map_put(&machine->by_name, pmu->name, pmu);
	map_put(by_path, pmu->path, pmu);
	if (pmu->type != NO_TYPE)
		map_put_bytes(&machine->by_type, &pmu->type, sizeof(pmu->type), pmu);
	return 0;
}

int instances_finish(const struct flat_section *sections, struct machine *machine,
		     struct error *err)
{
	AUTO_MAP struct map by_path = { 0 };
	uint32_t next = FIRST_DYNAMIC_TYPE;
	int r = 0;

	for (size_t i = 0; i < machine->defs.n; i++)
		for (size_t turn = 0; r == 0 && turn < machine->defs.at[i]->instances; turn++)
			r = index_instance(&sections[i].section,
					   &machine->pmus.at[machine->defs.at[i]->first + turn],
					   machine, &by_path, err);
	VEC_EACH(pmu, &machine->pmus) {
		if (pmu->type != NO_TYPE)
			continue;
		while (machine_find_type(machine, next))
			next++;
		pmu->type = next;
		map_put_bytes(&machine->by_type, &pmu->type, sizeof(pmu->type), pmu);
	}
	return r;
}
