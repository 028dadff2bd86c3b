#include "inspect/property_machine.h"

#include "base/text.h"
#include "emu/machine/cpuinfo.h"
#include "emu/machine/keys.h"

static void add_cpus(struct properties *out, const char *name, const struct cpuset *cpus)
{
	AUTO_BUF struct buf list = { 0 };

	cpuset_print_list(cpus, &list);
	property_add(out, PROPERTY_TOPOLOGY, name, "%s", buf_text(&list));
}

/* Groups are listed in the order of their first CPUs. Ids are compared only if the groups agree. */
static void add_level(const struct topology *topology, enum level level, struct properties *out)
{
	const struct cpu_partition *groups = &topology->levels[level];
	AUTO_BUF struct buf members = { 0 };
	AUTO_BUF struct buf ids = { 0 };

	if (groups->hidden)
		return;
	CPUSET_EACH(cpu, &topology->present)
		if (partition_is_leader(groups, cpu)) {
			buf_putc(&members, ' ');
			partition_print(groups, groups->of[cpu], &members);
			buf_printf(&ids, "%s%d", ids.size ? "," : "", groups->ids[groups->of[cpu]]);
		}

	const char *id = property_add(out, PROPERTY_TOPOLOGY, level_names[level], "%d:%s",
				      groups->count, buf_text(&members))
				 ->value;
	struct property *numbering = property_add(
		out, PROPERTY_TOPOLOGY, arena_printf(out->arena, "%s_id", level_names[level]), "%s",
		buf_text(&ids));

	numbering->id = id;
	numbering->is_derived = true;
}

/* A file that some CPUs or nodes have. */
struct member_file {
	const char *path;
	const char *text;
	int32_t member;
	size_t order; /* The later one wins. */
};

DEFINE_VEC(member_files, struct member_file);

static void collect_files(const struct files *files, const char *directory, int32_t member,
			  const struct placeholders *placeholders, struct arena *arena,
			  struct member_files *all)
{
	VEC_EACH(file, files) {
		const struct member_file member_file = {
			.path = arena_printf(arena, "%s/%s", directory, file->path),
			.text = property_file_text(file, placeholders, arena),
			.member = member,
			.order = all->n,
		};

		VEC_PUSH(all, member_file);
	}
}

static int compare_member_files(const void *a, const void *b)
{
	const struct member_file *left = a;
	const struct member_file *right = b;

	if (!streq(left->path, right->path))
		return strcmp(left->path, right->path);
	if (left->member != right->member)
		return left->member - right->member;
	return left->order < right->order ? -1 : 1;
}

/* Sorts them, and keeps the last of those that give one member the same path. */
static void keep_winners(struct member_files *all)
{
	size_t kept = 0;

	VEC_SORT(all, compare_member_files);
	for (size_t i = 0; i < all->n; i++) {
		const struct member_file *file = &all->at[i];
		const bool is_replaced = i + 1 < all->n && file[1].member == file->member &&
					 streq(file[1].path, file->path);

		if (!is_replaced)
			all->at[kept++] = *file;
	}
	all->n = kept;
}

/* One property for each path: "0-3: 446; 4-5: 1024". */
static void add_member_files(struct member_files *all, struct properties *out)
{
	AUTO_VEC struct numbers members = { 0 };
	AUTO_BUF struct buf value = { 0 };

	keep_winners(all);
	for (size_t i = 0; i < all->n; i++) {
		const struct member_file *file = &all->at[i];
		const bool is_last = i + 1 == all->n || !streq(file[1].path, file->path);

		VEC_PUSH(&members, file->member);
		if (!is_last && streq(file[1].text, file->text))
			continue;
		numbers_print(members.at, members.n, &value);
		buf_printf(&value, ": %s%s", file->text, is_last ? "" : "; ");
		members.n = 0;
		if (is_last) {
			property_add(out, PROPERTY_FILE, file->path, "%s", value.data);
			buf_cut(&value, 0);
		}
	}
}

/* As the files of a CPU's cache, so that it doesn't matter how sections divide the caches. */
static void collect_cache(const struct cache *cache, int cpu, struct placeholders placeholders,
			  struct arena *arena, struct member_files *all)
{
	AUTO_BUF struct buf directory = { 0 };

	buf_puts(&directory, "cpu*/cache/");
	cache_print_name(cache, &directory);
	placeholders.turn = (size_t)cache->groups.of[cpu];
	collect_files(&cache->files, directory.data, cpu, &placeholders, arena, all);
}

static void add_cpu_and_node_files(const struct topology *topology, struct properties *out)
{
	AUTO_VEC struct member_files all = { 0 };
	struct cpu_place place = { 0 };
	struct placeholders placeholders =
		cpu_placeholders(topology, &topology->online, &place, out->arena);

	CPUSET_EACH(cpu, &topology->present) {
		place.cpu = cpu;
		VEC_EACH(cache, &topology->caches)
			if (cache->files.n && cache->groups.of[cpu] >= 0)
				collect_cache(cache, cpu, placeholders, out->arena, &all);
		VEC_EACH(each, &topology->classes)
			if (cpuset_has(&each->cpus, cpu)) {
				placeholders.turn = (size_t)each->turn[cpu];
				collect_files(&each->files, "cpu*", cpu, &placeholders, out->arena,
					      &all);
			}
	}
	for (size_t i = 0; i < topology->nodes.n; i++)
		VEC_EACH(files, &topology->nodes.at[i].files)
			collect_files(files, "node*", topology->nodes.at[i].id,
				      &(struct placeholders){ .turn = i }, out->arena, &all);
	add_member_files(&all, out);
}

