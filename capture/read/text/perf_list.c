#include "capture/read/text/perf_list.h"

#define PMU_EVENT "[Kernel PMU event]"

/* One run of "perf list". */
struct event_listing {
	struct paste *paste;
	VEC(struct dump_pmu *) pmus; /* Of each event. */
	bool is_whole;               /* Nothing was left out of the kinds of event that it lists. */
	bool has_all_kinds;
	bool has_hardware;
	bool has_software;
	bool is_uncut; /* No pipe and no elision has dropped a line. */
	/* The dump's flag for the kind of generic event that is being listed, or NULL. */
	bool *open_kind;
};

static void list_event(struct event_listing *listing, struct dump_pmu *pmu, const char *path,
		       const char *parameters)
{
	struct dump *dump = listing->paste->dump;
	struct tree_node *file = pmu ? dump_list_name(dump, pmu, path, TREE_FILE) : NULL;

	if (!file)
		return;
	tree_set_data(dump->tree, file, parameters, strlen(parameters));
	ARENA_PUSH(&listing->paste->arena, &listing->pmus, pmu);
	listing->paste->facts++;
}

/* Says whether the dump has PMUs that are called "@stem_N". */
static bool list_on_instances(struct event_listing *listing, const char *stem, const char *path,
			      const char *parameters)
{
	AUTO_FREE char *prefix = xasprintf("%s_", stem);
	bool found = false;

	VEC_EACH(pmu, &listing->paste->dump->pmus)
		if (name_number((*pmu)->name, prefix, MAX_PMUS) >= 0) {
			list_event(listing, *pmu, path, parameters);
			found = true;
		}
	return found;
}

/* "cpu-cycles OR cpu/cpu-cycles/", "msr/tsc/" or "hv_24x7/NAME,core=?/" */
static void add_event(struct event_listing *listing, const char *names, size_t length)
{
	struct dump *dump = listing->paste->dump;
	AUTO_FREE char *copy = xstrndup(names, length);
	char *space = strrchr(text_trim(copy), ' ');
	char *rest = space ? space + 1 : copy;
	const char *pmu_name = strsep(&rest, "/");

	if (!rest || !endswith(rest, "/") || !*pmu_name || strchr(",/", *rest))
		return;
	rest[strlen(rest) - 1] = '\0';

	const char *parameters = strchrnul(rest, ',');
	AUTO_FREE char *path = xasprintf("events/%.*s", (int)(parameters - rest), rest);

	/* perf makes these PMUs up. The kernel has none of them. */
	if (strchr(rest, '/') || fits_any("tool hwmon_* drm_*", pmu_name))
		return;
	/* Newer versions of perf list "uncore_imc_0" to "uncore_imc_5" once, as "uncore_imc". */
	if (dump_find_pmu(dump, pmu_name) ||
	    !list_on_instances(listing, pmu_name, path, parameters))
		list_event(listing, dump_add_pmu(dump, pmu_name), path, parameters);
}

/* "LLC-loads OR cpu_atom/LLC-loads/", which names a core PMU but none of its files. */
static bool read_cache_event(struct event_listing *listing, const char *line)
{
	const char *other = strstr(line, " OR ");

	if (!other || !endswith(other, "/"))
		return false;
	other += strlen(" OR ");

	AUTO_FREE char *name = xstrndup(other, strcspn(other, "/"));

	if (!is_core_pmu_name(name) || !dump_add_pmu(listing->paste->dump, name))
		return false;
	listing->has_hardware = true;
	return true;
}

/* A reporter may stop pasting anywhere, so a kind of event is whole only once another follows. */
static void start_kind(struct event_listing *listing, bool *is_whole)
{
	if (listing->is_uncut && listing->open_kind && listing->open_kind != is_whole)
		*listing->open_kind = true;
	listing->open_kind = is_whole;
}

/* "cpu-cycles OR cycles" or "LLC-loads" */
static void add_generic_event(struct event_listing *listing, const char *line)
{
	struct dump *dump = listing->paste->dump;
	AUTO_FREE char *name = xstrndup(line, strcspn(line, " \t["));
	struct mapping listed = { 0 };

	listing->has_hardware = true;
	if (!generic_by_name(name, &listed.id))
		return;
	start_kind(listing, listed.id.type == PERF_TYPE_HARDWARE ? &dump->lists_all_hardware_events
								 : &dump->lists_all_cache_events);
	if (!mappings_find(&dump->listed_generics, listed.id))
		ARENA_PUSH(&dump->tree->arena, &dump->listed_generics, listed);
}

