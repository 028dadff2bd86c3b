/*
 * event-parser [--print] HABIT pmu/terms/
 * event-parser --forbid-opens PROGRAM [ARGUMENT]...
 *
 * A small parser of event strings that shares no code with pmufs. HABIT is "correct", "probing"
 * (correct, after opens of its own), or the one fault to plant. It opens the event, or prints it.
 *
 * The second form runs a program as a sandbox does that answers perf_event_open with EPERM.
 */
#include <errno.h>
#include <inttypes.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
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
	const char *sysfs = getenv("SYSFS_PATH");

	if (!sysfs)
		sysfs = "/sys";
	snprintf(line, 4096, "%s/bus/event_source/devices/%s/%s%s", sysfs, pmu, directory, name);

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
	int base = 10;
	char *end;

	if (has("decimal-as-hex") || !strncmp(text, "0x", 2))
		base = 16;
	errno = 0;

	const uint64_t value = strtoull(text, &end, base);

	if (errno || *end)
		refuse("bad number", text);
	if (has("32-bit-values"))
		return (uint32_t)value;
	return value;
}

/* Gives 0 for "config", 1 for "config1", and so on. */
static int word_index(const char *name)
{
	const char digit = name[strlen("config")];

	if (!digit)
		return 0;
	return digit - '0';
}

/* Takes one range off the list, which becomes NULL with the last. */
static char *next_range(char **ranges)
{
	char *last_comma = strrchr(*ranges, ',');

	if (!has("last-range-first") || !last_comma)
		return strsep(ranges, ",");
	*last_comma = '\0';
	return last_comma + 1;
}

static void deposit(char *format, uint64_t value)
{
	const char *word_name = strsep(&format, ":");
	const int word = word_index(word_name);
	uint64_t *target = &config[word];

	if (has("one-word"))
		target = &config[0];
	for (int ranges = 0; format; ranges++) {
		char *range = next_range(&format);
		const long low = strtol(range, &range, 10);
		long high = low;

		if (*range)
			high = strtol(range + 1, NULL, 10);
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
			config[word_index(name)] = read_number(value);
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

static _Noreturn void run_without_opens(char **program)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog filter = { .len = sizeof(rules) / sizeof(*rules), .filter = rules };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
		execvp(program[0], program);
	refuse(strerror(errno), program[0]);
}

int main(int argc, char **argv)
{
	if (argc > 2 && strcmp(argv[1], "--forbid-opens") == 0)
		run_without_opens(argv + 2);

	const bool prints = argc == 4 && strcmp(argv[1], "--print") == 0;

	if (argc != 3 && !prints)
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
