#include "emu/profile/profile.h"

#include <libgen.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/text.h"
#include "emu/profile/parse.h"
#include "emu/profile/value.h"

/* Linux registers these on every machine, with fixed type numbers. */
static const char kernel_pmus[] = "[machine]\n"
				  "[pmu software]\n"
				  "type = 1\nhost = software\ncontext = software\n"
				  "./perf_event_mux_interval_ms = 0\n"
				  "[pmu tracepoint]\n"
				  "type = 2\nhost = tracepoint\ncontext = software\n"
				  "./perf_event_mux_interval_ms = 0\n"
				  "[pmu breakpoint]\n"
				  "type = 5\nhost = breakpoint\ncontext = software\n"
				  "./perf_event_mux_interval_ms = 0\n";

struct seen_file {
	dev_t device;
	ino_t inode;
	bool in_progress;
};

struct loader {
	struct document *document;
	const char *bundled;
	VEC(struct seen_file) seen;
	int depth;
	int includes;
	struct error *err;
};

static struct strings search_path(const char *bundled, struct arena *arena)
{
	struct strings directories = { 0 };
	char *rest = arena_strdup(arena, getenv("PMUFS_PATH") ?: "");

	for (const char *directory; (directory = strsep(&rest, ":"));)
		if (*directory)
			ARENA_PUSH(arena, &directories, directory);
	ARENA_PUSH(arena, &directories, bundled ?: PROFILE_DIR);
	return directories;
}

static const char *regular_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? path : NULL;
}

static const char *find_in(const char *directory, const char *name, struct arena *arena)
{
	return regular_file(arena_printf(arena, "%s/%s", directory, name))
		       ?: regular_file(arena_printf(arena, "%s/%s.ini", directory, name));
}

void profile_list(const char *bundled, const char *subdirectory, struct arena *arena,
		  struct strings *names)
{
	const struct strings directories = search_path(bundled, arena);
	AUTO_MAP struct map seen = { 0 };

	VEC_EACH(directory, &directories) {
		struct strings files = { 0 };

		io_list_directory(arena_printf(arena, "%s/%s", *directory, subdirectory), arena,
				  &files);
		VEC_EACH(file, &files) {
			if (!endswith(*file, ".ini") || **file == '.')
				continue;

			char *name = arena_printf(arena, "%s%s%.*s", subdirectory,
						  *subdirectory ? "/" : "",
						  (int)(strlen(*file) - strlen(".ini")), *file);

			if (!map_get(&seen, name))
				ARENA_PUSH(arena, names, name);
			map_put(&seen, name, name);
		}
	}
	VEC_SORT(names, text_compare_naturally);
}

static int refuse_name(const struct loader *loader, const char *name, struct where where)
{
	static const char *const subdirectories[] = { "", "quirks", "drivers", "parts" };
	AUTO_ARENA struct arena arena = { 0 };
	struct suggestion suggestion = { .word = name };
	struct strings names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(subdirectories); i++)
		profile_list(loader->bundled, subdirectories[i], &arena, &names);
	VEC_EACH(known, &names)
		suggestion_offer(&suggestion, *known);
	VEC_EACH(known, &names)
		if (endswith(*known, arena_printf(&arena, "/%s", name)))
			suggestion.best = *known;
	error_write(loader->err, where,
		    "no profile '%.200s': it is neither a file nor a known name", name);
	if (!error_suggest(loader->err, &suggestion))
		error_append(loader->err, "; 'pmufs list' shows the names");
	return -ENOENT;
}

static struct seen_file *find_seen(const struct loader *loader, const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return NULL;
	VEC_EACH(seen, &loader->seen)
		if (seen->device == status.st_dev && seen->inode == status.st_ino)
			return seen;
	return NULL;
}

/* Passes over @except, which may be NULL. */
static const char *find_by_name(const struct loader *loader, const char *name,
				const struct seen_file *except)
{
	struct arena *arena = loader->document->arena;
	const struct strings directories = search_path(loader->bundled, arena);

	VEC_EACH(directory, &directories) {
		const char *path = find_in(*directory, name, arena);

		if (path && (!except || find_seen(loader, path) != except))
			return path;
	}
	return NULL;
}

static int load_file(struct loader *loader, const char *path, bool is_overlay);

