#include "emu/event/attr_json.h"

void attr_words_to_json(uint32_t type, const struct config *config, struct json_object *object)
{
	json_set_int(object, "type", type);
	for (int word = 0; word < CONFIG_WORDS; word++)
		json_set_hex(object, config_names[word], config->words[word]);
}

void attr_to_json(const union attr *attr, struct json_object *object)
{
	const struct config config = attr_config(attr);

	attr_words_to_json(attr->perf.type, &config, object);
	for (const struct attr_member *member = attr_members; member->name; member++) {
		const uint64_t value = member->get(attr);

		if (!value)
			continue;
		if (member->is_wide)
			json_set_hex(object, member->name, value);
		else
			json_set_int(object, member->name, (int64_t)value);
	}
}
