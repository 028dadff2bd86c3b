#include "capture/cpu_tree.h"

#include <inttypes.h>

static void put_default(struct dump *dump, const char *path, const char *value)
{
	if (!dump_find(dump, path))
		dump_put_line(dump, dump->tree->root, path, value);
}

void cpu_tree_put(struct dump *dump, const char *value, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *path = xvasprintf(format, args);
	va_end(args);
	put_default(dump, path, value);
}

void cpu_tree_put_list(struct dump *dump, const struct cpuset *cpus, const char *format, ...)
{
	AUTO_BUF struct buf list = { 0 };
	va_list args;

	va_start(args, format);
	AUTO_FREE char *path = xvasprintf(format, args);
	va_end(args);
	cpuset_print_list(cpus, &list);
	put_default(dump, path, buf_text(&list));
}

void cpu_tree_put_each(struct dump *dump, const struct cpuset *cpus, const char *path,
		       const char *value)
{
	CPUSET_EACH(cpu, cpus)
		cpu_tree_put(dump, value, CPU_PATH "/cpu%d/%s", cpu, path);
}

void cpu_tree_put_group(struct dump *dump, enum level level, const struct cpuset *cpus, int id)
{
	AUTO_FREE char *id_path = xasprintf("topology/%s", level_files[level].id);
	AUTO_FREE char *list_path = xasprintf("topology/%s_list", level_files[level].masks[0]);
	AUTO_FREE char *number = xasprintf("%d", id);
	AUTO_BUF struct buf list = { 0 };

	cpuset_print_list(cpus, &list);
	cpu_tree_put_each(dump, cpus, id_path, number);
	cpu_tree_put_each(dump, cpus, list_path, buf_text(&list));
}

bool is_cache_name(const char *name)
{
	return fits_any("[Ll][1-9] [Ll][1-9][di]", name);
}

static void put_cache_file(struct dump *dump, const struct cpuset *cpus, int index,
			   const char *name, const char *value)
{
	AUTO_FREE char *path = xasprintf("cache/index%d/%s", index, name);

	cpu_tree_put_each(dump, cpus, path, value);
}

void cpu_tree_put_cache(struct dump *dump, const struct cpuset *cpus, int index, const char *name,
			uint64_t kib)
{
	AUTO_FREE char *size = xasprintf("%" PRIu64 "K", kib);
	AUTO_BUF struct buf list = { 0 };
	const char level[] = { name[1], '\0' };
	const char *type = "Unified";

	if (name[2] == 'd')
		type = "Data";
	else if (name[2] == 'i')
		type = "Instruction";
	cpuset_print_list(cpus, &list);
	put_cache_file(dump, cpus, index, "level", level);
	put_cache_file(dump, cpus, index, "type", type);
	put_cache_file(dump, cpus, index, "shared_cpu_list", buf_text(&list));
	if (kib)
		put_cache_file(dump, cpus, index, "size", size);
}

int cpus_next_group(struct cpuset *rest, const int64_t *ids, struct cpuset *ret)
{
	const int first = cpuset_next(rest, 0);

	*ret = (struct cpuset){ 0 };
	CPUSET_EACH(cpu, rest)
		if (ids[cpu] == ids[first])
			cpuset_add(ret, cpu);
	cpuset_subtract(rest, ret);
	return first;
}

struct cpuset cpus_up_to(int count)
{
	struct cpuset cpus = { 0 };

	for (int cpu = 0; cpu < MIN(count, MAX_CPUS); cpu++)
		cpuset_add(&cpus, cpu);
	return cpus;
}
