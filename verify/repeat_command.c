#include "verify/repeat_command.h"

#include <inttypes.h>

#include "base/text.h"
#include "verify/pattern.h"

/* Appends a space and one word for a POSIX shell, or for bash if it has control characters. */
static void add_word(struct buf *out, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
	AUTO_BUF struct buf safe = { 0 };

	text_make_safe(&safe, word);

	const bool escapes = !streq(buf_text(&safe), word) || strchr(word, '\n');

	if (*word && !word[strspn(word, plain)]) {
		buf_printf(out, " %s", word);
		return;
	}
	buf_puts(out, escapes ? " $'" : " '");
	for (; *word; word++)
		if (escapes && !strchr(plain, *word))
			buf_printf(out, "\\x%02x", (unsigned char)*word);
		else if (*word == '\'')
			buf_puts(out, "'\\''");
		else
			buf_putc(out, *word);
	buf_putc(out, '\'');
}

void repeat_command(const struct verify_settings *settings, const struct suite *suite,
		    const struct test_case *test, struct buf *out)
{
	AUTO_FREE char *name = case_name(suite, test);
	AUTO_BUF struct buf filter = { 0 };

	buf_puts(out, "pmufs verify");
	if (suite->origin == SUITE_GENERATED)
		buf_printf(out, " --generate 1 --seed %" PRIu64, suite->seed);
	else
		add_word(out, suite->machine->name);
	VEC_EACH(word, &settings->kept_options)
		add_word(out, *word);
	if (!(DEFAULT_KINDS & BIT(test->kind)))
		buf_printf(out, " --kind %s", case_kind_names[test->kind]);
	buf_puts(out, " --filter");
	pattern_quote(&filter, name);
	add_word(out, filter.data);
	buf_puts(out, " --");
	for (char *const *word = settings->program; *word; word++)
		add_word(out, *word);
}
