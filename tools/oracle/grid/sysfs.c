#include "tools/oracle/grid/sysfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int pmu_file_number(const char *pmu, const char *file)
{
	char path[PATH_MAX];
	int number;

	snprintf(path, sizeof(path), PMU_DIRECTORY "/%s/%s", pmu, file);

	FILE *stream = fopen(path, "re");

	if (!stream)
		return -1;
	if (fscanf(stream, "%d", &number) != 1)
		number = -1;
	fclose(stream);
	return number;
}

bool pmu_name_starts_with(const struct grid_pmu *pmu, const char *prefix)
{
	return strncmp(pmu->name, prefix, strlen(prefix)) == 0;
}

/* Newlines and NUL bytes are written as escapes, so that a file takes one line. */
static void print_content(const char *path)
{
	char content[4096];
	ssize_t size = -1;
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		size = read(fd, content, sizeof(content));
		close(fd);
	}
	if (size < 0)
		printf(" (unreadable)");
	if (size > 0)
		putchar(' ');
	for (ssize_t i = 0; i < size; i++) {
		if (content[i] == '\n')
			printf("\\n");
		else if (content[i] == '\0')
			printf("\\0");
		else
			putchar(content[i]);
	}
}

static void print_directory(const char *directory, bool follow_links)
{
	struct dirent **entries = NULL;
	const int count = scandir(directory, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		char path[PATH_MAX];
		struct stat status;
		const bool is_hidden = entries[i]->d_name[0] == '.';
		const char *shown = path + strlen(PMU_DIRECTORY "/");

		snprintf(path, sizeof(path), "%s/%s", directory, entries[i]->d_name);
		free(entries[i]);
		if (is_hidden || lstat(path, &status) < 0)
			continue;
		if (follow_links && stat(path, &status) < 0)
			continue;
		if (S_ISDIR(status.st_mode)) {
			printf("%s: directory\n", shown);
			print_directory(path, false);
		} else if (S_ISLNK(status.st_mode)) {
			printf("%s: link\n", shown);
		} else {
			printf("%s: %03o", shown, status.st_mode & 0777);
			print_content(path);
			putchar('\n');
		}
	}
	free(entries);
}

void print_tree(void)
{
	/* The bus holds a link to each PMU. A link inside a PMU leads back to the bus. */
	print_directory(PMU_DIRECTORY, true);
}
