/*
 * Which sections apply depends on the kernel's version, and any layer may set that. So all files
 * are parsed first, each into a layer; then the version is settled; and only then are they merged.
 */
#include "emu/profile/profile.h"

#include <libgen.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/text.h"
#include "emu/profile/kernel_version.h"
#include "emu/profile/parse.h"
#include "emu/profile/schema.h"
#include "emu/profile/search_path.h"
#include "emu/profile/setting.h"
#include "emu/profile/value.h"

/*
 * Linux registers these on every machine, with fixed type numbers. Up to 6.1 it gives a software
 * context no timer for multiplexing.
 */
static const char kernel_pmus[] = "[machine]\n"
				  "[pmu software]\n"
				  "type = 1\nhost = software\ncontext = software\n"
				  "[pmu tracepoint]\n"
				  "type = 2\nhost = tracepoint\ncontext = software\n"
				  "[pmu breakpoint]\n"
				  "type = 5\nhost = breakpoint\ncontext = software\n"
				  "[pmu software before 6.2]\n"
				  "./perf_event_mux_interval_ms = 0\n"
				  "[pmu tracepoint before 6.2]\n"
				  "./perf_event_mux_interval_ms = 0\n"
				  "[pmu breakpoint before 6.2]\n"
				  "./perf_event_mux_interval_ms = 0\n";

struct seen_file {
	dev_t device;
	ino_t inode;
	bool in_progress;
};

struct profile_reader {
	const struct profile_request *request;
	struct document *document;
	VEC(struct document) layers; /* Lowest first. */
	VEC(struct seen_file) seen;
	bool in_overlay; /* The files now being read come from --with. */
	int depth;
	int includes;
	struct error *err;
};

static void profile_reader_free(struct profile_reader *reader)
{
	VEC_EACH(layer, &reader->layers)
		document_free(layer);
	free(reader->layers.at);
	free(reader->seen.at);
}

static struct document new_layer(const struct profile_reader *reader)
{
	return (struct document){ .arena = reader->document->arena,
				  .schema = reader->document->schema,
				  .only_encodes = reader->document->only_encodes };
}

static const struct seen_file *find_seen(const struct profile_reader *reader, const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return NULL;
	VEC_EACH(seen, &reader->seen)
		if (seen->device == status.st_dev && seen->inode == status.st_ino)
			return seen;
	return NULL;
}

/* Passes over @except, which may be NULL. */
static const char *find_by_name(const struct profile_reader *reader, const char *name,
				const struct seen_file *except)
{
	const struct strings paths =
		profile_search(reader->request->bundled, name, reader->document->arena);

	VEC_EACH(path, &paths)
		if (!except || find_seen(reader, *path) != except)
			return *path;
	return NULL;
}

/* The file whose includes are being read, or NULL if that text is not a file's. */
static const struct seen_file *find_including(const struct profile_reader *reader)
{
	for (size_t i = reader->seen.n; i--;)
		if (reader->seen.at[i].in_progress)
			return &reader->seen.at[i];
	return NULL;
}

/* Looks beside the including file first, and then by name. */
static const char *find_include(const struct profile_reader *reader, const struct entry *entry)
{
	struct arena *arena = reader->document->arena;
	const struct seen_file *including = find_including(reader);
	const char *name = entry->value;
	const char *beside = NULL;

	if (*name != '/')
		beside = profile_find_in(dirname(arena_strdup(arena, entry->where.file)), name,
					 arena);
	else if (io_is_regular_file(name))
		beside = name;

	/* A local "zen4.ini" may well build on the bundled "zen4". */
	if (beside && (!including || find_seen(reader, beside) != including))
		return beside;

	const char *by_name = find_by_name(reader, name, including);

	return by_name ? by_name : beside;
}

static int read_file(struct profile_reader *reader, const char *path);

