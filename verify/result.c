#include "verify/result.h"

void case_counts_add(struct case_counts *counts, const struct case_result *result)
{
	counts->cases++;
	switch (result->status) {
	case CASE_PASSED:
		counts->passed++;
		break;
	case CASE_FAILED:
		counts->failed++;
		break;
	case CASE_EXPECTED:
		counts->expected++;
		break;
	case CASE_SKIPPED:
		counts->skipped++;
		break;
	}
	if (result->same_as)
		counts->repeated++;
	if (result_is_failure(result))
		counts->by_mistake[result->outcome->diagnosis.mistake]++;
}

void case_counts_print(const struct case_counts *counts, struct buf *out)
{
	const char *separator = " (";

	buf_printf(out, "%zu of %zu passed", counts->passed, counts->cases);
	if (counts->skipped)
		buf_printf(out, ", %zu skipped", counts->skipped);
	if (counts->failed)
		buf_printf(out, ", %zu failed", counts->failed);
	if (counts->expected)
		buf_printf(out, ", %zu failed as expected", counts->expected);
	for (enum mistake mistake = 0; mistake < MISTAKES; mistake++) {
		if (!counts->by_mistake[mistake])
			continue;
		buf_printf(out, "%s%s %zu", separator, mistake_texts[mistake].name,
			   counts->by_mistake[mistake]);
		separator = ", ";
	}
	if (counts->failed || counts->expected)
		buf_putc(out, ')');
}
