#include "run/process_stat.h"

#include "base/io.h"
#include "base/limits.h"
#include "base/text.h"

enum {
	STAT_COMMAND = 2
};

uint64_t process_stat_field(const char *process, enum stat_field field)
{
	AUTO_FREE char *path = xasprintf("/proc/%s/stat", process);
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;
	uint64_t value;

	if (io_read_file(path, MAX_FILE_SIZE, &text, &ignored) < 0)
		return 0;

	/* The command's name may hold any byte, so the fields are counted from its end. */
	char *rest = strrchr(text.data, ')');

	if (!rest)
		return 0;

	const char *word = text_next(&rest, SPACES);

	for (unsigned int i = STAT_COMMAND; word && i < field; i++)
		word = text_next(&rest, SPACES);
	if (!word || !parse_u64(word, &value))
		return 0;
	return value;
}
