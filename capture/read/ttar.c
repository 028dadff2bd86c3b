#include "capture/read/ttar.h"

#include "base/lines.h"

struct ttar_reader {
	struct tree *tree;
	char *rest;
	unsigned int line;
	struct tree_node *last; /* The node that a "Mode" line is about. */
};

static char *next_line(struct ttar_reader *reader)
{
	reader->line++;
	return line_next(&reader->rest);
}

bool ttar_is_archive(const char *text)
{
	if (startswith(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	text += strspn(text, SPACES);
	while (*text == '#') {
		text += strcspn(text, "\r\n");
		text += strspn(text, SPACES);
	}
	if (!startswith(text, "Directory: ") && !startswith(text, "Path: "))
		return false;
	text += strcspn(text, "\r\n");
	text += strspn(text, SPACES);
	return startswith(text, "Mode: ") || startswith(text, "Lines: ") ||
	       startswith(text, "SymlinkTo: ");
}

/* NULL for a path that leads out of the archive, or where something else is in the way. */
static struct tree_node *make_node(struct ttar_reader *reader, char *path, enum tree_node_kind kind)
{
	struct error ignored;

	path = text_trim(path);
	while (startswith(path, "./") || *path == '/')
		path++;
	if (endswith(path, "/"))
		path[strlen(path) - 1] = '\0';
	if (path_check(path, &ignored) < 0)
		return NULL;
	return tree_make(reader->tree, reader->tree->root, path, kind);
}

/* "NULLBYTE" stands for a NUL, and "EOF" ends a last line that has no newline. */
static void add_content(const char *line, struct buf *out)
{
	while (*line) {
		if (startswith(line, "\\NULLBYTE") || startswith(line, "\\EOF")) {
			buf_add(out, line + 1, 2);
			line += 3;
		} else if (startswith(line, "NULLBYTE")) {
			buf_putc(out, '\0');
			line += strlen("NULLBYTE");
		} else if (streq(line, "EOF")) {
			return;
		} else {
			buf_putc(out, *line++);
		}
	}
	buf_putc(out, '\n');
}

/* Reads what follows "Path: @path", and says whether it is all there. */
static bool read_entry(struct ttar_reader *reader, char *path)
{
	char *line = next_line(reader);
	AUTO_BUF struct buf content = { 0 };
	enum tree_node_kind kind = TREE_FILE;
	uint64_t count;

	if (line && startswith(line, "SymlinkTo: ")) {
		kind = TREE_LINK;
		buf_puts(&content, text_trim(line + strlen("SymlinkTo: ")));
	} else if (line && startswith(line, "Lines: ") &&
		   parse_digits(text_trim(line + strlen("Lines: ")), 10, &count)) {
		for (; count; count--) {
			line = next_line(reader);
			if (!line)
				return false;
			add_content(line, &content);
		}
	} else {
		return false;
	}
	reader->last = make_node(reader, path, kind);
	if (reader->last && content.size > dump_size_limit(reader->last->name))
		reader->last->error = EFBIG;
	else if (reader->last)
		tree_set_data(reader->tree, reader->last, buf_text(&content), content.size);
	return true;
}

static bool read_line(struct ttar_reader *reader, char *line)
{
	uint64_t mode;

	if (startswith(line, "Path: "))
		return read_entry(reader, line + strlen("Path: "));
	if (startswith(line, "Directory: ")) {
		reader->last = make_node(reader, line + strlen("Directory: "), TREE_DIRECTORY);
		return true;
	}
	if (startswith(line, "Mode: ") &&
	    parse_digits(text_trim(line + strlen("Mode: ")), 8, &mode)) {
		if (reader->last)
			reader->last->mode = (uint16_t)(mode & 0777);
		return true;
	}
	return *line == '#' || !*text_trim(line);
}

int ttar_read(struct dump_source *source, const char *text, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	struct ttar_reader reader = { .tree = source->tree, .rest = copy };

	if (startswith(copy, BYTE_ORDER_MARK))
		reader.rest += strlen(BYTE_ORDER_MARK);
	for (char *line; (line = next_line(&reader));) {
		const struct where where = { .file = source->name, .line = reader.line };

		if (!read_line(&reader, line))
			return error_at(
				err, where, -EINVAL,
				"the ttar archive is truncated or damaged here; ask for it as an attachment");
		if (source->tree->nodes > MAX_DUMP_ENTRIES)
			return error_at(err, where, -E2BIG, "past the limit of %d entries",
					MAX_DUMP_ENTRIES);
	}
	return 0;
}
