#include "verify/message.h"

#include "base/text.h"

enum {
	/* A long message is cut short at a place that depends on the names in it. */
	MOST_WORDS = 12
};

static bool is_name(const struct test_case *test, const char *word)
{
	const struct event_catalog *catalog = &test->pmu->def->catalog;

	if (streq(word, test->pmu->name) || streq(word, test->pmu_name) ||
	    catalog_find_field(catalog, word))
		return true;
	VEC_EACH(event, &catalog->events)
		if (streq(word, event->name))
			return true;
	return false;
}

uint64_t message_wording(const struct test_case *test, const char *output)
{
	const char *start = output + strspn(output, SPACES);
	AUTO_FREE char *line = xstrndup(start, strcspn(start, "\n"));
	AUTO_BUF struct buf wording = { 0 };
	char *rest = line;
	int words = 0;

	for (const char *word;
	     words < MOST_WORDS && (word = text_next(&rest, " \t'\"`(){}[]:;"));) {
		if (word[strspn(word, LETTERS)] != '\0' || is_name(test, word))
			continue;
		buf_printf(&wording, "%s ", word);
		words++;
	}
	return text_hash(buf_text(&wording), wording.size);
}
