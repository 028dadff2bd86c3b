#include "emu/profile/given_file.h"

#include <ctype.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/musl.h"
#include "base/text.h"
#include "emu/profile/value.h"

int path_check(const char *path, struct error *err)
{
	int depth = 0;

	for (const char *part = path;; part++) {
		const size_t length = strcspn(part, "/");

		if (*path == '/' || (length == 2 && startswith(part, "..")))
			return error_set(
				err, -EINVAL,
				"the path '%.200s' leaves the tree; write it without '..' or a leading '/'",
				path);
		if (!length || (length == 1 && *part == '.'))
			return error_set(err, -EINVAL, "the path '%.200s' has an empty or '.' part",
					 path);
		if (length > NAME_MAX || ++depth > MAX_PATH_DEPTH || part - path > PATH_MAX / 4)
			return error_set(err, -ENAMETOOLONG, "the path '%.80s...' is too long",
					 path);
		part += length;
		if (!*part)
			return 0;
	}
}

/*
 * With ".." only at its start, a link climbs through real directories alone, and then goes down
 * through links that are bound in the same way. So no chain of them leaves the tree.
 */
bool link_stays_inside(const char *target, size_t depth)
{
	struct error ignored;

	if (strlen(target) >= PATH_MAX / 4)
		return false;
	while (streq(target, "..") || startswith(target, "../")) {
		if (depth == 0)
			return false;
		depth--;
		target += strnlen(target, strlen("../"));
	}
	if (!*target)
		return true;

	AUTO_FREE char *rest = xstrdup(target);

	if (endswith(rest, "/"))
		rest[strlen(rest) - 1] = '\0';
	return path_check(rest, &ignored) == 0;
}

static void set_data(struct file *file, struct arena *arena, const char *data, size_t size)
{
	file->data = arena_copy(arena, data, size);
	file->size = (uint32_t)size;
}

static int parse_exact(char *text, struct arena *arena, struct file *file, struct error *err)
{
	AUTO_BUF struct buf bytes = { 0 };
	const int r = value_unquote(text, &bytes, err);

	set_data(file, arena, bytes.data, bytes.size);
	return r;
}

static int parse_text(char *text, struct arena *arena, struct file *file, struct error *err)
{
	if (file->kind == FILE_LINK && *text == '"') {
		const int r = value_unquote_name(text, arena, &file->data, err);

		file->size = (uint32_t)strlen(file->data);
		return r;
	}
	set_data(file, arena, text, strlen(text));
	if (!*text)
		return error_set(err, -EINVAL, "a text must follow");
	return 0;
}

static int parse_list(char *text, struct arena *arena, struct file *file, struct error *err)
{
	struct strings *words = arena_alloc(arena, 1, sizeof(*words));

	if (strlen(text) > MAX_FILE_SIZE)
		return error_set(err, -EFBIG, "a list is larger than the limit of %d MiB",
				 MAX_FILE_SIZE >> 20);
	for (const char *word; (word = text_next(&text, SPACES));)
		ARENA_PUSH(arena, words, arena_strdup(arena, word));
	file->words = words;
	if (!words->n)
		return error_set(err, -EINVAL, "!list needs words after it");
	return 0;
}

static int parse_error(char *text, struct arena *arena, struct file *file, struct error *err)
{
	(void)arena;
	file->error = errno_by_name(text);
	if (!file->error || file->error == KERNEL_ENOTSUPP)
		return error_set(err, -EINVAL, "!error needs an errno such as EIO, not '%.40s'",
				 text);
	return 0;
}

static const struct directive {
	const char *word;
	enum file_kind kind;
	int (*parse)(char *text, struct arena *arena, struct file *file, struct error *err);
} directives[] = {
	{ .word = "!exact", .kind = FILE_BYTES, .parse = parse_exact },
	{ .word = "!each", .kind = FILE_EACH, .parse = parse_text },
	{ .word = "!list", .kind = FILE_LIST, .parse = parse_list },
	{ .word = "!link", .kind = FILE_LINK, .parse = parse_text },
	{ .word = "!error", .kind = FILE_ERROR, .parse = parse_error },
	{ .word = "!folder", .kind = FILE_DIRECTORY },
	{ .word = "!remove", .kind = FILE_REMOVED },
};