/* Says whether the line is one of "perf list". */
static bool read_line(struct event_listing *listing, size_t index, const char *line)
{
	struct paste *paste = listing->paste;
	const char *kind = strrchr(line, '[');

	if (startswith(line, "List of pre-defined events")) {
		listing->has_all_kinds |= !paste_command(paste, index, "perf");
		return true;
	}
	/* A long name, or a narrow mail, puts the kind on the next line. */
	if (!kind && startswith(text_or_empty(paste_text(paste, index + 1)), PMU_EVENT)) {
		add_event(listing, line, strlen(line));
		return true;
	}
	if (!kind)
		return read_cache_event(listing, line);
	if (startswith(kind, "[Hardware event]") || startswith(kind, "[Hardware cache event]")) {
		add_generic_event(listing, line);
		return true;
	}
	if (endswith(kind, " event]"))
		start_kind(listing, NULL);
	if (startswith(kind, PMU_EVENT))
		add_event(listing, line, (size_t)(kind - line));
	else if (startswith(kind, "[Software event]"))
		listing->has_software = true;
	else
		return fits_any("*?event] [[]Raw?hardware?* [[]Hardware?breakpoint]", kind);
	return true;
}

/* perf hides an event of sysfs that its own tables have too, which is often so on a core PMU. */
static bool may_hide_events(const struct dump_pmu *pmu)
{
	return is_core_pmu_name(pmu->name) && !tree_find(pmu->listed, "events/cpu-cycles") &&
	       !tree_find(pmu->listed, "events/cpu_cycles");
}

/* A perf that has "[Hardware event]" lines hides none of the generic events of "cpu". */
static void mark_pmus_without_events(const struct event_listing *listing)
{
	struct dump *dump = listing->paste->dump;

	dump->lists_all_events = true;
	VEC_EACH(each, &dump->pmus) {
		struct dump_pmu *pmu = *each;

		if (dump_pmu_has(pmu, "events") ||
		    (is_core_pmu_name(pmu->name) &&
		     !(streq(pmu->name, "cpu") && listing->has_hardware)))
			continue;

		const struct tree_node *events =
			dump_list_name(dump, pmu, "events", TREE_DIRECTORY);

		if (events)
			dump_mark_whole(dump, events);
	}
}

static void finish(const struct event_listing *listing)
{
	struct dump *dump = listing->paste->dump;
	bool has_core_events = false;

	VEC_EACH(pmu, &listing->pmus) {
		has_core_events |= is_core_pmu_name((*pmu)->name);
		if (listing->is_whole && !may_hide_events(*pmu))
			dump_mark_whole(dump, tree_child((*pmu)->listed, "events"));
	}
	if (listing->is_whole && (listing->pmus.n || listing->has_hardware))
		mark_pmus_without_events(listing);
	if (listing->has_hardware) {
		dump->has_core_pmu = true;
		listing->paste->facts++;
	} else if (listing->has_all_kinds && listing->has_software && !has_core_events) {
		/* perf lists the hardware events first, and only those that open. */
		dump->lacks_core_pmu = true;
		listing->paste->facts++;
	}
}

static const struct typed_command *find_perf_list(const struct paste *paste, size_t index)
{
	const struct typed_command *perf = paste_command(paste, index, "perf");

	if (perf && perf->operands.n && streq(perf->operands.at[0], "list"))
		return perf;
	return NULL;
}

static struct event_listing start_listing(struct paste *paste, const struct typed_command *perf)
{
	struct event_listing listing = { .paste = paste };

	if (perf && !perf->is_filtered) {
		listing.has_all_kinds = perf->operands.n == 1;
		listing.is_whole = listing.has_all_kinds;
		VEC_EACH(kind, &perf->operands)
			listing.is_whole |= streq(*kind, "pmu");
		/* Any word but a kind is a pattern, which picks some of the events. */
		listing.is_uncut = listing.is_whole;
	}
	return listing;
}

void read_perf_list(struct paste *paste)
{
	struct event_listing listing = { .paste = paste };
	bool is_listing = false;

	for (size_t i = 0; i < paste->lines.n; i++) {
		const char *line = paste_text(paste, i);

		if (paste_is(paste, i, LINE_COMMAND)) {
			finish(&listing);
			listing = start_listing(paste, find_perf_list(paste, i));
			is_listing = false;
		} else if (paste_is(paste, i, LINE_ELISION)) {
			listing.has_all_kinds = false;
			listing.is_uncut = false;
		} else if (line && read_line(&listing, i, line)) {
			paste_take(paste, i, "perf list");
			is_listing = true;
		} else if (line && is_listing &&
			   (paste->lines.at[i].indent || endswith(line, ":"))) {
			/* The events of perf's own tables follow from the CPU's model. */
			paste_take(paste, i, "perf list");
		} else if (line || paste_is(paste, i, LINE_FENCE)) {
			is_listing = false;
		}
	}
	finish(&listing);
}
