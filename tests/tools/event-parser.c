/*
 * event-parser [--print] HABIT pmu/terms/
 *
 * A small parser of event strings that shares no code with pmufs. HABIT is "correct", "probing"
 * (correct, after opens of its own), or the one fault to plant. It opens the event, or prints it.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *habit;
static char *pmu;
static uint64_t config[4];

static bool has(const char *name)
{
	return strcmp(habit, name) == 0;
}

static _Noreturn void refuse(const char *why, const char *what)
{
	fprintf(stderr, "%s: %s\n", why, what);
	exit(1);
}

/* The file's first line, or NULL. */
static char *read_file(const char *directory, const char *name, char line[static 4096])
{
	snprintf(line, 4096, "%s/bus/event_source/devices/%s/%s%s", getenv("SYSFS_PATH") ?: "/sys",
		 pmu, directory, name);

	FILE *file = fopen(line, "r");

	if (!file)
		return NULL;
	if (!fgets(line, 4096, file))
		*line = '\0';
	fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line;
}

static uint64_t read_number(const char *text)
{
	char *end;

	errno = 0;

	const uint64_t value =
		strtoull(text, &end, has("decimal-as-hex") || !strncmp(text, "0x", 2) ? 16 : 10);

	if (errno || *end)
		refuse("bad number", text);
	return has("32-bit-values") ? (uint32_t)value : value;
}

static void deposit(char *format, uint64_t value)
{
	const char *word_name = strsep(&format, ":");
	const int word = word_name[6] ? word_name[6] - '0' : 0;
	uint64_t *target = &config[has("one-word") ? 0 : word];

	for (int ranges = 0; format; ranges++) {
		char *last = has("last-range-first") ? strrchr(format, ',') : NULL;
		char *range = last ? last + 1 : strsep(&format, ",");
		const long low = strtol(range, &range, 10);
		const long high = *range ? strtol(range + 1, NULL, 10) : low;

		if (last)
			*last = '\0';
		for (long bit = low; bit <= high; bit++, value >>= 1) {
			if (has("last-wins"))
				*target &= ~(UINT64_C(1) << bit);
			if (!(has("first-range") && ranges) && !(has("no-config1") && word == 1))
				*target |= (value & 1) << bit;
		}
	}
	if (value && !has("truncation"))
		refuse("too large for", word_name);
}

static void apply_terms(char *terms)
{
	while (terms) {
		char *value = strsep(&terms, ",");
		const char *name = strsep(&value, "=");
		char line[4096];

		if (value && *value == '?')
			continue;
		if (value && !strncmp(name, "config", 6) && strlen(name) <= 7)
			config[name[6] ? name[6] - '0' : 0] = read_number(value);
		else if (read_file("format/", name, line))
			deposit(line, value ? read_number(value) : 1);
		else if (read_file("events/", name, line))
			apply_terms(line);
		else if (*name >= '0' && *name <= '9')
			config[0] = read_number(name);
		else
			refuse("unknown term", name);
	}
}

static uint32_t read_type(void)
{
	char line[4096];

	if (!read_file("", "type", line))
		refuse("unknown PMU", pmu);
	return (uint32_t)strtoul(line, NULL, 10);
}

/* The attr by its offsets, since older headers lack config3. */
static void emit(bool prints, uint32_t type, const uint64_t words[4])
{
	uint64_t attr[17] = { [1] = words[0], [7] = words[1], [8] = words[2], [16] = words[3] };
	const uint32_t head[2] = { type, sizeof(attr) };

	memcpy(attr, head, sizeof(head));
	if (prints)
		printf("%s type=%" PRIu32 " config=0x%" PRIx64 " config1=0x%" PRIx64
		       " config2=0x%" PRIx64 " config3=0x%" PRIx64 "\n",
		       pmu, type, words[0], words[1], words[2], words[3]);
	else
		syscall(SYS_perf_event_open, attr, -1, 0, -1, 0);
}

int main(int argc, char **argv)
{
	const bool prints = argc == 4 && strcmp(argv[1], "--print") == 0;

	if (argc != 3 + prints)
		refuse("usage", "event-parser [--print] HABIT pmu/terms/");

	char *rest = argv[argc - 1];

	habit = argv[argc - 2];
	pmu = strsep(&rest, "/");

	char *digit = pmu + strlen(pmu) - 1;
	const bool is_later_instance = *digit > '0' && *digit <= '9';

	if (has("probing")) {
		emit(prints, 0, config);
		emit(prints, 1, config);
		emit(prints, read_type(), config);
	}
	apply_terms(strsep(&rest, "/"));
	if (has("two-instances") && is_later_instance)
		emit(prints, read_type(), config);
	if ((has("first-instance") || has("two-instances")) && is_later_instance)
		*digit = '0';
	emit(prints, has("always-raw") ? 4 : read_type(), config);
	return 0;
}