static int parse_directive(char *text, struct arena *arena, struct file *file, struct error *err)
{
	struct suggestion suggestion = { .word = text_next(&text, SPACES) };
	char nothing[] = "";

	text = text ? text_trim(text) : nothing;
	for (size_t i = 0; i < ARRAY_SIZE(directives); i++) {
		if (!strcaseeq(suggestion.word, directives[i].word))
			continue;
		file->kind = directives[i].kind;
		if (directives[i].parse)
			return directives[i].parse(text, arena, file, err);
		if (*text)
			return error_set(err, -EINVAL, "%s takes nothing after it",
					 suggestion.word);
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(directives); i++)
		suggestion_offer(&suggestion, directives[i].word);
	error_write(err, (struct where){ 0 }, "unknown word '%.40s'", suggestion.word);
	if (!error_suggest(err, &suggestion))
		error_append(err, "; for a text that starts with '!', write !exact \"...\\n\"");
	return -EINVAL;
}

static void set_line(struct file *file, struct arena *arena, const char *text)
{
	const size_t length = strlen(text);
	char *line = arena_copy(arena, text, length + 1);

	line[length] = '\n';
	file->data = line;
	file->size = (uint32_t)length + 1;
}

/* A value that starts with '!'. */
static int parse_marked_value(const struct entry *entry, struct arena *arena, struct file *ret,
			      struct error *err)
{
	AUTO_FREE char *copy = xstrdup(entry->value);
	char *text = copy;
	uint64_t mode;

	if (startswith_nocase(text, "!mode ") || startswith_nocase(text, "!mode\t")) {
		text_next(&text, SPACES);
		if (!parse_digits(text_next_word(&text), 8, &mode) || mode > ACCESSPERMS)
			return entry_error(err, entry, "!mode needs permissions such as 0644");
		ret->mode = (int)mode;
		text = text ? text_trim(text) : strchr(copy, '\0');
	}
	if (text[0] != '!' || !isalpha((unsigned char)text[1]))
		set_line(ret, arena, text);
	else if (parse_directive(text, arena, ret, err) < 0)
		return entry_error(err, entry, "%s", err->text);
	return 0;
}

static int file_parse_value(const struct entry *entry, struct arena *arena, struct file *ret,
			    struct error *err)
{
	*ret = (struct file){ .data = "", .where = entry->where, .mode = -1 };
	if (entry->value[0] != '!')
		set_line(ret, arena, entry->value);
	else if (parse_marked_value(entry, arena, ret, err) < 0)
		return -EINVAL;
	if (ret->size > MAX_FILE_SIZE)
		return entry_error(err, entry, "larger than the limit of %d MiB for a file",
				   MAX_FILE_SIZE >> 20);
	return 0;
}

static int parse_file(const struct entry *entry, struct arena *arena, struct file *file,
		      struct error *err)
{
	int r = entry_check_room(entry, arena, err);

	if (r < 0)
		return r;
	r = file_parse_value(entry, arena, file, err);
	if (r < 0)
		return r;
	file->path = entry->key;
	if (endswith(entry->key, "/")) {
		file->path = arena_copy(arena, entry->key, strlen(entry->key) - 1);
		if (file->kind != FILE_DIRECTORY && file->kind != FILE_REMOVED)
			return entry_error(err, entry,
					   "a key that ends in '/' takes !folder or !remove");
	}
	if (path_check(file->path, err) < 0)
		return error_at(err, entry->where, -EINVAL, "%s", err->text);
	return 0;
}

/* Whether a later entry, among those in @later, removes a directory above @path. */
static bool is_below_removed(const struct map *later, const char *path)
{
	for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
		if (map_get_bytes(later, path, (size_t)(slash - path)))
			return true;
	return false;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct file *)a)->path, ((const struct file *)b)->path);
}

void files_sort(struct files *files)
{
	VEC_SORT(files, compare_paths);
}

