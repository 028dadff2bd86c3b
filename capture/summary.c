#include "capture/summary.h"

#include "base/limits.h"
#include "capture/names.h"

int summary_count(const struct cpu_summary *summary, int kind, enum summary_field field)
{
	const char *text = text_or_empty(summary->values[kind][field]);

	return MAX(name_number(text, "", MAX_CPUS + 1), 0);
}

void summary_offer(struct cpu_summary *summary, enum summary_field field, const char *value)
{
	if (!summary->values[0][field])
		summary->values[0][field] = value;
}