static int read_include(struct profile_reader *reader, const struct entry *entry)
{
	const char *path = find_include(reader, entry);

	if (!path)
		return profile_refuse_name(reader->request->bundled, entry->value, entry->where,
					   reader->err);

	const struct seen_file *seen = find_seen(reader, path);

	if (seen && seen->in_progress)
		return entry_error(reader->err, entry,
				   "a cycle: '%.200s' leads back to this file; drop one include",
				   entry->value);
	if (++reader->includes > MAX_INCLUDES)
		return entry_error(reader->err, entry, "more includes than the limit of %d",
				   MAX_INCLUDES);
	if (reader->depth >= MAX_DEPTH)
		return entry_error(reader->err, entry, "nested deeper than the limit of %d",
				   MAX_DEPTH);
	if (seen)
		return 0;
	reader->depth++;

	const int r = read_file(reader, path);

	reader->depth--;
	return r;
}

static int check_format_version(const struct document *layer, struct error *err)
{
	const struct entry *entry = section_get(document_machine(layer), "version");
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
static void drop_labels(const struct document *layer)
{
	VEC_EACH(section, &layer->sections) {
		struct entries *keys = &(*section)->keys;
		size_t kept = 0;

		VEC_EACH(entry, keys)
			if (!entry->row->is_label)
				keys->at[kept++] = *entry;
		keys->n = kept;
	}
}

/* Adds the layers of what @text includes, and then its own. It frees @text as soon as it can. */
static int read_text(struct profile_reader *reader, struct buf *text, const char *label)
{
	AUTO(document_free) struct document layer = new_layer(reader);
	const char *file = arena_strdup(layer.arena, label);
	const int parsed = ini_read(text->data, text->size, file, &layer, reader->err);

	buf_free(text);

	/* A later format may have keys that this one lacks, so its version is the first complaint.
	 */
	int r = check_format_version(&layer, reader->err);

	if (r < 0)
		return r;
	if (parsed < 0)
		return parsed;
	if (!layer.sections.n)
		return error_at(reader->err, ((struct where){ .file = file, .line = 1 }), -EINVAL,
				"the profile is empty; start it with [machine] or [pmu NAME]");

	AUTO_VEC struct entries includes = section_get_all(document_machine(&layer), "include");

	VEC_EACH(include, &includes) {
		r = read_include(reader, include);
		if (r < 0)
			return r;
	}
	if (reader->in_overlay)
		drop_labels(&layer);
	VEC_PUSH(&reader->layers, layer);
	layer = (struct document){ 0 };
	return 0;
}

static int read_string(struct profile_reader *reader, const char *string, const char *label)
{
	AUTO_BUF struct buf text = { 0 };

	buf_puts(&text, string);
	return read_text(reader, &text, label);
}

static int read_file(struct profile_reader *reader, const char *path)
{
	AUTO_BUF struct buf text = { 0 };
	const size_t index = reader->seen.n;
	struct stat status = { 0 };
	int r = 0;

	/*
	 * The kernel's own files claim to be empty, and some, such as its log, block a reader. Only
	 * the user's own command line can name a pipe.
	 */
	if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0)
		buf_puts(&text, "");
	else
		r = io_read_file(path, MAX_PROFILE_SIZE, &text, reader->err);
	if (r < 0)
		return r;
	VEC_PUSH(&reader->seen, (struct seen_file){ .device = status.st_dev,
						    .inode = status.st_ino,
						    .in_progress = true });
	r = read_text(reader, &text, path);
	reader->seen.at[index].in_progress = false;
	return r;
}

/* A file or a name from the command line. */
static int read_named(struct profile_reader *reader, const char *name)
{
	struct stat status;

	if (io_is_regular_file(name))
		return read_file(reader, name);

	const char *path = find_by_name(reader, name, NULL);

	if (path)
		return read_file(reader, path);
	if (stat(name, &status) < 0)
		return profile_refuse_name(reader->request->bundled, name, (struct where){ 0 },
					   reader->err);

	/* The shell's <(...) gives a pipe. */
	if (S_ISFIFO(status.st_mode))
		return read_file(reader, name);
	return error_at(reader->err, ((struct where){ .file = name }), -EINVAL,
			"not a profile but a %s; 'pmufs capture' makes a profile of a dump",
			S_ISDIR(status.st_mode) ? "directory" : "device");
}

static int read_main_profile(struct profile_reader *reader)
{
	const struct profile_request *request = reader->request;

	if (request->text)
		return read_string(reader, request->text, request->name);
	if (request->by_name_only) {
		const char *path = find_by_name(reader, request->name, NULL);

		if (path)
			return read_file(reader, path);
	}
	return read_named(reader, request->name);
}

