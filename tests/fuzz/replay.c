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

int main(void)
{
	AUTO_FREE char *corpus = fuzz_source_path("tests/fuzz/corpus");
	AUTO_ARENA struct arena arena = { 0 };

	fuzz_is_thorough = true;
	for (const struct fuzz_target *target = fuzz_targets; target->name; target++) {
		const char *directory = arena_printf(&arena, "%s/%s", corpus, target->name);
		struct strings names = { 0 };

		REQUIRE(io_list_directory(directory, &arena, &names) == 0 && names.n);
		VEC_EACH(name, &names)
			replay_file(target, arena_printf(&arena, "%s/%s", directory, *name));
	}
	return 0;
}
