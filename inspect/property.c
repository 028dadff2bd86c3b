#include "inspect/property.h"

#include <inttypes.h>

#include "base/text.h"

const char *const property_kind_names[PROPERTY_KINDS] = { "setting", "topology", "pmu", "field",
							  "event",   "file",     "rule" };

struct property *property_add(struct properties *properties, enum property_kind kind,
			      const char *name, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);

	const char *value = arena_strdup(properties->arena, text);

	return ARENA_PUSH(
		properties->arena, properties,
		(struct property){
			.kind = kind, .name = name, .value = value, .meaning = value, .id = "" });
}

static void add_value(const struct key_value *value, enum property_kind kind, const char *id,
		      struct properties *out)
{
	ARENA_PUSH(out->arena, out,
		   (struct property){ .kind = kind,
				      .name = value->label,
				      .value = value->shown,
				      .meaning = value->meaning,
				      .id = id });
}

/* The first match wins, so the same values in another order are a change too. */
static void add_ordered_values(const struct key_values *values, enum property_kind kind,
			       struct properties *out)
{
	AUTO_BUF struct buf texts = { 0 };
	AUTO_BUF struct buf meanings = { 0 };
	AUTO_MAP struct map seen = { 0 };
	uint64_t hash_in_any_order = 0;

	VEC_EACH(value, values) {
		if (!map_add(&seen, value->meaning))
			continue;
		add_value(value, kind, value->meaning, out);
		buf_printf(&texts, "%s%s", texts.size ? " | " : "", value->shown);
		buf_puts(&meanings, value->meaning);
		hash_in_any_order += text_hash(value->meaning, strlen(value->meaning));
	}

	const char *name = arena_printf(out->arena, "%s order", values->at[0].label);
	struct property *order = property_add(out, kind, name, "%s", buf_text(&texts));

	order->meaning = arena_strdup(out->arena, buf_text(&meanings));
	order->id = arena_printf(out->arena, "%" PRIx64, hash_in_any_order);
	order->is_derived = true;
}

void properties_of_keys(const struct key *keys, const void *object, enum property_kind kind,
			struct properties *out)
{
	for (const struct key *key = keys; key->name; key++) {
		struct key_values values = { .arena = out->arena };

		key_write(key, object, &values);
		if (values.n && values.at[0].is_ordered) {
			add_ordered_values(&values, kind, out);
			continue;
		}
		VEC_EACH(value, &values)
			add_value(value, kind, "", out);
	}
}

const char *property_file_text(const struct file *file, const struct placeholders *placeholders,
			       struct arena *arena)
{
	AUTO_BUF struct buf content = { 0 };
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;

	if (file->mode >= 0)
		buf_printf(&text, "!mode %04o ", (unsigned int)file->mode);
	if (file->kind == FILE_LINK) {
		buf_printf(&text, "!link %s", file->data);
	} else if (file->kind == FILE_ERROR) {
		buf_printf(&text, "!error %s", errno_name(file->error));
	} else if (file->kind == FILE_DIRECTORY) {
		buf_puts(&text, "!folder");
	} else if (file->kind == FILE_REMOVED) {
		buf_puts(&text, "!remove");
	} else if (file_content(file, placeholders, &content, &ignored) == 0 && content.size) {
		while (content.size && strchr(SPACES, content.data[content.size - 1]))
			buf_cut(&content, content.size - 1);
		if (strlen(content.data) < content.size)
			text_quote(&text, content.data, content.size);
		else
			buf_puts(&text, text_trim(content.data));
	}
	return arena_strdup(arena, buf_text(&text));
}
