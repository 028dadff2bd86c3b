#include "capture/read/text/kernel_log.h"

int log_count(const char *text)
{
	const long count = strtol(text, NULL, 10);

	return count > 0 && count <= MAX_CPUS ? (int)count : 0;
}

char *log_word_before(const char *line, const char *end)
{
	while (end > line && end[-1] == ' ')
		end--;

	const char *start = end;

	while (start > line && start[-1] != ' ')
		start--;
	return xstrndup(start, (size_t)(end - start));
}

struct dump_pmu *log_add_core_pmu(struct kernel_log *log, const char *name)
{
	log->dump->has_core_pmu = true;
	log->dump->lacks_core_pmu = false;
	return dump_add_pmu(log->dump, name);
}

void log_name_core_pmu(struct dump *dump, struct dump_pmu *pmu, const char *name)
{
	if (pmu && !tree_find(pmu->files, "caps/pmu_name"))
		dump_put_line(dump, pmu->files, "caps/pmu_name", name);
}

void log_offer_number(struct dump *dump, enum summary_field field, const char *line,
		      const char *key)
{
	const char *at = strstr(line, key);

	if (at)
		summary_offer(&dump->summary, field,
			      arena_printf(&dump->tree->arena, "%lu",
					   strtoul(at + strlen(key), NULL, 0)));
}
