#include "capture/read/text/grep.h"

#include "capture/read/text/values.h"

enum {
	MAX_PATH_SHOWN = 1024
};

/* A colon of the path, as in a PCI address, has a slash after it; one of the value rarely does. */
static const char *find_end_of_path(const char *line)
{
	const char *end = line + strcspn(line, " \t");
	const char *name = line;

	for (const char *at = line; at < end && at - line < MAX_PATH_SHOWN; at++) {
		const bool is_event = name - line >= 7 && startswith(name - 7, "events/");

		if (*at == '/')
			name = at + 1;
		else if (strchr(":=", *at) && (is_event || !memchr(at, '/', (size_t)(end - at))))
			return at;
	}
	return end;
}

static const char *find_value(const char *separator)
{
	const char *value = separator + strspn(separator, " \t");

	if (startswith(value, "=>"))
		value++;
	if (startswith(value, "is "))
		value += strlen("is ");
	if (*value && strchr(":=>", *value))
		value++;

	/* No file of sysfs starts with a number and a colon, so that is "grep -n". */
	const size_t digits = strspn(value, DIGITS);

	if (digits && value[digits] == ':')
		value += digits + 1;
	return value + strspn(value, " \t");
}

/* Only the output of some commands has bare names for paths. */
static bool may_be_path(const struct paste *paste, size_t index, const char *name)
{
	if (endswith(name, "/") || strpbrk(name, "*?"))
		return false;
	return strchr(name, '/') || paste_command(paste, index, "grep") ||
	       paste_command(paste, index, "for");
}

/* The less a line looks like grep's, the more its value must look like Linux's. */
static bool is_value(const char *path, const char *separator, const char *value)
{
	if (*separator != ':')
		return value_is_usual(path, value);
	if (value == separator + 1 && !strchr(value, ' '))
		return !is_chat(value);
	return value_is_possible(path, value);
}

static void read_line(struct paste *paste, size_t index, const char *line)
{
	const char *separator = find_end_of_path(line);
	const char *value = find_value(separator);
	const bool has_colon = *separator == ':';

	if (!*value || separator == line || startswith(value, "-> "))
		return;

	AUTO_FREE char *name = xstrndup(line, (size_t)(separator - line));

	if (!may_be_path(paste, index, name))
		return;

	const char *path = shown_files_locate(&paste->shown, paste_directory(paste, index), name);

	if (!path) {
		if (has_colon && (startswith(name, "format/") || startswith(name, "events/")))
			dump_note(
				paste->dump,
				"skipped %.200s: the paste does not say whose it is; put 'cd /sys/devices/PMU' above it",
				name);
		return;
	}
	if (endswith(path, "/meminfo") && !value_is_possible(path, value))
		paste_take(paste, index, "files");
	else if (is_value(path, separator, value))
		value_add(paste, index, path, value, "files");
}

/* A path and its value may stand in a list, in a table or in a diff. */
static const char *strip_markdown(struct paste *paste, const char *line)
{
	const char *item = line + strspn(line, DIGITS);

	if (item > line && startswith(item, ". "))
		line = item + strlen(". ");
	if (!strchr("`*|+", *line))
		return line;

	char *plain = arena_strdup(&paste->arena, line + strspn(line, "+ "));
	char *out = plain;

	for (const char *at = plain; *at; at++)
		if (!strchr("`*|", *at))
			*out++ = *at;
	*out = '\0';
	return text_trim(plain);
}

void read_grep(struct paste *paste)
{
	for (size_t i = 0; i < paste->lines.n; i++) {
		const char *line = paste_text(paste, i);

		if (line && (strchr(line, '/') || paste_directory(paste, i)) && !is_complaint(line))
			read_line(paste, i, strip_markdown(paste, line));
	}
}
