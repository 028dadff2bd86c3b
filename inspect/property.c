/* The properties of a machine's settings and topology. */
#include "inspect/property.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "emu/machine/cpuinfo.h"
#include "emu/machine/keys.h"

const char *const property_kind_names[PROPERTY_KINDS] = { "setting", "topology", "pmu", "field",
							  "event",   "file",     "rule" };

struct property *property_add(struct properties *properties, enum property_kind kind,
			      const char *name, const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		abort();
	va_end(args);

	const char *value = arena_strdup(properties->arena, text);

	return ARENA_PUSH(properties->arena, properties,
			  (struct property){ kind, name, value, value, .id = "" });
}

static void add_value(const struct key_value *value, enum property_kind kind, const char *id,
		      struct properties *out)
{
	ARENA_PUSH(out->arena, out,
		   (struct property){ .kind = kind,
				      .name = value->label,
				      .value = value->shown,
				      .meaning = value->meaning,
				      .id = id });
}

/* The first match wins, so the same values in another order are a change too. */
static void add_ordered_values(const struct key_values *values, enum property_kind kind,
			       struct properties *out)
{
	AUTO_BUF struct buf texts = { 0 };
	AUTO_BUF struct buf meanings = { 0 };
	AUTO_MAP struct map seen = { 0 };
	uint64_t hash_in_any_order = 0;

	VEC_EACH(value, values) {
		if (!map_add(&seen, value->meaning))
			continue;
		add_value(value, kind, value->meaning, out);
		buf_printf(&texts, "%s%s", texts.size ? " | " : "", value->shown);
		buf_puts(&meanings, value->meaning);
		hash_in_any_order += text_hash(value->meaning, strlen(value->meaning));
	}

	const char *name = arena_printf(out->arena, "%s order", values->at[0].label);
	struct property *order = property_add(out, kind, name, "%s", buf_text(&texts));

	order->meaning = arena_strdup(out->arena, buf_text(&meanings));
	order->id = arena_printf(out->arena, "%" PRIx64, hash_in_any_order);
	order->is_derived = true;
}

void properties_of_keys(const struct key *keys, const void *object, enum property_kind kind,
			struct properties *out)
{
	for (const struct key *key = keys; key->name; key++) {
		struct key_values values = { .arena = out->arena };

		key_write(key, object, &values);
		if (values.n && values.at[0].is_ordered) {
			add_ordered_values(&values, kind, out);
			continue;
		}
		VEC_EACH(value, &values)
			add_value(value, kind, "", out);
	}
}

const char *property_file_text(const struct file *file, const struct placeholders *placeholders,
			       struct arena *arena)
{
	AUTO_BUF struct buf content = { 0 };
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;

	if (file->mode >= 0)
		buf_printf(&text, "!mode %04o ", (unsigned int)file->mode);
	if (file->kind == FILE_LINK) {
		buf_printf(&text, "!link %s", file->data);
	} else if (file->kind == FILE_ERROR) {
		buf_printf(&text, "!error %s", errno_name(file->error));
	} else if (file->kind == FILE_DIRECTORY || file->kind == FILE_REMOVED) {
		buf_puts(&text, file->kind == FILE_DIRECTORY ? "!folder" : "!remove");
	} else if (file_content(file, placeholders, &content, &ignored) == 0 && content.size) {
		while (content.size && strchr(SPACES, content.data[content.size - 1]))
			buf_cut(&content, content.size - 1);
		if (strlen(content.data) < content.size)
			text_quote(&text, content.data, content.size);
		else
			buf_puts(&text, text_trim(content.data));
	}
	return arena_strdup(arena, buf_text(&text));
}

void cache_print_name(const struct cache *cache, struct buf *out)
{
	buf_printf(out, "L%d%s", cache->level,
		   strcaseeq(cache->type, "data")          ? "d"
		   : strcaseeq(cache->type, "instruction") ? "i"
							   : "");
}

static bool leads_group(const struct cpu_partition *groups, int cpu)
{
	return groups->of[cpu] >= 0 && groups->cpus[groups->start[groups->of[cpu]]] == cpu;
}

static void add_cpus(struct properties *out, const char *name, const struct cpuset *cpus)
{
	AUTO_BUF struct buf list = { 0 };

	cpuset_print_list(cpus, &list);
	property_add(out, PROPERTY_TOPOLOGY, name, "%s", buf_text(&list));
}

/* Groups are told in the order of their first CPUs, and their ids only differ if they don't. */
static void add_level(const struct topology *topology, enum level level, struct properties *out)
{
	const struct cpu_partition *groups = &topology->levels[level];
	AUTO_BUF struct buf members = { 0 };
	AUTO_BUF struct buf ids = { 0 };

	if (groups->hidden)
		return;
	CPUSET_EACH(cpu, &topology->present)
		if (leads_group(groups, cpu)) {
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

struct member_files {
	struct member_file *at;
	size_t n;
	size_t room;
};

static void collect_files(const struct files *files, const char *directory, int32_t member,
			  const struct placeholders *placeholders, struct arena *arena,
			  struct member_files *all)
{
	VEC_EACH(file, files)
		VEC_PUSH(all,
			 (struct member_file){ arena_printf(arena, "%s/%s", directory, file->path),
					       property_file_text(file, placeholders, arena),
					       member, all->n });
}

static int compare_member_files(const void *a, const void *b)
{
	const struct member_file *left = a;
	const struct member_file *right = b;

	return strcmp(left->path, right->path)
		       ?: (left->member - right->member) ?: (left->order < right->order ? -1 : 1);
}

/* One property for each path: "0-3: 446; 4-5: 1024". */
static void add_member_files(struct member_files *all, struct properties *out)
{
	AUTO_VEC struct numbers members = { 0 };
	AUTO_BUF struct buf value = { 0 };
	size_t kept = 0;

	VEC_SORT(all, compare_member_files);
	for (size_t i = 0; i < all->n; i++) {
		kept -= kept && all->at[kept - 1].member == all->at[i].member &&
			streq(all->at[kept - 1].path, all->at[i].path);
		all->at[kept++] = all->at[i];
	}
	for (size_t i = 0; i < kept; i++) {
		const struct member_file *file = &all->at[i];
		const bool is_last = i + 1 == kept || !streq(file[1].path, file->path);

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
			if (cache->level != like->level || !leads_group(&cache->groups, cpu) ||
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

void properties_of_machine(const struct machine *machine, struct properties *out)
{
	AUTO_BUF struct buf cpuinfo = { 0 };
	struct error ignored;

	properties_of_keys(setting_keys, machine, PROPERTY_SETTING, out);
	properties_of_keys(hidden_setting_keys, machine, PROPERTY_SETTING, out);
	add_topology(&machine->topology, out);
	/* A plain one only repeats the description and the topology. */
	if (machine->cpuinfo.n && machine->cpuinfo.at[0].where.line &&
	    cpuinfo_print(machine, &machine->topology.online, &cpuinfo, &ignored) == 0)
		property_add(out, PROPERTY_FILE, "/proc/cpuinfo", "%s", buf_text(&cpuinfo));
	VEC_EACH(file, &machine->sys)
		property_add(out, PROPERTY_FILE, arena_printf(out->arena, "/sys/%s", file->path),
			     "%s",
			     property_file_text(file, &(struct placeholders){ 0 }, out->arena));
}