static int load_include(struct loader *loader, const struct entry *entry, bool is_overlay)
{
	struct arena *arena = loader->document->arena;
	const char *name = entry->value;
	const char *directory = dirname(arena_strdup(arena, entry->where.file));
	const char *path = *name == '/' ? regular_file(name) : find_in(directory, name, arena);
	const struct seen_file *own = find_seen(loader, entry->where.file);

	/* A local "zen4.ini" may well build on the bundled "zen4". */
	if (!path || (own && find_seen(loader, path) == own))
		path = find_by_name(loader, name, own) ?: path;
	if (!path)
		return refuse_name(loader, name, entry->where);

	const struct seen_file *seen = find_seen(loader, path);

	if (seen && seen->in_progress)
		return entry_error(loader->err, entry,
				   "a cycle: '%.200s' leads back to this file; drop one include",
				   name);
	if (++loader->includes > MAX_INCLUDES)
		return entry_error(loader->err, entry, "more includes than the limit of %d",
				   MAX_INCLUDES);
	if (loader->depth > MAX_DEPTH)
		return entry_error(loader->err, entry, "nested deeper than the limit of %d",
				   MAX_DEPTH);
	return seen ? 0 : load_file(loader, path, is_overlay);
}

/* A later format may have keys that this one lacks, so its version is looked at first. */
static int check_version(const struct section *machine, struct error *err)
{
	const struct entry *entry = section_get(machine, "version");
	int version = PROFILE_VERSION;
	const int r = value_int(entry, 1, INT32_MAX, &version, err);

	if (r < 0 || version <= PROFILE_VERSION)
		return r;
	return entry_error(
		err, entry,
		"this profile has format version %d, and this pmufs reads up to %d; upgrade pmufs",
		version, PROFILE_VERSION);
}

/* An overlay's description is of the overlay, not of the machine. */
static void drop_labels(struct section *machine)
{
	size_t kept = 0;

	VEC_EACH(entry, &machine->keys)
		if (!streq(entry->key, "description") && !streq(entry->key, "source"))
			machine->keys.at[kept++] = *entry;
	machine->keys.n = kept;
}

static int load_text(struct loader *loader, struct buf *text, const char *file, bool is_overlay)
{
	AUTO(document_free) struct document layer = { .arena = loader->document->arena };
	int r = ini_read(text->data, text->size, file, &layer, loader->err);
	struct section *machine = document_find(&layer, SECTION_MACHINE, "");

	buf_free(text);
	r = check_version(machine, loader->err) ?: r;
	if (r < 0)
		return r;
	if (!layer.sections.n)
		return error_at(loader->err, ((struct where){ file, 1 }), -EINVAL,
				"the profile is empty; start it with [machine] or [pmu NAME]");

	AUTO_VEC struct entries includes = section_get_all(machine, "include");

	loader->depth++;
	for (size_t i = 0; r == 0 && i < includes.n; i++)
		r = load_include(loader, &includes.at[i], is_overlay);
	loader->depth--;
	if (machine && is_overlay)
		drop_labels(machine);
	document_merge(loader->document, &layer);
	return r;
}

static int load_string(struct loader *loader, const char *string, const char *label)
{
	AUTO_BUF struct buf text = { 0 };

	buf_puts(&text, string);
	return load_text(loader, &text, arena_strdup(loader->document->arena, label), false);
}

static int load_file(struct loader *loader, const char *path, bool is_overlay)
{
	AUTO_BUF struct buf text = { 0 };
	const size_t index = loader->seen.n;
	struct stat status = { 0 };
	/* Only the user's own command line can name a pipe. */
	int r = (regular_file(path) ? io_read_plain_file : io_read_file)(path, MAX_PROFILE_SIZE,
									 &text, loader->err);

	if (r < 0)
		return r;
	stat(path, &status);
	VEC_PUSH(&loader->seen, (struct seen_file){ status.st_dev, status.st_ino, true });
	r = load_text(loader, &text, arena_strdup(loader->document->arena, path), is_overlay);
	loader->seen.at[index].in_progress = false;
	return r;
}