/* Such a profile has no mistake to report, so a command need not read the keys that it won't use.
 */
static bool is_bundled_and_unchanged(const struct profile_reader *reader)
{
	const struct profile_request *request = reader->request;

	if (request->text || request->with.n || request->set.n || request->events.n)
		return false;
	if (!request->bundled || strchr(request->name, '/') || io_is_regular_file(request->name))
		return false;

	const char *path = find_by_name(reader, request->name, NULL);

	return path &&
	       streq(dirname(arena_strdup(reader->document->arena, path)), request->bundled);
}

static int read_files(struct profile_reader *reader)
{
	int r = read_string(reader, kernel_pmus, "(built in)");

	if (r < 0)
		return r;
	r = read_main_profile(reader);
	if (r < 0)
		return r;
	reader->in_overlay = true;
	VEC_EACH(name, &reader->request->with) {
		r = read_named(reader, *name);
		if (r < 0)
			return r;
	}
	return 0;
}

/* Sets *@ret to the layer's last "kernel" line, even an empty one, if it has any. */
static void find_kernel_entry(const struct document *layer, struct entry *ret)
{
	const struct section *machine = document_machine(layer);

	if (!machine)
		return;
	VEC_EACH(entry, &machine->keys)
		if (streq(entry->key, "kernel"))
			*ret = *entry;
}

/* --kernel is the same as a last "--set machine:kernel=". */
static int read_kernel_option(const struct profile_reader *reader, struct document *layer)
{
	const struct section_header machine = { .kind = SECTION_MACHINE, .name = "" };
	const struct where where = { .file = "--kernel" };
	const char *version = reader->request->kernel;
	int number;

	if (!version)
		return 0;
	if (kernel_version_parse(version, &number, reader->err) < 0)
		return error_at(reader->err, where, -EINVAL, "%s", reader->err->text);
	return section_add(layer, document_open(layer, &machine, where), "kernel", version, where,
			   reader->err);
}

static int settle_kernel(const struct profile_reader *reader, const struct document *option)
{
	struct entry winner = { .value = "" };
	int number = LINUX_DEFAULT;

	VEC_EACH(layer, &reader->layers)
		find_kernel_entry(layer, &winner);
	VEC_EACH(setting, &reader->request->set) {
		AUTO(document_free) struct document layer = new_layer(reader);

		if (!setting_is_for_machine(*setting))
			continue;

		const int r = setting_read(*setting, reader->document, &layer, reader->err);

		if (r < 0)
			return r;
		find_kernel_entry(&layer, &winner);
	}
	find_kernel_entry(option, &winner);
	if (*winner.value && kernel_version_parse(winner.value, &number, reader->err) < 0)
		return entry_error(reader->err, &winner, "%s", reader->err->text);
	reader->document->kernel = kernel_version_nearest(number)->number;
	return 0;
}

static int merge_setting(const struct profile_reader *reader, const char *setting)
{
	AUTO(document_free) struct document layer = new_layer(reader);
	int r = setting_read(setting, reader->document, &layer, reader->err);

	if (r < 0)
		return r;
	r = check_format_version(&layer, reader->err);
	if (r < 0)
		return r;
	document_merge(reader->document, &layer);
	return 0;
}

int profile_read(const struct profile_request *request, struct document *document,
		 struct error *err)
{
	AUTO(profile_reader_free)
	struct profile_reader reader = { .request = request, .document = document, .err = err };
	AUTO(document_free) struct document kernel_option = new_layer(&reader);
	int r = read_kernel_option(&reader, &kernel_option);

	if (r < 0)
		return r;
	document->only_encodes = request->only_encodes && is_bundled_and_unchanged(&reader);
	r = read_files(&reader);
	if (r < 0)
		return r;
	r = settle_kernel(&reader, &kernel_option);
	if (r < 0)
		return r;
	VEC_EACH(layer, &reader.layers) {
		document_merge(document, layer);
		document_free(layer);
	}
	VEC_EACH(setting, &request->set) {
		r = merge_setting(&reader, *setting);
		if (r < 0)
			return r;
	}
	document_merge(document, &kernel_option);
	return 0;
}
