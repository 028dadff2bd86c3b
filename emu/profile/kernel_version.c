#include "emu/profile/kernel_version.h"

#include "base/text.h"

enum {
	MAX_DIGITS = 3,
	MAX_RELEASE_LENGTH = 64, /* What struct utsname holds. */
};

const struct kernel_version kernel_versions[] = {
	{ .number = LINUX_6_1, .name = "6.1", .attr_size = 128 },
	{ .number = LINUX_6_12, .name = "6.12", .attr_size = 136 },
	{ .number = LINUX_7_3, .name = "7.3", .attr_size = 176 },
	{ 0 }
};

/* Moves *@text past a number, and says whether there was one. */
static bool take_number(const char **text, int *ret)
{
	const size_t length = strspn(*text, DIGITS);

	if (length == 0 || length > MAX_DIGITS)
		return false;
	*ret = (int)strtol(*text, NULL, 10);
	*text += length;
	return true;
}

/* What may follow the second number, such as ".43+deb13-amd64". */
static bool is_suffix(const char *text)
{
	if (!*text)
		return true;
	return strchr(".-+", *text) && !text[strspn(text, LETTERS DIGITS ".-+_~")];
}

static bool parse_release(const char *text, int *ret)
{
	int major;
	int minor;

	if (!take_number(&text, &major) || *text != '.')
		return false;
	text++;
	if (!take_number(&text, &minor) || !is_suffix(text))
		return false;
	*ret = LINUX(major, minor);
	return true;
}

int kernel_version_parse(const char *text, int *ret, struct error *err)
{
	/* Linux's tags start with a "v". */
	const char *number = startswith_nocase(text, "v") ? text + 1 : text;

	if (strlen(text) <= MAX_RELEASE_LENGTH && parse_release(number, ret))
		return 0;
	error_write(err, (struct where){ 0 }, "'%.40s' is no version of Linux; write one such as",
		    text);
	for (const struct kernel_version *known = kernel_versions; known->name; known++) {
		const bool is_last = !known[1].name;

		if (known != kernel_versions)
			error_append(err, "%s", is_last ? " or" : ",");
		error_append(err, " %s", known->name);
	}
	return -EINVAL;
}

const struct kernel_version *kernel_version_nearest(int number)
{
	const struct kernel_version *nearest = kernel_versions;

	while (nearest[1].name && nearest[1].number <= number)
		nearest++;
	return nearest;
}
