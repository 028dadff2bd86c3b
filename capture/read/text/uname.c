#include "capture/read/text/uname.h"

#include <ctype.h>

static bool is_architecture(const char *word)
{
	return fits_any(
		"x86_64 i[3-6]86 aarch64 arm64 armv[5-8]* ppc ppc64 ppc64le s390x riscv64 loongarch64",
		word);
}

/* Takes the first release and any architecture among the words, and says whether it found one. */
static bool read_words(struct paste *paste, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;
	bool has_release = false;
	bool has_architecture = false;

	for (const char *word; (word = text_next(&rest, SPACES "`*,|"));) {
		if (is_architecture(word)) {
			summary_offer(&paste->dump->summary, SUMMARY_ARCHITECTURE,
				      paste_keep(paste, word));
			has_architecture = true;
		} else if (!has_release) {
			has_release = dump_set_kernel(paste->dump, *word == 'v' ? word + 1 : word);
		}
	}
	return has_release || has_architecture;
}

/* "Linux HOST 6.8.0-45-generic #45 ...". The host's name may look like a release. */
static const char *after_host_name(const char *line)
{
	const char *host = startswith(line, "Linux ");
	const char *release = host ? strchr(host, ' ') : NULL;

	/* "uname -srm" names no host. */
	if (release && isdigit((unsigned char)*host) && is_architecture(release + 1))
		return host;
	if (!release || !isdigit((unsigned char)release[1]) || !strstr(release, " #"))
		return NULL;
	return release;
}

/* "Kernel: Linux 6.8.0", as hostnamectl, inxi and the forms of bug trackers have it. */
static const char *after_label(const char *line)
{
	static const char *const labels[] = { "kernel version", "kernel release", "kernel",
					      "linux kernel version", "linux kernel" };

	line += strspn(line, "*");
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++) {
		const char *rest = startswith_nocase(line, labels[i]);

		if (rest)
			rest = startswith(rest + strspn(rest, "* "), ":");
		if (!rest)
			continue;
		rest += strspn(rest, "*` \t");
		if (startswith(rest, "Linux ") ||
		    isdigit((unsigned char)rest[*rest == 'v' ? 1 : 0]))
			return rest;
	}
	return NULL;
}

/* A tracker's form puts its label, such as "### Kernel version", above the answer. */
static bool is_below_label(const struct paste *paste, size_t index)
{
	while (index &&
	       (paste_is(paste, index - 1, LINE_BLANK) || paste_is(paste, index - 1, LINE_FENCE)))
		index--;

	const char *label = index ? paste_text(paste, index - 1) : NULL;

	return label &&
	       fits_any("*[Kk]ernel *[Kk]ernel: *[Kk]ernel?[Vv]ersion *[Kk]ernel?[Vv]ersion:",
			label) &&
	       text_count(label, strlen(label), ' ') <= 3;
}

/* The part of the line that holds the release, or NULL. */
static const char *find_release(const struct paste *paste, size_t index, const char *line)
{
	const char *version = strstr(line, "Linux version ");
	const char *rest = after_host_name(line);

	if (rest)
		return rest;
	if (version && strchr(version, '(') && strpbrk(version, "@#"))
		return version;
	rest = after_label(line);
	if (rest)
		return rest;
	if (paste_command(paste, index, "uname") && text_count(line, strlen(line), ' ') <= 2)
		return line;
	if (isdigit((unsigned char)*line) && !strchr(line, ' ') && is_below_label(paste, index))
		return line;
	return NULL;
}

void read_uname(struct paste *paste)
{
	for (size_t i = 0; i < paste->lines.n; i++) {
		const char *line = paste_text(paste, i);
		const char *release = line ? find_release(paste, i, line) : NULL;

		if (release && read_words(paste, release)) {
			paste_take(paste, i, "uname");
			paste->facts++;
		}
	}
}
