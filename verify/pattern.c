#include "verify/pattern.h"

#include <fnmatch.h>

#include "base/text.h"

bool pattern_occurs(const char *pattern, const char *text)
{
	if (!strpbrk(pattern, "*?[\\"))
		return strstr(text, pattern);

	AUTO_FREE char *anywhere = xasprintf("*%s*", pattern);

	return fnmatch(anywhere, text, 0) == 0;
}

void pattern_quote(struct buf *out, const char *text)
{
	for (; *text; text++) {
		const bool is_odd_space = strchr(SPACES, *text) && (*text != ' ' || text[1] == ' ');

		if (strchr("*?[\\#", *text))
			buf_putc(out, '\\');
		buf_putc(out, is_odd_space ? '?' : *text);
	}
}
