#include "capture/emit/base_rules.h"

#include <inttypes.h>

#include "base/text.h"
#include "capture/emit/ini.h"
#include "inspect/property.h"

static bool has_property(const struct properties *properties, const struct property *wanted)
{
	VEC_EACH(property, properties)
		if (streq(property->name, wanted->name))
			return streq(property->value, wanted->value);
	return false;
}

static void put_single_keys(const struct driver *base, const struct driver *own, struct buf *out)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct properties wanted = { .arena = &arena };
	struct properties given = { .arena = &arena };

	properties_of_driver_keys(base, &wanted);
	/* Another context has other defaults, so then nothing can go unsaid. */
	if (base->context == own->context)
		properties_of_driver_keys(own, &given);
	VEC_EACH(property, &wanted)
		if (!has_property(&given, property))
			buf_printf(out, "%s = %s\n", property->name, property->value);
}

static void put_mapping(const struct mapping *mapping, struct buf *out)
{
	buf_puts(out, "generic = ");
	generic_print(mapping->id, out);
	if (mapping->error)
		buf_printf(out, "=%s\n", errno_name(mapping->error));
	else
		buf_printf(out, "=0x%" PRIx64 "/0x%" PRIx64 "\n", mapping->config.words[0],
			   mapping->config.words[1]);
}

static void put_generic_events(const struct driver *base, const struct driver *own, struct buf *out)
{
	VEC_EACH(mapping, &base->generic) {
		const struct mapping *given = driver_find_mapping(own, mapping->id);

		if (!given || given->error != mapping->error ||
		    !config_equal(&given->config, &mapping->config))
			put_mapping(mapping, out);
	}
	VEC_EACH(given, &own->generic)
		if (base->takes_generic && !driver_find_mapping(base, given->id))
			put_mapping(
				&(struct mapping){ .id = given->id, .error = base->generic_error },
				out);
	if (base->generic_error != own->generic_error)
		buf_printf(out, "generic = *=%s\n", errno_name(base->generic_error));
	if (base->extended_type != own->extended_type)
		buf_printf(out, "extended_type = %s\n", base->extended_type ? "yes" : "no");
}

static bool are_same(const struct rules *a, const struct rules *b)
{
	for (size_t i = 0; a->n == b->n && i < a->n; i++)
		if (!streq(a->at[i].text, b->at[i].text))
			return false;
	return a->n == b->n;
}

/* The first match wins, so a list that differs is cleared and given whole. */
void borrow_rules(const struct driver *base, const struct driver *own, struct buf *out)
{
	put_single_keys(base, own, out);
	put_generic_events(base, own, out);
	for (enum rule_kind kind = 0; kind < RULE_KINDS; kind++) {
		if (are_same(&base->rules[kind], &own->rules[kind]))
			continue;
		if (own->rules[kind].n)
			buf_printf(out, "%s =\n", rule_keys[kind]);
		VEC_EACH(rule, &base->rules[kind])
			buf_printf(out, "%s = %s\n", rule_keys[kind], rule->text);
	}
}

void borrow_counts(const struct driver *base, struct buf *out)
{
	for (size_t i = base->rates.n; i--;) {
		const struct rate *count = &base->rates.at[i];

		ini_put_key(out, "count.", count->event);
		if (count->host_event)
			buf_printf(out, " %.12g * %s\n", count->factor, count->host_event);
		else
			buf_printf(out, " %" PRIu64 "\n", count->fixed);
	}
}
