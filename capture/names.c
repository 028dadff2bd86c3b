#include "capture/names.h"

#include <fnmatch.h>

bool fits_any(const char *patterns, const char *path)
{
	AUTO_FREE char *copy = xstrdup(patterns);
	char *rest = copy;

	for (const char *pattern; (pattern = strsep(&rest, " "));)
		if (fnmatch(pattern, path, FNM_PATHNAME) == 0)
			return true;
	return false;
}

int name_number(const char *name, const char *prefix, int limit)
{
	const char *digits = startswith(name, prefix);
	uint64_t number;

	if (!digits || (digits[0] == '0' && digits[1]) || !parse_digits(digits, 10, &number))
		return -1;
	if (number >= (uint64_t)limit)
		return -1;
	return (int)number;
}

const char *last_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool is_core_pmu_name(const char *name)
{
	return fits_any("cpu cpu_core cpu_atom cpu_lowpower armv[6-9]_* apple_*_pmu cpum_cf", name);
}
