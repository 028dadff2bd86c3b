#include "emu/payload/sharing.h"

#include "base/time.h"
#include "emu/payload/random.h"

enum {
	LINE_SIZE = 64,
	KNOWN_LINES = 4096,
	LATELY_MS = 100,
};

/* Two writers are kept, so that one of them is always another thread than the reader. */
struct written_line {
	uint64_t line;
	struct line_user writers[2];
};

struct sharing {
	struct written_line lines[KNOWN_LINES];
};

struct sharing *sharing_new(void)
{
	return xcalloc(1, sizeof(struct sharing));
}

void sharing_free(struct sharing *sharing)
{
	free(sharing);
}

void sharing_note_store(struct sharing *sharing, const struct operation *store,
			const struct line_user *user)
{
	const uint64_t line = store->physical_address / LINE_SIZE;
	struct written_line *known = &sharing->lines[scramble(line) % KNOWN_LINES];

	if (known->line != line)
		*known = (struct written_line){ .line = line };
	if (known->writers[0].task != user->task)
		known->writers[1] = known->writers[0];
	known->writers[0] = *user;
}

const struct line_user *sharing_find_writer(const struct sharing *sharing,
					    const struct operation *access,
					    const struct line_user *user)
{
	const uint64_t line = access->physical_address / LINE_SIZE;
	const struct written_line *known = &sharing->lines[scramble(line) % KNOWN_LINES];
	const struct line_user *writer = &known->writers[known->writers[0].task == user->task];

	if (known->line != line || writer->task == 0 ||
	    user->time > writer->time + LATELY_MS * NS_PER_MS)
		return NULL;
	return writer;
}
