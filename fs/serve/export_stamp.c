#include "fs/serve/export_stamp.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/text.h"

/* What can't be read changes the sum, so the directory counts as changed, which is safe. */
static const uint64_t unreadable = 1;

static uint64_t digest_entry(const char *name, enum tree_node_kind kind, uint64_t content)
{
	const uint64_t parts[] = { text_hash(name, strlen(name)), kind, content };

	return text_hash(parts, sizeof(parts));
}

static uint64_t digest_tree(const struct tree_node *directory)
{
	uint64_t sum = 0;

	TREE_EACH(child, directory) {
		uint64_t content;

		if (child->kind == TREE_DIRECTORY)
			content = digest_tree(child);
		else
			content = text_hash(child->data, child->size);
		sum += digest_entry(child->name, child->kind, content);
	}
	return sum;
}

static uint64_t digest_directory(const char *directory, int depth)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };
	uint64_t sum = 0;

	if (depth > 2 * MAX_PATH_DEPTH || io_list_directory(directory, &arena, &names) < 0)
		return unreadable;
	VEC_EACH(name, &names) {
		const char *path = arena_printf(&arena, "%s/%s", directory, *name);
		AUTO_BUF struct buf content = { 0 };
		char target[PATH_MAX];
		const ssize_t length = readlink(path, target, sizeof(target));
		struct stat status = { 0 };
		struct error ignored;

		lstat(path, &status);
		if (length >= 0)
			sum += digest_entry(*name, TREE_LINK, text_hash(target, (size_t)length));
		else if (S_ISDIR(status.st_mode))
			sum += digest_entry(*name, TREE_DIRECTORY,
					    digest_directory(path, depth + 1));
		else if (!S_ISREG(status.st_mode) ||
			 io_read_file(path, MAX_PROFILE_SIZE, &content, &ignored) < 0)
			sum += unreadable;
		else if (depth > 0 || !streq(*name, EXPORT_STAMP))
			sum += digest_entry(*name, TREE_FILE,
					    text_hash(content.data, content.size));
	}
	return sum;
}

static char *stamp_text(uint64_t digest)
{
	return xasprintf("pmufs export %016" PRIx64 "\n", digest);
}

char *export_stamp_of_tree(const struct tree_node *directory)
{
	return stamp_text(digest_tree(directory));
}

char *export_stamp_of_path(const char *path)
{
	return stamp_text(digest_directory(path, 0));
}
