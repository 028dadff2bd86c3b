#include "emu/event/catalog_build.h"

#include "emu/event/terms.h"

void catalog_read_files(const struct files *files, struct arena *arena, struct event_catalog *ret)
{
	ret->files = *files;
	ret->events.at = arena_alloc(arena, files->n, sizeof(*ret->events.at));
	ret->events.room = files->n;
	VEC_EACH(file, files) {
		struct field field = { .name = file_name_in(file, "format/") };
		const struct named_event event = {
			.name = file_name_in(file, "events/"),
			.terms = file->data,
			.file = file,
		};
		struct error ignored;

		if (file->kind != FILE_BYTES)
			continue;
		if (field.name) {
			/* A malformed field stays, with no bits, so that using it can say why. */
			field_parse(file->data, &field, &ignored);
			ARENA_PUSH(arena, &ret->fields, field);
		} else if (event.name && !event_file_is_note(event.name)) {
			ARENA_PUSH(arena, &ret->events, event);
		}
	}
	catalog_index_events(ret);
}

void catalog_index_events(struct event_catalog *catalog)
{
	catalog_sort_events(catalog);
	VEC_EACH(event, &catalog->events)
		event->state = terms_encode_event(catalog, event, &event->config);
}