int files_build(const struct entries *entries, struct arena *arena, struct files *ret,
		struct error *err)
{
	AUTO_MAP struct map given = { 0 };
	AUTO_MAP struct map removed = { 0 };

	*ret = (struct files){ .at = arena_alloc(arena, entries->n, sizeof(*ret->at)),
			       .room = entries->n };

	/* The last entry for a path wins, so go backwards. */
	for (size_t i = entries->n; i--;) {
		struct file *file = &ret->at[ret->n];
		const int r = parse_file(&entries->at[i], arena, file, err);

		if (r < 0)
			return r;
		if (file->kind == FILE_REMOVED)
			map_add(&removed, file->path);
		if (!is_below_removed(&removed, file->path) && map_add(&given, file->path))
			ret->n++;
	}
	files_sort(ret);
	return 0;
}

const struct file *files_find_any(const struct files *files, const char *path)
{
	const struct file key = { .path = path };

	return VEC_SEARCH(files, &key, compare_paths);
}

const struct file *files_find(const struct files *files, const char *path)
{
	const struct file *file = files_find_any(files, path);

	if (!file || file->kind == FILE_REMOVED)
		return NULL;
	return file;
}

const char *file_name_in(const struct file *file, const char *directory)
{
	const char *name = startswith(file->path, directory);

	if (!name || strchr(name, '/'))
		return NULL;
	return name;
}

int placeholders_expand(const struct placeholders *placeholders, const char *text, struct buf *out,
			struct error *err)
{
	const size_t start = out->size;
	size_t filled = 0;

	for (const char *brace; (brace = strchr(text, '{'));) {
		const size_t length = strcspn(brace + 1, "}");
		char name[64] = { 0 };

		buf_add(out, text, (size_t)(brace - text));
		if (brace[1] == '{') {
			buf_putc(out, '{');
			text = brace + 2;
			continue;
		}
		if (++filled > MAX_VALUE_PLACEHOLDERS)
			return error_set(err, -E2BIG,
					 "more placeholders than the limit of %d in a value",
					 MAX_VALUE_PLACEHOLDERS);
		if (placeholders->total && ++*placeholders->total > MAX_PLACEHOLDERS)
			return error_set(err, -E2BIG,
					 "more placeholders are filled in than the limit of %d",
					 MAX_PLACEHOLDERS);
		memcpy(name, brace + 1, MIN(length, sizeof(name) - 1));
		if (!brace[1 + length] || !placeholders->fill ||
		    !placeholders->fill(placeholders->context, name, out))
			return error_set(err, -EINVAL,
					 "unknown placeholder '{%s}'; write a brace as '{{'", name);
		if (out->size - start > MAX_FILE_SIZE)
			return error_set(err, -EFBIG, "larger than the limit of %d MiB for a file",
					 MAX_FILE_SIZE >> 20);
		text = brace + length + 2;
	}
	buf_puts(out, text);
	return 0;
}

void placeholders_escape(const char *text, struct buf *out)
{
	for (; *text; text++) {
		if (*text == '{')
			buf_putc(out, '{');
		buf_putc(out, *text);
	}
}

bool file_has_content(const struct file *file)
{
	return file->kind == FILE_BYTES || file->kind == FILE_EACH || file->kind == FILE_LIST;
}

int file_content(const struct file *file, const struct placeholders *placeholders, struct buf *out,
		 struct error *err)
{
	if (file->kind == FILE_LIST) {
		buf_printf(out, "%s\n", file->words->at[placeholders->turn % file->words->n]);
	} else if (file->kind == FILE_EACH) {
		if (placeholders_expand(placeholders, file->data, out, err) < 0)
			return error_at(err, file->where, -EINVAL, "%s: %s", file->path, err->text);
		buf_putc(out, '\n');
	} else {
		buf_add(out, file->data, file->size);
	}
	return 0;
}

char *file_line(const struct file *file)
{
	if (!file || file->kind != FILE_BYTES)
		return NULL;

	AUTO_FREE char *copy = xstrdup(file->data);

	return xstrdup(text_trim(copy));
}
