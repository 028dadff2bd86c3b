/* An attr as members of a JSON object, in the one form that all of pmufs's output uses. */
#pragma once

#include "base/json.h"
#include "emu/event/attr.h"

/* Adds "type" and each config word. */
void attr_words_to_json(uint32_t type, const struct config *config, struct json_object *object);
/* Adds those, and every other member that is not zero. */
void attr_to_json(const union attr *attr, struct json_object *object);
