#include "emu/kernel/fixed_count.h"

enum {
	LONGEST_NUDGE_NS = 1 << 16
};

void fixed_count_fit(uint64_t fixed, long double share, struct read_values *values)
{
	/* Above a half, so that the noise in a steady share can't decide the rounding. */
	const long double rounding = 0.501L;
	/* A tool computes with doubles, and must not land just below the whole number. */
	const long double margin = 1e-14L;
	const long double wanted = (long double)fixed;

	if (wanted * share + rounding >= wanted) {
		values->value = fixed;
		return;
	}
	values->value = (uint64_t)(wanted * share + rounding);

	const long double value = (long double)values->value;

	for (uint64_t nudge = 0; values->value > 0 && nudge < LONGEST_NUDGE_NS; nudge++) {
		const long double enabled = (long double)(values->enabled + nudge);
		const uint64_t running = (uint64_t)(enabled * value / wanted);

		if (running == 0)
			continue;

		const long double scaled = value * enabled / (long double)running;

		if (scaled > wanted + wanted * margin && scaled < wanted + 0.5L) {
			values->enabled += nudge;
			values->running = running;
			return;
		}
	}
}
