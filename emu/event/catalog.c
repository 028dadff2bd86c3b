#include "emu/event/catalog.h"

#include "base/text.h"

bool event_file_is_note(const char *name)
{
	const char *suffix = text_or_empty(strrchr(name, '.'));

	return streq(suffix, ".scale") || streq(suffix, ".unit") || streq(suffix, ".per-pkg") ||
	       streq(suffix, ".snapshot");
}

static int compare_events_ignoring_case(const void *a, const void *b)
{
	const struct named_event *left = a;
	const struct named_event *right = b;

	return strcasecmp(left->name, right->name);
}

static int compare_events(const void *a, const void *b)
{
	const struct named_event *left = a;
	const struct named_event *right = b;
	const int order = strcasecmp(left->name, right->name);

	if (order != 0)
		return order;
	return strcmp(left->name, right->name);
}

void catalog_sort_events(struct event_catalog *catalog)
{
	VEC_SORT(&catalog->events, compare_events);
}

static int compare_fields(const void *a, const void *b)
{
	const struct field *left = a;
	const struct field *right = b;

	return strcmp(left->name, right->name);
}

const struct field *catalog_find_field(const struct event_catalog *catalog, const char *name)
{
	const struct field key = { .name = name };

	return VEC_SEARCH(&catalog->fields, &key, compare_fields);
}

struct field catalog_term_field(const struct event_catalog *catalog, const char *name)
{
	const struct field *field = catalog_find_field(catalog, name);
	const int word = config_word(name);

	if (word >= 0)
		return (struct field){ .name = config_names[word],
				       .bits = UINT64_MAX,
				       .word = word };
	if (field)
		return *field;
	return (struct field){ 0 };
}

const struct named_event *catalog_find_event(const struct event_catalog *catalog, const char *name)
{
	const struct named_event key = { .name = name };
	const struct named_event *exact = VEC_SEARCH(&catalog->events, &key, compare_events);

	if (exact)
		return exact;
	return VEC_SEARCH(&catalog->events, &key, compare_events_ignoring_case);
}

const struct named_event *catalog_find_config(const struct event_catalog *catalog,
					      const struct config *config)
{
	const struct named_event *first_of_vendor = NULL;

	VEC_EACH(event, &catalog->events) {
		if (event->state != EVENT_COMPLETE || !config_equal(&event->config, config))
			continue;
		if (event->file)
			return event;
		if (!first_of_vendor)
			first_of_vendor = event;
	}
	return first_of_vendor;
}