static void print_geometry(const struct cache *cache, struct buf *out)
{
	if (cache->size)
		size_print(cache->size, out);
	else
		buf_puts(out, "no size");
	if (cache->line > 0)
		buf_printf(out, ", %d-byte lines", cache->line);
	if (cache->ways > 0)
		buf_printf(out, ", %d ways", cache->ways);
}

/* One property for all caches of a name, however many sections give them. */
static void add_caches(const struct topology *topology, const struct cache *like, const char *name,
		       struct properties *out)
{
	AUTO_BUF struct buf value = { 0 };
	AUTO_BUF struct buf ids = { 0 };
	const struct cache *last = NULL;

	CPUSET_EACH(cpu, &topology->present)
		VEC_EACH(cache, &topology->caches) {
			if (cache->level != like->level ||
			    !partition_is_leader(&cache->groups, cpu) ||
			    !streq(cache->type, like->type))
				continue;
			if (!last || last->size != cache->size || last->line != cache->line ||
			    last->ways != cache->ways) {
				buf_puts(&value, last ? "; " : "");
				print_geometry(cache, &value);
				buf_putc(&value, ':');
			}
			buf_putc(&value, ' ');
			partition_print(&cache->groups, cache->groups.of[cpu], &value);
			buf_printf(&ids, "%s%d", last ? "," : "",
				   cache->groups.hidden ? -1
							: cache->groups.ids[cache->groups.of[cpu]]);
			last = cache;
		}

	const char *id = property_add(out, PROPERTY_TOPOLOGY, name, "%s", buf_text(&value))->value;
	struct property *numbering =
		property_add(out, PROPERTY_TOPOLOGY, arena_printf(out->arena, "%s id", name), "%s",
			     buf_text(&ids));

	numbering->id = id;
	numbering->is_derived = true;
}

static void add_node(const struct topology *topology, size_t index, struct properties *out)
{
	const struct numa_node *node = &topology->nodes.at[index];
	AUTO_BUF struct buf value = { 0 };

	size_print(node->memory, &value);
	buf_puts(&value, ", distances");
	for (size_t to = 0; to < topology->nodes.n; to++)
		buf_printf(&value, " %d", topology_distance(topology, index, to));
	property_add(out, PROPERTY_TOPOLOGY, arena_printf(out->arena, "node%d", node->id), "%s",
		     value.data);
}

static void add_topology(const struct topology *topology, struct properties *out)
{
	static const enum level levels[] = { LEVEL_CORE,   LEVEL_CLUSTER, LEVEL_DIE,   LEVEL_NODE,
					     LEVEL_SOCKET, LEVEL_BOOK,    LEVEL_DRAWER };
	AUTO_MAP struct map named = { 0 };

	add_cpus(out, "possible", &topology->possible);
	add_cpus(out, "present", &topology->present);
	add_cpus(out, "online", &topology->online);
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		add_level(topology, levels[i], out);
	VEC_EACH(cache, &topology->caches) {
		AUTO_BUF struct buf text = { 0 };

		cache_print_name(cache, &text);

		const char *name = arena_strdup(out->arena, text.data);

		if (!map_get(&named, name))
			add_caches(topology, cache, name, out);
		map_put(&named, name, out);
	}
	for (size_t i = 0; i < topology->nodes.n; i++)
		add_node(topology, i, out);
	add_cpu_and_node_files(topology, out);
}

/* Its properties are named "workload ipc", or "phase NAME ipc". */
static void add_phase(const struct phase *phase, const char *header, struct properties *out)
{
	const size_t first = out->n;

	properties_of_keys(quantity_keys, phase, PROPERTY_SETTING, out);
	properties_of_keys(phase_keys, phase, PROPERTY_SETTING, out);
	if (phase->noise > 0)
		properties_of_keys(noise_keys, phase, PROPERTY_SETTING, out);
	for (size_t i = first; i < out->n; i++)
		out->at[i].name = arena_printf(out->arena, "%s %s", header, out->at[i].name);
}

void properties_of_workload(const struct timeline *timeline, struct properties *out)
{
	AUTO_BUF struct buf order = { 0 };

	add_phase(&timeline->steady, "workload", out);
	VEC_EACH(phase, &timeline->phases) {
		if (!phase->name)
			continue;
		add_phase(phase, arena_printf(out->arena, "phase %s", phase->name), out);
		buf_printf(&order, "%s%s", order.size ? ", " : "", phase->name);
	}
	if (order.size)
		property_add(out, PROPERTY_SETTING, "phases", "%s", buf_text(&order));
}

void properties_of_machine(const struct machine *machine, struct properties *out)
{
	AUTO_BUF struct buf cpuinfo = { 0 };
	struct error ignored;

	properties_of_keys(setting_keys, machine, PROPERTY_SETTING, out);
	properties_of_keys(hidden_setting_keys, machine, PROPERTY_SETTING, out);
	properties_of_workload(&machine->timeline, out);
	add_topology(&machine->topology, out);
	/* The cpuinfo that pmufs makes up only repeats the description and the topology. */
	if (machine->cpuinfo.n && machine->cpuinfo.at[0].where.line &&
	    cpuinfo_print(machine, &machine->topology.online, &cpuinfo, &ignored) == 0)
		property_add(out, PROPERTY_FILE, "/proc/cpuinfo", "%s", buf_text(&cpuinfo));
	VEC_EACH(file, &machine->sys)
		property_add(out, PROPERTY_FILE, arena_printf(out->arena, "/sys/%s", file->path),
			     "%s",
			     property_file_text(file, &(struct placeholders){ 0 }, out->arena));
}
