#include "emu/kernel/open_request.h"

#include <stdarg.h>
#include <stdio.h>

bool refuse(struct verdict *verdict, int error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(verdict->why, sizeof(verdict->why), format, args);
	va_end(args);
	verdict->error = error;
	return false;
}

size_t joined_members(const struct open_request *request)
{
	if (!joins_group(request))
		return 0;
	return request->member_count;
}

uint64_t branch_filter(const union attr *attr)
{
	uint64_t filter = attr->perf.branch_sample_type;

	if (!(attr->perf.sample_type & PERF_SAMPLE_BRANCH_STACK))
		return 0;
	if (filter & PERF_SAMPLE_BRANCH_PLM_ALL)
		return filter;
	if (!attr->perf.exclude_user)
		filter |= PERF_SAMPLE_BRANCH_USER;
	if (!attr->perf.exclude_kernel)
		filter |= PERF_SAMPLE_BRANCH_KERNEL;
	if (!attr->perf.exclude_hv)
		filter |= PERF_SAMPLE_BRANCH_HV;
	return filter;
}
