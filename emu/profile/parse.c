/*
 * inih cuts long lines and section names without a word, ends a key at ':', and reads an indented
 * line as a continuation. So the reader here takes comments and headers itself, and gives inih
 * each "key = value" in pieces short enough for any build: a stand-in for the key, the separator,
 * and nothing of the value. The handler then takes both from the whole line.
 */
#include "emu/profile/parse.h"

#include <ini.h>
#include <stdio.h>

#include "base/lines.h"
#include "base/text.h"
#include "emu/profile/value.h"

struct reader {
	char *rest;
	struct where where;
	struct document *layer;
	struct section *section;
	char *line;
	size_t key_length;
	size_t keys;
	struct error *err;
	int failure;
};

/* Indentation that was copied from a web page holds no-break spaces. */
static char *skip_indentation(char *line)
{
	for (;;) {
		line += strspn(line, SPACES);
		if (startswith(line, NO_BREAK_SPACE))
			line += strlen(NO_BREAK_SPACE);
		else if (startswith(line, BYTE_ORDER_MARK))
			line += strlen(BYTE_ORDER_MARK);
		else
			return line;
	}
}

static char *next_line(struct reader *reader)
{
	char *line = line_next(&reader->rest);

	if (!line)
		return NULL;
	reader->where.line++;
	return text_trim(skip_indentation(line));
}

static void cut_comment(char *text)
{
	bool quotes_close = true;

	for (char *at = text; *at; at++) {
		if (*at == '"' && quotes_close) {
			const char *end = text_closing_quote(at);

			quotes_close = end;
			at += end ? end - at : 0;
		} else if ((*at == ';' || *at == '#') && at > text && strchr(SPACES, at[-1])) {
			*at = '\0';
			return;
		}
	}
}

static int read_header(struct reader *reader, char *line)
{
	struct error *err = reader->err;
	enum section_kind kind;
	const char *name;

	cut_comment(line);
	line = text_trim(line);
	if (!endswith(line, "]"))
		return error_at(err, reader->where, -EINVAL,
				"a section's header must end in ']', with only a comment after it");
	line[strlen(line) - 1] = '\0';
	if (header_parse(line + 1, reader->layer->arena, &kind, &name, err) < 0)
		return error_at(err, reader->where, -EINVAL, "%s", err->text);
	reader->section = document_open(reader->layer, kind, name, reader->where);
	if (reader->layer->sections.n > MAX_SECTIONS)
		return error_at(err, reader->where, -E2BIG, "more sections than the limit of %d",
				MAX_SECTIONS);

	const unsigned int first = reader->section->where.line;

	if (kind == SECTION_PMU && first != reader->where.line)
		return error_at(
			err, reader->where, -EEXIST,
			"two PMUs have the name '%.80s': the other is on line %u; rename one, or join the sections",
			name, first);
	return 0;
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
	return line[equals] ? equals : start + strcspn(line + start, ":");
}

static char *feed_inih(char *buffer, int size, void *data)
{
	struct reader *reader = data;
	char *line = reader->failure ? NULL : next_line(reader);

	if (!line)
		return NULL;
	if (*line == '[')
		reader->failure = read_header(reader, line);
	if (!*line || strchr("[;#", *line)) {
		snprintf(buffer, (size_t)size, "\n");
		return buffer;
	}
	reader->line = line;
	reader->key_length = key_length(line);
	snprintf(buffer, (size_t)size, "key%.1s\n", line + reader->key_length);
	return buffer;
}

static int read_pair(struct reader *reader)
{
	struct error *err = reader->err;
	char *value = reader->line + reader->key_length + 1;

	reader->line[reader->key_length] = '\0';

	const char *key = text_trim(reader->line);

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
	if (!strcaseeq(key, "description") && !strcaseeq(key, "source"))
		cut_comment(value);
	return section_add(reader->section, reader->layer->arena, key,
			   text_trim(skip_indentation(value)), reader->where, err);
}

static int take_pair(void *data, const char *section, const char *key, const char *value)
{
	struct reader *reader = data;

	(void)section;
	(void)key;
	(void)value;
	reader->failure = read_pair(reader);
	return 1;
}

int ini_read(char *text, size_t size, const char *file, struct document *layer, struct error *err)
{
	struct reader reader = { .rest = text, .where = { file, 0 }, .layer = layer, .err = err };
	const size_t clean = strlen(text);

	if (clean < size) {
		reader.where.line = 1 + (unsigned int)text_count(text, clean, '\n');
		return error_at(err, reader.where, -EINVAL,
				"a NUL byte: the file is UTF-16 or binary; save it as UTF-8");
	}

	const int bad_line = ini_parse_stream(feed_inih, &reader, take_pair, &reader);

	if (bad_line > 0)
		return error_at(
			err, ((struct where){ file, (unsigned int)bad_line }), -EINVAL,
			"expected 'key = value' or '[section]'; a comment starts with '#', and a value is one line");
	return reader.failure;
}
