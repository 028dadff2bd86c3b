#include "emu/profile/search_path.h"

#include "base/io.h"
#include "base/map.h"
#include "base/text.h"

static struct strings search_path(const char *bundled, struct arena *arena)
{
	struct strings directories = { 0 };
	char *rest = arena_strdup(arena, text_or_empty(getenv("PMUFS_PATH")));

	for (const char *directory; (directory = strsep(&rest, ":"));)
		if (*directory)
			ARENA_PUSH(arena, &directories, directory);
	ARENA_PUSH(arena, &directories, bundled ? bundled : PROFILE_DIR);
	return directories;
}

const char *profile_find_in(const char *directory, const char *name, struct arena *arena)
{
	const char *plain = arena_printf(arena, "%s/%s", directory, name);

	if (io_is_regular_file(plain))
		return plain;

	const char *with_suffix = arena_printf(arena, "%s.ini", plain);

	if (io_is_regular_file(with_suffix))
		return with_suffix;
	return NULL;
}

struct strings profile_search(const char *bundled, const char *name, struct arena *arena)
{
	const struct strings directories = search_path(bundled, arena);
	struct strings paths = { 0 };

	VEC_EACH(directory, &directories) {
		const char *path = profile_find_in(*directory, name, arena);

		if (path)
			ARENA_PUSH(arena, &paths, path);
	}
	return paths;
}

void profile_list(const char *bundled, const char *subdirectory, struct arena *arena,
		  struct strings *names)
{
	const struct strings directories = search_path(bundled, arena);
	const char *prefix = *subdirectory ? arena_printf(arena, "%s/", subdirectory) : "";
	AUTO_MAP struct map seen = { 0 };

	VEC_EACH(directory, &directories) {
		struct strings files = { 0 };

		io_list_directory(arena_printf(arena, "%s/%s", *directory, subdirectory), arena,
				  &files);
		VEC_EACH(file, &files) {
			if (!endswith(*file, ".ini") || **file == '.')
				continue;

			const int length = (int)(strlen(*file) - strlen(".ini"));
			const char *name = arena_printf(arena, "%s%.*s", prefix, length, *file);

			if (map_add(&seen, name))
				ARENA_PUSH(arena, names, name);
		}
	}
	VEC_SORT(names, text_compare_naturally);
}

int profile_refuse_name(const char *bundled, const char *name, struct where where,
			struct error *err)
{
	static const char *const subdirectories[] = { "",        "quirks", "workloads",
						      "drivers", "parts",  "rates" };
	AUTO_ARENA struct arena arena = { 0 };
	const char *last_part = arena_printf(&arena, "/%s", name);
	struct suggestion suggestion = { .word = name };
	struct strings names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(subdirectories); i++)
		profile_list(bundled, subdirectories[i], &arena, &names);
	VEC_EACH(known, &names)
		suggestion_offer(&suggestion, *known);

	/* A name that only lacks its directory is nearer than any other. */
	VEC_EACH(known, &names)
		if (endswith(*known, last_part))
			suggestion.best = *known;
	error_write(err, where, "no profile '%.200s': it is neither a file nor a known name", name);
	if (!error_suggest(err, &suggestion))
		error_append(err, "; 'pmufs list' shows the names");
	return -ENOENT;
}
