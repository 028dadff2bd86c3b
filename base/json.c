#include "base/json.h"

#include <inttypes.h>

#include "base/text.h"

void json_release(struct json_object **object)
{
	json_object_put(*object);
}

struct json_object *json_text(const char *text)
{
	AUTO_BUF struct buf safe = { 0 };

	if (!text)
		return NULL;
	text_make_safe(&safe, text);
	return must_have(json_object_new_string(buf_text(&safe)));
}

struct json_object *json_hex(uint64_t value)
{
	AUTO_FREE char *text = xasprintf("0x%" PRIx64, value);

	return must_have(json_object_new_string(text));
}

/* json-c would otherwise leave the member out in silence. A NULL @value is JSON's null. */
static void set_member(struct json_object *object, const char *key, struct json_object *value)
{
	if (!object || json_object_object_add(object, key, value) < 0)
		out_of_memory();
}

void json_set_text(struct json_object *object, const char *key, const char *text)
{
	set_member(object, key, json_text(text));
}

void json_set_hex(struct json_object *object, const char *key, uint64_t value)
{
	set_member(object, key, json_hex(value));
}

void json_set_int(struct json_object *object, const char *key, int64_t value)
{
	set_member(object, key, must_have(json_object_new_int64(value)));
}

void json_set_bool(struct json_object *object, const char *key, bool value)
{
	set_member(object, key, must_have(json_object_new_boolean(value)));
}

const char *json_line(struct json_object *object)
{
	const char *text = json_object_to_json_string_ext(
		object, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!text)
		out_of_memory();
	return text;
}
