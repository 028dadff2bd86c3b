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

const struct event_source *sources_find_for_attr(const struct event_sources *sources, uint32_t type,
						 uint64_t config)
{
	const struct event_source *source = sources_find_type(sources, type);

	if (source)
		return source;
	if (type_is_generic(type)) {
		const uint32_t extended_type = (uint32_t)(config >> PERF_PMU_TYPE_SHIFT);

		source = sources_find_type(sources, extended_type ? extended_type : PERF_TYPE_RAW);
		if (source && source_is_core(source))
			return source;
	}
	if (type_is_generic(type) || type == PERF_TYPE_RAW)
		return sources_first_core(sources);
	return NULL;
}

bool source_find_generic(const struct event_source *source, const char *name,
			 struct generic_id *ret)
{
	if (!generic_by_name(name, ret) || !generic_has_perf_name(*ret))
		return false;
	if (ret->type == PERF_TYPE_SOFTWARE)
		return source->type == PERF_TYPE_SOFTWARE;
	return source_is_core(source);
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
