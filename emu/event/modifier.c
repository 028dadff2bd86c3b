#include "emu/event/modifier.h"

#include "base/text.h"

enum {
	MOST_PRECISE = 3
};

static int check_letters(const char *letters, struct error *err)
{
	for (const char *letter = letters; *letter; letter++) {
		if (!strchr("ukhGHIpPDeSWbRX", *letter))
			return error_set(
				err, -EINVAL,
				"unknown modifier '%c'; they are ukhGHIpPDeSWbRX, straight after the '/'",
				*letter);
		if (*letter != 'p' && strchr(letter + 1, *letter))
			return error_set(err, -EINVAL, "the modifier '%c' is given twice", *letter);
	}
	return 0;
}

int modifiers_apply(const char *own, const char *group, bool is_leader, union attr *attr,
		    struct error *err)
{
	const int r = check_letters(own, err) ?: check_letters(group, err);
	AUTO_FREE char *all = xasprintf("%s%s", own, group);
	const char *leading = is_leader ? all : own;
	const size_t precise = text_count(all, strlen(all), 'p');
	struct perf_event_attr *perf = &attr->perf;

	if (r < 0)
		return r;
	if (precise > MOST_PRECISE)
		return error_set(err, -EINVAL, "'p' can be given at most %d times", MOST_PRECISE);
	perf->precise_ip = (unsigned int)precise & 3U;
	if (strpbrk(all, "ukh")) {
		perf->exclude_user = !strchr(all, 'u');
		perf->exclude_kernel = !strchr(all, 'k');
		perf->exclude_hv = !strchr(all, 'h');
	}
	if (strpbrk(all, "GH")) {
		perf->exclude_guest = !strchr(all, 'G');
		perf->exclude_host = !strchr(all, 'H');
	}
	perf->exclude_idle = strchr(all, 'I') != NULL;
	perf->pinned = strchr(leading, 'D') != NULL;
	perf->exclusive = strchr(leading, 'e') != NULL;
	return 0;
}
