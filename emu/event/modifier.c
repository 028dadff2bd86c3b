#include "emu/event/modifier.h"

#include "base/text.h"

#define MODIFIERS "ukhGHIpPDeSWbRX"

enum {
	MAX_PRECISE_IP = 3
};

int modifiers_check(const char *letters, struct error *err)
{
	for (const char *letter = letters; *letter; letter++)
		if (!strchr(MODIFIERS, *letter))
			return error_set(err, -EINVAL,
					 "unknown modifier '%c'; they are " MODIFIERS
					 ", straight after the '/'",
					 *letter);
	for (const char *letter = letters; *letter; letter++)
		if (*letter != 'p' && strchr(letter + 1, *letter))
			return error_set(err, -EINVAL, "the modifier '%c' is given twice", *letter);
	return 0;
}

/* The first of these letters excludes all other levels. Each later one lets its own level in. */
static void apply_levels(const char *letters, struct perf_event_attr *attr)
{
	if (!strpbrk(letters, "ukh"))
		return;
	if (!attr->exclude_user && !attr->exclude_kernel && !attr->exclude_hv) {
		attr->exclude_user = true;
		attr->exclude_kernel = true;
		attr->exclude_hv = true;
	}
	if (strchr(letters, 'u'))
		attr->exclude_user = false;
	if (strchr(letters, 'k'))
		attr->exclude_kernel = false;
	if (strchr(letters, 'h'))
		attr->exclude_hv = false;
}

/* The same rule holds for the guest and the host. */
static void apply_guest_and_host(const char *letters, struct perf_event_attr *attr)
{
	if (!strpbrk(letters, "GH"))
		return;
	if (!attr->exclude_guest && !attr->exclude_host) {
		attr->exclude_guest = true;
		attr->exclude_host = true;
	}
	if (strchr(letters, 'G'))
		attr->exclude_guest = false;
	if (strchr(letters, 'H'))
		attr->exclude_host = false;
}

int modifiers_apply(const char *letters, bool may_lead, union attr *attr, struct error *err)
{
	struct perf_event_attr *perf = &attr->perf;
	const size_t precise = perf->precise_ip + text_count(letters, strlen(letters), 'p');

	if (precise > MAX_PRECISE_IP)
		return error_set(err, -EINVAL, "'p' can be given at most %d times", MAX_PRECISE_IP);
	perf->precise_ip = (unsigned int)precise & 3U;
	apply_levels(letters, perf);
	apply_guest_and_host(letters, perf);
	if (strchr(letters, 'I'))
		perf->exclude_idle = true;
	if (may_lead && strchr(letters, 'D'))
		perf->pinned = true;
	if (may_lead && strchr(letters, 'e'))
		perf->exclusive = true;
	return 0;
}
