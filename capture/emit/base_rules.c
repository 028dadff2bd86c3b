#include "capture/emit/base_rules.h"

#include "capture/emit/ini.h"

void put_base_keys(const struct key *keys, const void *base, const void *own, struct buf *out)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct key_values values = { .arena = &arena };

	keys_override(keys, base, own, &values);
	VEC_EACH(value, &values) {
		ini_put_key(out, "", value->key);
		if (*value->text)
			buf_printf(out, " %s", value->text);
		buf_putc(out, '\n');
	}
}
