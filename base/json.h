/* The project's conventions for JSON output, over json-c. */
#pragma once

#include <json-c/json.h>

#include "base/mem.h"

#define AUTO_JSON AUTO(json_release)

void json_release(struct json_object **object);

/* A string that is valid whatever bytes @text holds; null for NULL. */
struct json_object *json_text(const char *text);
/* 64-bit values are hex strings, since many readers round a number to 53 bits. */
struct json_object *json_hex(uint64_t value);

void json_set_text(struct json_object *object, const char *key, const char *text);
void json_set_hex(struct json_object *object, const char *key, uint64_t value);
void json_set_int(struct json_object *object, const char *key, int64_t value);
void json_set_bool(struct json_object *object, const char *key, bool value);

/* One line, with no newline. It lives as long as @object. */
const char *json_line(struct json_object *object);
