#include "capture/read/text/missing.h"

/* The PMU's name, or a glob, if @path is its directory or the "type" that every PMU has. */
static char *find_pmu_name(const char *path)
{
	const char *name = startswith(path, BUS_PATH "/");

	if (!name)
		name = startswith(path, "sys/devices/");
	if (!name || !fits_any("* */type", name) || strpbrk(name, "$<%{"))
		return NULL;
	return xstrndup(name, strcspn(name, "/"));
}

static void read_error(struct paste *paste, size_t index, const char *start)
{
	AUTO_FREE char *word = xstrndup(start, strcspn(start, " '\"`,)"));

	if (endswith(word, ":"))
		word[strlen(word) - 1] = '\0';

	AUTO_FREE char *name =
		find_pmu_name(text_or_empty(shown_files_locate(&paste->shown, NULL, word)));

	if (!name || !dump_rule_out_pmu(paste->dump, name))
		return;
	paste_take(paste, index, "a missing PMU");
	paste->facts++;
}

void read_missing(struct paste *paste)
{
	for (size_t i = 0; i < paste->lines.n; i++) {
		const char *line = paste->lines.at[i].text;
		const char *path = paste_is(paste, i, LINE_TEXT) ? strstr(line, "/sys/") : NULL;

		if (path && strcasestr(line, "No such file or directory"))
			read_error(paste, i, path);
	}
}
