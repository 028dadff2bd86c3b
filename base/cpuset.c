#include "base/cpuset.h"

#include "base/text.h"

enum {
	WORDS = MAX_CPUS / 64
};

int cpuset_next(const struct cpuset *set, int from)
{
	for (int word = from / 64; word < WORDS; word++) {
		uint64_t bits = set->words[word];

		if (word == from / 64)
			bits &= UINT64_MAX << from % 64;
		if (bits)
			return word * 64 + __builtin_ctzll(bits);
	}
	return -1;
}

int cpuset_last(const struct cpuset *set)
{
	for (int word = WORDS - 1; word >= 0; word--)
		if (set->words[word])
			return word * 64 + 63 - __builtin_clzll(set->words[word]);
	return -1;
}

int cpuset_count(const struct cpuset *set)
{
	int count = 0;

	for (int word = 0; word < WORDS; word++)
		if (set->words[word])
			count += __builtin_popcountll(set->words[word]);
	return count;
}

bool cpuset_equal(const struct cpuset *a, const struct cpuset *b)
{
	return !memcmp(a, b, sizeof(*a));
}

void cpuset_intersect(struct cpuset *set, const struct cpuset *other)
{
	for (int word = 0; word < WORDS; word++)
		set->words[word] &= other->words[word];
}

void cpuset_unite(struct cpuset *set, const struct cpuset *other)
{
	for (int word = 0; word < WORDS; word++)
		set->words[word] |= other->words[word];
}

void cpuset_subtract(struct cpuset *set, const struct cpuset *other)
{
	for (int word = 0; word < WORDS; word++)
		set->words[word] &= ~other->words[word];
}

/* Reads "N", "-N" or "LOW-HIGH". */
static int parse_range(const char *text, int64_t *low, int64_t *high, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *dash = strchr(copy + 1, '-');

	if (dash)
		*dash = '\0';
	if (!parse_i64(text_trim(copy), low) || !parse_i64(text_trim(dash ? dash + 1 : copy), high))
		return error_set(err, -EINVAL,
				 "'%.40s' is no number or range; write a list such as 0-3,8", text);
	if (*low > *high)
		return error_set(err, -EINVAL, "the range '%s' runs backwards", text);
	return 0;
}

int cpuset_parse(const char *text, struct cpuset *ret, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;

	*ret = (struct cpuset){ 0 };
	for (const char *range; (range = text_next(&rest, ","));) {
		int64_t low;
		int64_t high;
		const int r = parse_range(range, &low, &high, err);

		if (r < 0)
			return r;
		if (low < 0 || high >= MAX_CPUS)
			return error_set(err, -ERANGE, "'%s' is outside the limit of 0-%d", range,
					 MAX_CPUS - 1);
		for (int cpu = (int)low; cpu <= high; cpu++) {
			if (cpu % 64 == 0 && cpu + 63 <= high) {
				ret->words[cpu / 64] = UINT64_MAX;
				cpu += 63;
			}
			cpuset_add(ret, cpu);
		}
	}
	return 0;
}

void cpuset_print_list(const struct cpuset *set, struct buf *out)
{
	const char *separator = "";

	CPUSET_EACH(cpu, set) {
		const int first = cpu;

		while (cpuset_has(set, cpu + 1))
			cpu++;
		buf_printf(out, "%s%d", separator, first);
		if (cpu > first)
			buf_printf(out, "-%d", cpu);
		separator = ",";
	}
}

void cpuset_print_mask(const struct cpuset *set, int bits, struct buf *out)
{
	char text[MAX_CPUS / 32 * 9];
	size_t length = 0;

	for (int digit = (bits - 1) / 4; digit >= 0; digit--) {
		text[length++] = "0123456789abcdef"[set->words[digit / 16] >> digit % 16 * 4 & 15];
		if (digit && digit % 8 == 0)
			text[length++] = ',';
	}
	buf_add(out, text, length);
}

int numbers_parse(const char *text, struct arena *arena, struct numbers *ret, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;

	*ret = (struct numbers){ 0 };
	for (const char *range; (range = text_next(&rest, ","));) {
		int64_t low;
		int64_t high;
		const int r = parse_range(range, &low, &high, err);

		if (r < 0)
			return r;
		if (low < -1 || high > INT32_MAX)
			return error_set(err, -ERANGE, "'%s' is out of range", range);
		if (high - low + (int64_t)ret->n >= MAX_CPUS)
			return error_set(err, -ERANGE, "more numbers than the limit of %d",
					 MAX_CPUS);
		while (low <= high)
			ARENA_PUSH(arena, ret, (int32_t)low++);
	}
	if (!ret->n)
		return error_set(err, -EINVAL, "the list is empty; write one such as 0-3,8");
	return 0;
}

void numbers_print(const int32_t *numbers, size_t count, struct buf *out)
{
	for (size_t i = 0; i < count; i++) {
		const size_t first = i;

		while (numbers[i] >= 0 && i + 1 < count &&
		       numbers[i + 1] == (int64_t)numbers[i] + 1)
			i++;
		buf_printf(out, "%s%d", first ? "," : "", numbers[first]);
		if (i > first)
			buf_printf(out, "-%d", numbers[i]);
	}
}
