#include "capture/infer/listed.h"

/* The kernel's names for the generic events that every core PMU counts. */
static const char *const usual_events[] = { "events/cpu-cycles",          "events/instructions",
					    "events/branch-instructions", "events/branch-misses",
					    "events/cache-references",    "events/cache-misses" };

static const struct {
	const char *suffix;
	const char *content;
} event_notes[] = {
	{ .suffix = ".scale", .content = "1" },
	{ .suffix = ".unit", .content = "units" },
	{ .suffix = ".per-pkg", .content = "1" },
	{ .suffix = ".snapshot", .content = "1" },
};

static bool is_unshown(const struct dump_pmu *pmu, const struct tree_node *listed)
{
	return listed->kind == TREE_FILE &&
	       !tree_child(tree_child(pmu->files, listed->parent->name), listed->name);
}

static void put(struct dump *dump, struct dump_pmu *pmu, const struct tree_node *listed,
		const char *content)
{
	AUTO_FREE char *path = xasprintf("%s/%s", listed->parent->name, listed->name);

	dump_put_line(dump, pmu->files, path, content);
}

/* The parameters of listed events, as in ",core=?", are fields too. */
static void list_fields_of_events(struct dump *dump, struct dump_pmu *pmu,
				  const struct tree_node *events)
{
	TREE_EACH(event, events) {
		AUTO_FREE char *copy = xstrdup(event->data);
		char *rest = copy;

		if (!is_unshown(pmu, event))
			continue;
		if (!tree_child(pmu->files, "format") && !dump_pmu_lacks(dump, pmu, "format/event"))
			dump_list_name(dump, pmu, "format/event", TREE_FILE);
		for (const char *term; (term = text_next(&rest, ","));) {
			AUTO_FREE char *path =
				xasprintf("format/%.*s", (int)strcspn(term, "="), term);

			dump_list_name(dump, pmu, path, TREE_FILE);
		}
	}
}

/* Drivers seldom use config2, so fields that are invented there overlap no real one. */
static bool invent_fields(struct dump *dump, struct dump_pmu *pmu, const struct tree_node *format)
{
	const bool config_is_free = !tree_child(pmu->files, "format");
	const unsigned int width = MIN(MAX(64 / MAX(format->child_count, 1U), 1U), 16U);
	unsigned int bit = 0;
	bool invented = false;

	TREE_EACH(field, format) {
		AUTO_FREE char *bits = xasprintf("config2:%u-%u", bit % 64, bit % 64 + width - 1);

		if (!is_unshown(pmu, field))
			continue;
		put(dump, pmu, field,
		    config_is_free && streq(field->name, "event") ? "config:0-15" : bits);
		bit += width;
		invented = true;
	}
	return invented;
}

/* Each code is above those of the events that are known, where the field has room for that. */
static bool invent_events(struct dump *dump, struct dump_pmu *pmu, const struct tree_node *events)
{
	const char *field = text_or_empty(dump_line(dump, pmu->files, "format/event"));
	const char *last_bit = startswith(field, "config:0-");
	const unsigned long width = last_bit ? strtoul(last_bit, NULL, 10) + 1 : 0;
	const struct tree_node *known = tree_child(pmu->files, "events");
	unsigned long code = 0;
	bool invented = false;

	for (uint32_t i = 0; known && i < known->child_count; i++) {
		const char *number = startswith(known->children[i]->data, "event=");

		code = MAX(code, strtoul(text_or_empty(number), NULL, 0) & UINT32_MAX);
	}
	TREE_EACH(event, events) {
		if (!is_unshown(pmu, event))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(event_notes); i++)
			if (endswith(event->name, event_notes[i].suffix))
				put(dump, pmu, event, event_notes[i].content);
		invented = true;
		if (event_file_is_note(event->name))
			continue;
		code++;

		const bool fits_field = width >= 32 || code >> width == 0;
		AUTO_FREE char *terms = xasprintf("%s=0x%02lx%s", fits_field ? "event" : "config",
						  code, event->data);

		put(dump, pmu, event, terms);
	}
	return invented;
}

static bool maps_generic_events(const struct driver *driver)
{
	VEC_EACH(mapping, &driver->generic)
		if (!mapping->error)
			return true;
	return false;
}

/* With no driver to map them, a core PMU counts only the generic events that it has files for. */
static void list_usual_events(struct dump *dump, const struct drivers *drivers,
			      struct dump_pmu *pmu)
{
	if (!is_core_pmu_name(pmu->name) || pmu->base || dump_is_whole(dump, pmu->files))
		return;
	if (pmu->template && tree_child(pmu->template->directory, "events"))
		return;

	const struct driver_match *match = drivers_match(drivers, dump, pmu);
	AUTO_MACHINE struct machine *tried = match ? drivers_try(drivers, match, "", "") : NULL;

	if (tried && maps_generic_events(&drivers_tried_pmu(tried)->driver))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(usual_events); i++)
		if (!dump_pmu_lacks(dump, pmu, usual_events[i]))
			dump_list_name(dump, pmu, usual_events[i], TREE_FILE);
}

/* No content can be made up for these. */
static void find_left_out(const struct drivers *drivers, const struct dump_pmu *pmu,
			  const struct tree_node *directory, struct arena *arena,
			  struct strings *left_out)
{
	TREE_EACH(node, directory) {
		AUTO_BUF struct buf path = { 0 };

		tree_path(node, pmu->listed, &path);
		find_left_out(drivers, pmu, node, arena, left_out);
		if (node->kind == TREE_FILE && !tree_find(pmu->files, path.data) &&
		    !pmu_file_is_derived(path.data) &&
		    !tree_find(drivers_default_files(drivers, pmu->name), path.data))
			ARENA_PUSH(arena, left_out,
				   arena_printf(arena, "%s/%s", pmu->name, path.data));
	}
}

void invent_listed_files(struct dump *dump, const struct drivers *drivers)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings with_fields = { 0 };
	struct strings with_events = { 0 };
	struct strings left_out = { 0 };

	VEC_EACH(each, &dump->pmus) {
		struct dump_pmu *pmu = *each;

		list_usual_events(dump, drivers, pmu);

		const struct tree_node *events = tree_child(pmu->listed, "events");

		if (events)
			list_fields_of_events(dump, pmu, events);

		const struct tree_node *format = tree_child(pmu->listed, "format");

		if (format && invent_fields(dump, pmu, format))
			ARENA_PUSH(&arena, &with_fields, pmu->name);
		if (events && invent_events(dump, pmu, events))
			ARENA_PUSH(&arena, &with_events, pmu->name);
		find_left_out(drivers, pmu, pmu->listed, &arena, &left_out);
	}
	dump_note_names(dump, "invented: the bits of format fields that are not shown, in",
			&with_fields);
	dump_note_names(dump, "invented: the codes of events that are not shown, in", &with_events);
	dump_note_names(dump, "skipped files whose content is not shown", &left_out);
}
