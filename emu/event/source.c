#include "emu/event/source.h"

#include <fnmatch.h>

#include "base/text.h"

const struct event_source *sources_find_type(const struct event_sources *sources, uint32_t type)
{
	VEC_EACH(source, sources)
		if (source->type == type)
			return source;
	return NULL;
}

const struct event_source *sources_first_core(const struct event_sources *sources)
{
	VEC_EACH(source, sources)
		if (source_is_core(source))
			return source;
	return NULL;
}

const struct event_source *sources_find_name(const struct event_sources *sources, const char *name)
{
	VEC_EACH(source, sources)
		if (streq(source->name, name))
			return source;
	VEC_EACH(source, sources)
		if (source->alias && streq(source->alias, name))
			return source;
	return NULL;
}

size_t sources_count_cores(const struct event_sources *sources)
{
	size_t count = 0;

	VEC_EACH(source, sources)
		if (source_is_core(source))
			count++;
	return count;
}

static const char *without_uncore_prefix(const char *name)
{
	const char *rest = startswith(name, "uncore_");

	return rest ? rest : name;
}

/* A decimal number, or a hex address. Shorter hex would make "cpum_cf" an instance of "cpum". */
static bool is_instance_suffix(const char *suffix)
{
	if (*suffix == '_')
		suffix++;

	const size_t length = strlen(suffix);

	if (length > 0 && strspn(suffix, "0123456789") == length)
		return true;
	return length > 2 && strspn(suffix, "0123456789abcdefABCDEF") == length;
}

bool pmu_name_matches(const char *name, const char *typed)
{
	name = without_uncore_prefix(name);
	typed = without_uncore_prefix(typed);
	if (strpbrk(typed, "*?["))
		return fnmatch(typed, name, 0) == 0;

	const char *suffix = startswith(name, typed);

	if (!suffix)
		return false;
	return !*suffix || is_instance_suffix(suffix);
}
