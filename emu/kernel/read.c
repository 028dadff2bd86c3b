/* From what the host counted to what the machine's kernel would report. */
#include <unistd.h>

#include "base/time.h"
#include "emu/kernel/kernel.h"

enum {
	LONGEST_SEARCH = 1 << 16
};

static void advance(struct tally *tally, uint64_t raw, double share)
{
	/* It was reset behind our back, through a copy that we don't see. */
	if (raw < tally->raw)
		*tally = (struct tally){ 0 };
	if (share < 1)
		tally->missed += (long double)(raw - tally->raw) * (1 - share);
	tally->raw = raw;
}

static long double kept(const struct tally *tally)
{
	return MAX((long double)tally->raw - tally->missed, 0);
}

static void settle_from_clock(const struct held *leader)
{
	const uint64_t now = monotonic_ns();

	VEC_EACH(each, &leader->members) {
		struct held *member = *each;
		const uint64_t passed =
			held_is_on(leader) && held_is_on(member) ? now - member->clock_mark : 0;
		const bool is_known = !member->is_muted || !member->event.pmu->def->driver.host ||
				      leader->members.n > 1;

		member->clock_mark = now;
		member->time_enabled.raw += passed;
		advance(&member->value, member->value.raw + passed, leader->share);
		advance(&member->time_running, member->time_running.raw + passed,
			is_known ? leader->share : 0);
	}
}

static const uint64_t *take_times(struct held *held, uint64_t format, const uint64_t *word)
{
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		advance(&held->time_enabled, *word++, !held->leader->in_error);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		advance(&held->time_running, *word++, held->leader->share);
	return word;
}

static const uint64_t *take_labels(struct held *held, uint64_t format, const uint64_t *word)
{
	word += (format & PERF_FORMAT_ID) != 0;
	if (format & FORMAT_LOST)
		held->lost = *word++;
	return word;
}

/* -ESTALE if the host's group is smaller than ours: a member was closed. */
int count_settle(struct held *held, int fd)
{
	const uint64_t format = held->event.attr.perf.read_format;
	struct held *leader = held->leader;
	uint64_t words[MAX_READ_SIZE / sizeof(uint64_t)];

	if (leader->is_clocked) {
		settle_from_clock(leader);
		return 0;
	}

	const ssize_t size = read(fd, words, sizeof(words));

	if (size <= 0)
		return size < 0 ? -errno : -ENODATA;
	if ((size_t)size != read_size(format, leader->members.n))
		return -ESTALE;
	if (!(format & PERF_FORMAT_GROUP)) {
		advance(&held->value, words[0], leader->share);
		take_labels(held, format, take_times(held, format, words + 1));
		return 0;
	}

	const uint64_t *word = take_times(leader, format, words + 1);

	VEC_EACH(member, &leader->members) {
		advance(&(*member)->value, *word, leader->share);
		word = take_labels(*member, format, word + 1);
	}
	return 0;
}

void count_settle_group(struct kernel *kernel, const struct held *leader)
{
	const uint64_t format = leader->event.attr.perf.read_format;

	if (leader->is_clocked) {
		settle_from_clock(leader);
		return;
	}
	VEC_EACH(member, &leader->members) {
		if (*member != leader && (format & PERF_FORMAT_GROUP) &&
		    (*member)->event.attr.perf.read_format == format)
			continue;

		AUTO_FD int fd = held_reach(kernel, *member);

		if (fd >= 0)
			count_settle(*member, fd);
	}
}

static uint64_t to_integer(long double number)
{
	return number >= (long double)UINT64_MAX ? UINT64_MAX : (uint64_t)number;
}

static uint64_t value_of(const struct held *held)
{
	/* Above a half, so that the noise in a steady share can't decide the rounding. */
	const long double rounding = 0.501L;
	const long double counted = kept(&held->value);

	if (held->is_muted || counted < 1)
		return 0;
	if (!held->source.is_fixed || held->value.missed <= 0)
		return source_scale(&held->source, counted);
	return to_integer((long double)held->source.fixed * counted / (long double)held->value.raw +
			  rounding);
}

/*
 * A tool scales a fixed count by enabled / running and drops the fraction. Nudging the two times
 * by some nanoseconds lets it arrive at just the number in the profile.
 */
static void fit_times(const struct held *held, uint64_t *enabled, uint64_t *running)
{
	const long double value = (long double)value_of(held);
	const long double fixed = (long double)held->source.fixed;

	for (uint64_t more = 0; value > 0 && value < fixed && more < LONGEST_SEARCH; more++) {
		const long double total = (long double)(*enabled + more);
		const uint64_t part = to_integer(total * value / fixed);
		const long double scaled = part ? value * total / (long double)part : 0;

		if (scaled > fixed + fixed * 1e-14L && scaled < fixed + 0.5L) {
			*enabled += more;
			*running = part;
			return;
		}
	}
}

static uint64_t *put_times(const struct held *held, uint64_t format, uint64_t *word)
{
	uint64_t enabled = to_integer(kept(&held->time_enabled) + 0.5L);
	uint64_t running = to_integer(kept(&held->time_running) + 0.5L);

	if (held->source.is_fixed && running && running < enabled)
		fit_times(held, &enabled, &running);
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		*word++ = enabled;
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		*word++ = running;
	return word;
}

static uint64_t *put_labels(const struct held *held, uint64_t format, uint64_t *word)
{
	if (format & PERF_FORMAT_ID)
		*word++ = held->id;
	if (format & FORMAT_LOST)
		*word++ = held->lost;
	return word;
}

void count_record(const struct held *held, uint64_t *words)
{
	const uint64_t format = held->event.attr.perf.read_format;

	if (!(format & PERF_FORMAT_GROUP)) {
		words[0] = value_of(held);
		put_labels(held, format, put_times(held, format, words + 1));
		return;
	}
	words[0] = held->leader->members.n;
	words = put_times(held->leader, format, words + 1);
	VEC_EACH(member, &held->leader->members) {
		*words = value_of(*member);
		words = put_labels(*member, format, words + 1);
	}
}
