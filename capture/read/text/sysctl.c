#include "capture/read/text/sysctl.h"

#include "capture/kept_files.h"
#include "capture/read/text/values.h"

static bool put_setting(struct paste *paste, const char *name, const char *value)
{
	AUTO_FREE char *path = xasprintf(SYSCTL_PATH "/%s", name);

	if (!file_is_kept(path) || !value_is_possible(path, value))
		return false;
	dump_put_line(paste->dump, paste->dump->tree->root, path, value);
	paste->facts++;
	return true;
}

/* perf's error goes on to say what to put into sysctl.conf, which is not what the machine has. */
static bool is_advice(const struct paste *paste, size_t index)
{
	for (size_t back = 1; back <= MIN(index, (size_t)2); back++) {
		const struct paste_line *line = &paste->lines.at[index - back];

		if (line->kind == LINE_TEXT && strstr(line->text, "sysctl.conf"))
			return true;
	}
	return false;
}

/* "kernel.perf_event_paranoid = 2" */
static bool read_assignment(struct paste *paste, size_t index, const char *line)
{
	const char *setting = startswith(line, "kernel.");

	if (!setting || is_advice(paste, index))
		return false;

	AUTO_FREE char *copy = xstrdup(setting);
	char *value = copy;
	const char *name = text_trim(strsep(&value, "=:"));

	if (!value)
		return false;

	AUTO_FREE char *path = xasprintf(SYSCTL_PATH "/%s", name);

	/* sysctl prints spaces around the sign. With none, it is more likely what to try. */
	if (*value != ' ' && dump_find(paste->dump, path))
		return false;
	/* The others are of no use here, but "sysctl -a | grep perf" has been understood. */
	return put_setting(paste, name, text_trim(value)) || paste_command(paste, index, "sysctl");
}

/* "perf_event_paranoid setting is 4:", or in older versions "The current value is 4:" */
static bool read_perf_error(struct paste *paste, const char *line)
{
	const char *value = startswith(line, "perf_event_paranoid setting is ");

	if (!value)
		value = startswith(line, "The current value is ");
	if (!value || !endswith(value, ":"))
		return false;

	AUTO_FREE char *number = xstrndup(value, strlen(value) - 1);

	return put_setting(paste, "perf_event_paranoid", number);
}

/* "sysctl -n" prints only the values. */
static void read_bare_values(struct paste *paste, size_t index, const struct typed_command *sysctl)
{
	VEC_EACH(operand, &sysctl->operands) {
		const char *name = startswith(*operand, "kernel.");
		const char *value = paste_text(paste, ++index);

		if (name && value && put_setting(paste, name, value))
			paste_take(paste, index, "sysctl");
	}
}

void read_sysctl(struct paste *paste)
{
	for (size_t i = 0; i < paste->lines.n; i++) {
		const struct typed_command *sysctl = paste_command(paste, i, "sysctl");
		const char *line = paste_text(paste, i);

		if (paste_is(paste, i, LINE_COMMAND) && sysctl && command_has_letter(sysctl, "n"))
			read_bare_values(paste, i, sysctl);
		else if (line && read_assignment(paste, i, line))
			paste_take(paste, i, "sysctl");
		else if (line && read_perf_error(paste, line))
			paste_take(paste, i, "perf's error");
	}
}