static int load_named(struct loader *loader, const char *name, bool is_overlay)
{
	struct stat status;
	const bool exists = stat(name, &status) == 0;
	const char *path = regular_file(name) ?: find_by_name(loader, name, NULL);

	/* What the shell's <(...) gives. */
	if (!path && exists && S_ISFIFO(status.st_mode))
		path = name;
	if (!path && exists)
		return error_at(loader->err, ((struct where){ name, 0 }), -EINVAL,
				"not a profile but a %s; 'pmufs capture' makes a profile of a dump",
				S_ISDIR(status.st_mode) ? "folder" : "device");
	return path ? load_file(loader, path, is_overlay)
		    : refuse_name(loader, name, (struct where){ 0 });
}

/* The section that --set means by @name: a PMU's, or any by its whole header. */
static struct section *section_to_set(const struct document *document, const char *name,
				      struct document *layer, struct where where)
{
	enum section_kind kind = SECTION_PMU;
	struct error ignored;

	name = strcaseeq(name, EVERY_CORE_PMU) ? EVERY_CORE_PMU : arena_strdup(layer->arena, name);
	if (strcaseeq(name, "machine") ||
	    (!document_find(document, kind, name) && !streq(name, EVERY_CORE_PMU))) {
		if (header_parse(name, layer->arena, &kind, &name, &ignored) < 0 ||
		    kind == SECTION_CPUINFO)
			return NULL;
		if ((kind == SECTION_PMU || kind == SECTION_TEMPLATE || kind == SECTION_CACHE) &&
		    !document_find(document, kind, name))
			return NULL;
	}
	return document_open(layer, kind, name, where);
}

static int refuse_section(const struct document *document, const char *name, struct where where,
			  struct error *err)
{
	struct suggestion suggestion = { .word = name };

	suggestion_offer(&suggestion, "machine");
	VEC_EACH(section, &document->sections)
		if ((*section)->kind == SECTION_PMU && !(*section)->removed) {
			const char *rest = startswith(name, (*section)->name);

			suggestion_offer(&suggestion, (*section)->name);
			if (rest && *rest == '_' && !suggestion.best)
				suggestion.best = (*section)->name;
		}
	error_write(err, where, "the profile has no section '%.80s'", name);
	if (!error_suggest(err, &suggestion))
		error_append(err, "; name 'machine', a PMU's section or '@core'");
	return -ENOENT;
}

static int load_setting(struct loader *loader, const char *setting)
{
	struct document *document = loader->document;
	AUTO(document_free) struct document layer = { .arena = document->arena };
	const struct where where = { arena_printf(layer.arena, "--set %.200s", setting), 0 };
	AUTO_FREE char *name = xstrdup(setting);
	char *value = strchr(name, '=');
	struct section *section = NULL;

	if (value)
		*value++ = '\0';

	char *colon = strchr(name, ':');

	if (!value || !colon)
		return error_at(loader->err, where, -EINVAL,
				"write SECTION:KEY=VALUE, such as cpu:counters=2");

	/* Both a PMU's name and a key may hold colons. */
	for (; colon && !section; colon = section ? colon : strchr(colon + 1, ':')) {
		AUTO_FREE char *header = xstrndup(name, (size_t)(colon - name));

		section = section_to_set(document, text_trim(header), &layer, where);
	}
	if (!section)
		return refuse_section(document, strtok_r(name, ":", &value) ?: "", where,
				      loader->err);

	const char *key = text_trim(colon + 1);
	int r = section_add(section, layer.arena, key, text_trim(value), where, loader->err);

	if (r == 0 && strcaseeq(key, "include"))
		r = error_at(loader->err, where, -EINVAL, "use --with to add a profile");
	document_merge(document, &layer);
	return r ?: check_version(section, loader->err);
}

int profile_read(const struct profile_request *request, struct document *document,
		 struct error *err)
{
	struct loader loader = { .document = document, .bundled = request->bundled, .err = err };
	int r = load_string(&loader, kernel_pmus, "(built in)");
	const char *path =
		request->by_name_only ? find_by_name(&loader, request->name, NULL) : NULL;

	if (r == 0)
		r = request->text ? load_string(&loader, request->text, request->name)
				  : load_named(&loader, path ?: request->name, false);
	for (size_t i = 0; r == 0 && i < request->with.n; i++)
		r = load_named(&loader, request->with.at[i], true);
	for (size_t i = 0; r == 0 && i < request->set.n; i++)
		r = load_setting(&loader, request->set.at[i]);
	free(loader.seen.at);
	return r;
}
