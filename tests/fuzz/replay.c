/* Runs every target on its corpus, and on each of those files cut short, with no libFuzzer. */
#include <stdio.h>

#include "base/io.h"
#include "tests/fuzz/fuzz.h"

static void replay_file(const struct fuzz_target *target, const char *path)
{
	AUTO_BUF struct buf content = { 0 };
	struct error err;

	fprintf(stderr, "%s\n", path);
	REQUIRE(io_read_file(path, MAX_FILE_SIZE, &content, &err) == 0);
	while (content.size) {
		target->run(content.data, content.size);
		buf_cut(&content, content.size * 15 / 16);
	}
}

static void replay_directory(const struct fuzz_target *target, const char *directory)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };

	REQUIRE(io_list_directory(directory, &arena, &names) == 0 && names.n);
	VEC_EACH(name, &names) {
		const char *path = arena_printf(&arena, "%s/%s", directory, *name);

		if (io_is_regular_file(path))
			replay_file(target, path);
		else
			replay_directory(target, path);
	}
}

int main(void)
{
	AUTO_FREE char *corpus = fuzz_source_path("tests/fuzz/corpus");

	for (const struct fuzz_target *target = fuzz_targets; target->name; target++) {
		AUTO_FREE char *directory = xasprintf("%s/%s", corpus, target->name);

		replay_directory(target, directory);
	}
	return 0;
}
