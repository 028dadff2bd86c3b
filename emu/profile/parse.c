/*
 * libinih splits the ordinary "key = value" lines. The reader here shields it from the lines that
 * it would corrupt without a word, by handling those itself:
 *
 *  - Headers. It cuts a name at 49 bytes, and never reports a section that has no keys.
 *  - Lines that overflow its buffer. It reads the rest as another line.
 *  - Lines with a quote or a comment sign. It knows neither quotes nor '#' within a line.
 *  - Keys with a colon, such as "bus/pci/devices/0000:03:00.0". It ends the key there.
 *
 * The reader also removes indentation, which libinih would take for a value's second line.
 */
#include "emu/profile/parse.h"

#include <ini.h>

#include "base/lines.h"
#include "base/text.h"
#include "emu/profile/header.h"
#include "emu/profile/schema.h"
#include "emu/profile/value.h"

struct ini_reader {
	char *rest;
	struct where where;
	struct document *layer;
	struct section *section;
	size_t keys;
	struct error *err;
	int failure;
};

/* Text that was copied from a web page is indented with no-break spaces. */
static size_t indentation(const char *line)
{
	const char *at = line;

	for (;;) {
		if (text_is_space(*at))
			at++;
		else if (startswith(at, NO_BREAK_SPACE))
			at += strlen(NO_BREAK_SPACE);
		else if (startswith(at, BYTE_ORDER_MARK))
			at += strlen(BYTE_ORDER_MARK);
		else
			return (size_t)(at - line);
	}
}

static void cut_comment(char *text)
{
	/* After one quote that never closes, no later one does: don't search for each. */
	bool quotes_close = true;

	if (!strpbrk(text, ";#"))
		return;
	for (size_t i = 0; text[i]; i++) {
		if (text[i] == '"' && quotes_close) {
			const char *end = text_closing_quote(text + i);

			if (end)
				i = (size_t)(end - text);
			else
				quotes_close = false;
		} else if ((text[i] == ';' || text[i] == '#') && i > 0 &&
			   text_is_space(text[i - 1])) {
			text[i] = '\0';
			return;
		}
	}
}

static int read_header(struct ini_reader *reader, char *line)
{
	struct error *err = reader->err;
	struct section_header header;

	cut_comment(line);
	line = text_trim(line);
	if (!endswith(line, "]"))
		return error_at(err, reader->where, -EINVAL,
				"a section's header must end in ']', with only a comment after it");
	line[strlen(line) - 1] = '\0';
	if (header_parse(line + 1, reader->layer->arena, &header, err) < 0)
		return error_at(err, reader->where, -EINVAL, "%s", err->text);
	reader->section = document_open(reader->layer, &header, reader->where);
	if (reader->layer->sections.n > MAX_SECTIONS)
		return error_at(err, reader->where, -E2BIG, "more sections than the limit of %d",
				MAX_SECTIONS);

	const unsigned int first = reader->section->where.line;

	if (header.kind == SECTION_PMU && first != reader->where.line)
		return error_at(
			err, reader->where, -EEXIST,
			"two PMUs have the name '%.80s': the other is on line %u; rename one, or join the sections",
			header.name, first);
	return 0;
}

static int add_pair(struct ini_reader *reader, const char *key, const char *value)
{
	struct error *err = reader->err;

	if (!reader->section)
		return error_at(
			err, reader->where, -EINVAL,
			"'%.80s' comes before any section; put [machine] or [pmu NAME] above it",
			key);
	if (++reader->keys > MAX_TREE_ENTRIES)
		return error_at(err, reader->where, -E2BIG,
				"more keys and files than the limit of %d", MAX_TREE_ENTRIES);
	if (*key != '"' && (!*key || strpbrk(key, SPACES)))
		return error_at(
			err, reader->where, -EINVAL,
			"'%.80s' is no key; write 'key = value', or start a comment with '#'", key);
	if (*key == '"' && value_unquote_name(key, reader->layer->arena, &key, err) < 0)
		return error_at(err, reader->where, -EINVAL, "%s", err->text);
	return section_add(reader->layer, reader->section, key, value + indentation(value),
			   reader->where, err);
}

static int refuse_line(struct where where, struct error *err)
{
	return error_at(
		err, where, -EINVAL,
		"expected 'key = value' or '[section]'; a comment starts with '#', and a value is one line");
}

/* A key ends at '='. Only a line with none, or with "key: " before it, ends it at a colon. */
static size_t key_length(const char *line)
{
	const char *quote = *line == '"' ? text_closing_quote(line) : NULL;
	const size_t start = quote ? (size_t)(quote - line) : 0;
	const size_t equals = start + strcspn(line + start, "=");
	const size_t word = start + strcspn(line + start, SPACES);

	if (word > start && word < equals && line[word - 1] == ':')
		return word - 1;
	if (line[equals])
		return equals;
	return start + strcspn(line + start, ":");
}

static int read_shielded_pair(struct ini_reader *reader, char *line)
{
	char *separator = line + key_length(line);

	if (!*separator)
		return refuse_line(reader->where, reader->err);
	*separator = '\0';

	const char *key = text_trim(line);
	const struct key *row = schema_find_key(reader->layer->schema, SECTION_MACHINE, key);
	char *value = separator + 1;

	if (!row || !row->is_label)
		cut_comment(value);
	return add_pair(reader, key, text_trim(value));
}

static bool is_safe_for_inih(const char *line, size_t room)
{
	const size_t end = strcspn(line, "=:");

	if (!line[end] || strlen(line) + sizeof("\r\n") > room || strpbrk(line, "\";#"))
		return false;
	return line[end] == '=' || end == key_length(line);
}

static bool is_skipped(const struct ini_reader *reader, char *line)
{
	if (!reader->layer->only_encodes || !reader->section)
		return false;

	char *end = line + strcspn(line, " /");

	if (*end != ' ')
		return false;
	*end = '\0';

	const struct key *row = schema_find_key(reader->layer->schema, reader->section->kind, line);

	*end = ' ';
	return row && row->type && row->type->is_for_opens;
}

static char *feed_inih(char *buffer, int size, void *data)
{
	struct ini_reader *reader = data;

	for (char *line; !reader->failure && (line = line_next(&reader->rest));) {
		reader->where.line++;
		line = text_trim(line + indentation(line));
		if (!*line || *line == ';' || *line == '#' || is_skipped(reader, line))
			continue;
		if (*line == '[')
			reader->failure = read_header(reader, line);
		else if (is_safe_for_inih(line, (size_t)size))
			return memcpy(buffer, line, strlen(line) + 1);
		else
			reader->failure = read_shielded_pair(reader, line);
	}
	return NULL;
}

static int take_from_inih(void *data, const char *section, const char *key, const char *value)
{
	struct ini_reader *reader = data;

	(void)section;
	reader->failure = add_pair(reader, key, value);

	/* libinih would go on after a failure, so feed_inih() is what ends the parse. */
	return 1;
}

int ini_read(char *text, size_t size, const char *file, struct document *layer, struct error *err)
{
	struct ini_reader reader = { .rest = text, .where.file = file, .layer = layer, .err = err };
	const size_t clean = strlen(text);

	if (clean < size) {
		reader.where.line = 1 + (unsigned int)text_count(text, clean, '\n');
		return error_at(err, reader.where, -EINVAL,
				"a NUL byte: the file is UTF-16 or binary; save it as UTF-8");
	}

	if (ini_parse_stream(feed_inih, &reader, take_from_inih, &reader) != 0)
		return refuse_line(reader.where, err);
	return reader.failure;
}
