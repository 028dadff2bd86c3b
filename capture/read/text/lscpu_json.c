#include "capture/read/text/lscpu_json.h"

#include "base/json.h"
#include "capture/read/text/lscpu.h"
#include "capture/read/text/lscpu_table.h"

/*
 * Parses the JSON that starts at @first. @last gets the index of the last line that was looked at.
 */
static struct json_object *parse_lines(const struct paste *paste, size_t first, size_t *last)
{
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *object = NULL;

	for (*last = first; paste_text(paste, *last) || paste_is(paste, *last, LINE_BLANK);
	     ++*last) {
		const char *line = paste->lines.at[*last].text;

		object = json_tokener_parse_ex(tokener, line, (int)strlen(line));
		if (json_tokener_get_error(tokener) != json_tokener_continue)
			break;
	}
	json_tokener_free(tokener);
	return object;
}

static size_t array_length(struct json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static const char *text_of(struct json_object *object, const char *key)
{
	return text_or_empty(json_object_get_string(json_object_object_get(object, key)));
}

static void read_fields(struct dump *dump, struct json_object *fields)
{
	for (size_t i = 0; i < array_length(fields); i++) {
		struct json_object *entry = json_object_array_get_idx(fields, i);
		const char *field = text_of(entry, "field");
		AUTO_FREE char *label = xstrndup(field, strcspn(field, ":"));
		const char *data = text_of(entry, "data");

		if (!strpbrk(data, "\r\n"))
			lscpu_add(dump, label, data);
		read_fields(dump, json_object_object_get(entry, "children"));
	}
}

/* Says whether any row was read. */
static bool read_cpus(struct dump *dump, struct json_object *cpus)
{
	struct cpu_table *table = cpu_table_new();
	size_t rows = 0;

	for (size_t i = 0; i < array_length(cpus); i++) {
		struct json_object *row = json_object_array_get_idx(cpus, i);
		AUTO_VEC struct strings columns = { 0 };
		AUTO_VEC struct strings cells = { 0 };

		if (!json_object_is_type(row, json_type_object))
			continue;
		json_object_object_foreach(row, key, value)
		{
			VEC_PUSH(&columns, key);
			VEC_PUSH(&cells, text_or_empty(json_object_get_string(value)));
		}
		if (cpu_table_add(table, &columns, &cells))
			rows++;
	}
	if (rows < array_length(cpus))
		dump_note(
			dump,
			"skipped %zu of the %zu rows of lscpu's JSON: each needs a whole number for \"cpu\", and another column",
			array_length(cpus) - rows, array_length(cpus));
	cpu_table_finish(table, dump, rows == array_length(cpus));
	return rows > 0;
}

static bool starts_output(const struct paste *paste, size_t index)
{
	const char *line = paste_text(paste, index);

	if (!line || *line != '{')
		return false;
	if (!line[1])
		line = text_or_empty(paste_text(paste, paste_skip_gap(paste, index + 1)));
	return strstr(line, "\"lscpu\"") || strstr(line, "\"cpus\"");
}

void read_lscpu_json(struct paste *paste)
{
	for (size_t i = 0; i < paste->lines.n; i++) {
		if (!starts_output(paste, i))
			continue;

		const size_t first = i;
		AUTO_JSON struct json_object *object = parse_lines(paste, first, &i);
		struct json_object *fields = json_object_object_get(object, "lscpu");
		struct json_object *cpus = json_object_object_get(object, "cpus");

		if (!object)
			dump_note(paste->dump, "skipped lscpu's JSON: it is cut or damaged");
		read_fields(paste->dump, fields);
		if (!read_cpus(paste->dump, cpus) && !array_length(fields))
			continue;
		paste->dump->summary.is_whole |= array_length(fields) > 0;
		paste->facts++;
		for (size_t taken = first; taken <= i; taken++)
			paste_take(paste, taken, "lscpu's JSON");
	}
}
