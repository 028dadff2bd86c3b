#include "emu/profile/value.h"

#include <ctype.h>

#include "base/text.h"

int entry_check_room(const struct entry *entry, const struct arena *arena, struct error *err)
{
	if (arena->size <= MAX_MACHINE_BYTES)
		return 0;
	return entry_error(err, entry, "the machine grows past the limit of %d MiB in memory",
			   MAX_MACHINE_BYTES >> 20);
}

int value_int(const struct entry *entry, int low, int high, int *ret, struct error *err)
{
	int64_t number;

	if (!entry)
		return 0;
	if (!parse_i64(entry->value, &number))
		return entry_error(err, entry, "'%.40s' is not a whole number from %d to %d",
				   entry->value, low, high);
	if (number < low || number > high)
		return entry_error(err, entry, "%s is outside the limit of %d to %d", entry->value,
				   low, high);
	*ret = (int)number;
	return 0;
}

int value_bool(const struct entry *entry, bool *ret, struct error *err)
{
	static const char *const yes[] = { "yes", "1", "true", "on" };
	static const char *const no[] = { "no", "0", "false", "off" };

	if (!entry)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(yes); i++) {
		if (strcaseeq(entry->value, yes[i]) || strcaseeq(entry->value, no[i])) {
			*ret = strcaseeq(entry->value, yes[i]);
			return 0;
		}
	}
	return entry_error(err, entry, "'%.40s' is neither yes (1) nor no (0)", entry->value);
}

int value_size(const struct entry *entry, uint64_t *ret, struct error *err)
{
	static const char letters[] = "KMGT";

	if (!entry)
		return 0;

	const size_t length = strspn(entry->value, "0123456789");
	AUTO_FREE char *digits = xstrndup(entry->value, length);
	const char *unit = entry->value + length + strspn(entry->value + length, SPACES);
	int shift = 0;
	uint64_t number;

	for (int i = 0; letters[i]; i++)
		if (toupper((unsigned char)*unit) == letters[i])
			shift = 10 * (i + 1);
	if (shift)
		unit++;
	if (!parse_u64(digits, &number) || number > UINT64_MAX >> shift ||
	    (*unit && !strcaseeq(unit, "B") && !strcaseeq(unit, "iB")))
		return entry_error(err, entry, "'%.40s' is not a size such as 32K, 1280K or 16G",
				   entry->value);
	*ret = number << shift;
	return 0;
}

int value_choice(const struct entry *entry, const char *const *words, int *ret, struct error *err)
{
	AUTO_BUF struct buf choices = { 0 };

	if (!entry)
		return 0;
	for (int i = 0; words[i]; i++) {
		if (strcaseeq(entry->value, words[i])) {
			*ret = i;
			return 0;
		}
		if (i > 0)
			buf_puts(&choices, words[i + 1] ? ", " : " or ");
		buf_puts(&choices, words[i]);
	}
	return entry_error(err, entry, "unknown value '%.40s'; write %s", entry->value,
			   buf_text(&choices));
}

int value_cpus(const struct entry *entry, const struct cpuset *all, struct cpuset *ret,
	       struct error *err)
{
	if (entry && strcaseeq(entry->value, "all"))
		*ret = *all;
	else if (entry && cpuset_parse(entry->value, ret, err) < 0)
		return entry_error(err, entry, "%s", err->text);
	return 0;
}

int value_numbers(const struct entry *entry, struct arena *arena, struct numbers *ret,
		  struct error *err)
{
	if (entry && numbers_parse(entry->value, arena, ret, err) < 0)
		return entry_error(err, entry, "%s", err->text);
	return 0;
}

int value_errno(const struct entry *entry, const char *word, const char *others, int *ret,
		struct error *err)
{
	*ret = errno_by_name(text_or_empty(word));
	if (*ret)
		return 0;
	return entry_error(err, entry, "expected %san errno such as EINVAL, not '%.40s'", others,
			   text_or_empty(word));
}

int value_unquote(const char *text, struct buf *out, struct error *err)
{
	const char *end = *text == '"' ? text_closing_quote(text) : NULL;

	if (!end || end[1])
		return error_set(err, -EINVAL, "expected one text in double quotes, not '%.40s'",
				 text);
	return text_unescape(out, text + 1, (size_t)(end - text - 1), err);
}

int value_unquote_name(const char *text, struct arena *arena, const char **ret, struct error *err)
{
	AUTO_BUF struct buf name = { 0 };
	const int r = value_unquote(text, &name, err);

	if (r < 0)
		return r;
	if (!name.size || strlen(name.data) != name.size)
		return error_set(err, -EINVAL, "a name can't be empty or hold a NUL");
	*ret = arena_strdup(arena, name.data);
	return 0;
}
