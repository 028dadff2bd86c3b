#include "inspect/check.h"

#include "base/text.h"
#include "emu/event/terms.h"

struct checker {
	const struct machine *machine;
	const struct pmu *pmu;
	const char *path; /* The file of @pmu that is being checked. */
	struct map types; /* From the number in a type file to the PMU that shows it. */
	struct arena *arena;
	struct findings *out;
};

/* Validates the trimmed text of one of the current PMU's files. */
typedef int (*validate_fn)(struct checker *c, const char *text, struct error *err);

/* The kernel's own numbers. Type 4 goes to a PMU of the architecture's choice. */
static const struct {
	const char *events;
	uint32_t type;
	bool has_pmu; /* It has the name of its events. */
} fixed_types[] = {
	{ .events = "generic hardware", .type = PERF_TYPE_HARDWARE },
	{ .events = "software", .type = PERF_TYPE_SOFTWARE, .has_pmu = true },
	{ .events = "tracepoint", .type = PERF_TYPE_TRACEPOINT, .has_pmu = true },
	{ .events = "generic cache", .type = PERF_TYPE_HW_CACHE },
	{ .events = "breakpoint", .type = PERF_TYPE_BREAKPOINT, .has_pmu = true },
};

static void report(struct checker *c, const char *kind, const char *path, struct where where,
		   const char *message)
{
	ARENA_PUSH(c->arena, c->out,
		   (struct finding){ .kind = kind,
				     .pmu = c->pmu->name,
				     .path = path,
				     .message = arena_strdup(c->arena, message),
				     .where = where });
}

static int validate_scale(struct checker *c, const char *text, struct error *err)
{
	double scale;

	(void)c;
	if (!parse_double(text, &scale))
		return error_set(err, -EINVAL, "'%.40s' is no number; write one such as 6.1e-5",
				 text);
	return 0;
}

static int validate_format(struct checker *c, const char *text, struct error *err)
{
	struct field field;

	(void)c;
	if (!*text)
		return error_set(err, -EINVAL, "the file is empty");
	return field_parse(text, &field, err);
}

/* Whether @text sets a field whose own file is malformed, which is a finding already. */
static bool uses_broken_field(const struct pmu_def *def, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;

	for (char *term; (term = text_next(&rest, ","));) {
		const struct field *field =
			catalog_find_field(&def->catalog, text_trim(strsep(&term, "=")));

		if (field && !field->bits)
			return true;
	}
	return false;
}

static int validate_event(struct checker *c, const char *text, struct error *err)
{
	const struct named_event event = { .name = strchr(c->path, '/') + 1, .terms = text };
	const struct pmu_def *def = c->pmu->def;

	if (uses_broken_field(def, text))
		return 0;
	return terms_check_event(&def->catalog, &event, err);
}

/* @word says which CPUs are @allowed. */
static int validate_cpu_list(const char *text, const struct cpuset *allowed, const char *word,
			     struct error *err)
{
	struct cpuset absent;
	const int r = cpuset_parse(text, &absent, err);

	if (r < 0)
		return r;

	AUTO_BUF struct buf wrong = { 0 };
	AUTO_BUF struct buf right = { 0 };

	cpuset_subtract(&absent, allowed);
	if (cpuset_last(&absent) < 0)
		return 0;
	cpuset_print_list(&absent, &wrong);
	cpuset_print_list(allowed, &right);
	return error_set(err, -EINVAL, "lists %.200s, but the %s CPUs are %.200s", wrong.data, word,
			 buf_text(&right));
}

static int validate_cpumask(struct checker *c, const char *text, struct error *err)
{
	return validate_cpu_list(text, &c->machine->topology.present, "present", err);
}

/* A core PMU may claim CPUs that can still be plugged in. */
static int validate_cpus(struct checker *c, const char *text, struct error *err)
{
	return validate_cpu_list(text, &c->machine->topology.possible, "possible", err);
}

static int validate_fixed_type(const struct pmu *pmu, uint64_t type, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(fixed_types); i++) {
		const bool is_owner =
			fixed_types[i].has_pmu && streq(pmu->name, fixed_types[i].events);

		if (is_owner && type != fixed_types[i].type)
			return error_set(err, -EINVAL,
					 "is %u, but the kernel always gives %s type %u",
					 (uint32_t)type, pmu->name, fixed_types[i].type);
		if (!is_owner && type == fixed_types[i].type)
			return error_set(
				err, -EINVAL,
				"%u is the kernel's type for %s events; a driver has 4, or 6 and up",
				fixed_types[i].type, fixed_types[i].events);
	}
	return 0;
}

static int validate_type(struct checker *c, const char *text, struct error *err)
{
	uint64_t *type = arena_alloc(c->arena, 1, sizeof(*type));

	if (!parse_digits(text, 10, type) || *type > INT32_MAX)
		return error_set(err, -EINVAL, "'%.40s' is no decimal number from 0 to %d", text,
				 INT32_MAX);

	const struct pmu *other = map_get_bytes(&c->types, type, sizeof(*type));
	const int r = validate_fixed_type(c->pmu, *type, err);

	if (r < 0)
		return r;
	if (other)
		return error_set(err, -EEXIST, "%.80s has type %s too", other->name, text);
	map_put_bytes(&c->types, type, sizeof(*type), (void *)c->pmu);
	return 0;
}

static bool check_text(struct checker *c, const char *kind, const char *path, struct where where,
		       const char *text, validate_fn validate)
{
	struct error err;

	c->path = path;
	if (validate(c, text, &err) == 0)
		return true;
	report(c, kind, path, where, err.text);
	return false;
}

/* Says whether the current PMU's @file is sound. */
static bool check_file(struct checker *c, const char *kind, const struct file *file,
		       validate_fn validate)
{
	AUTO_FREE char *text = pmu_file_line(&c->machine->topology, c->pmu, file->path);

	if (text)
		return check_text(c, kind, file->path, file->where, text, validate);
	if (file->kind == FILE_ERROR)
		report(c, kind, file->path, file->where,
		       arena_printf(c->arena, "reading it fails with %s", errno_name(file->error)));
	else
		report(c, kind, file->path, file->where, "is a link or a directory, not a file");
	return false;
}

/* A defect that instances share is reported once. */
static void check_shared_file(struct checker *c, const struct pmu_def *def, const char *kind,
			      const struct file *file, validate_fn validate)
{
	const bool varies = file->kind == FILE_EACH || file->kind == FILE_LIST;

	for (size_t turn = 0; turn < (varies ? def->instances : 1); turn++) {
		c->pmu = &c->machine->pmus.at[def->first + turn];
		if (!check_file(c, kind, file, validate))
			return;
	}
}

static void check_given_file(struct checker *c, const struct pmu_def *def, const struct file *file)
{
	if (streq(file->path, "cpumask"))
		check_shared_file(c, def, "cpumask", file, validate_cpumask);
	else if (streq(file->path, "cpus"))
		check_shared_file(c, def, "cpumask", file, validate_cpus);
	else if (file_name_in(file, "format/"))
		check_shared_file(c, def, "format", file, validate_format);
	else if (file_name_in(file, "events/") && endswith(file->path, ".scale"))
		check_shared_file(c, def, "scale", file, validate_scale);
	else if (file_name_in(file, "events/") && !event_file_is_note(file->path))
		check_shared_file(c, def, "event", file, validate_event);
}

static void check_cpu_list(struct checker *c, const char *path, const struct cpuset *given,
			   validate_fn validate)
{
	AUTO_BUF struct buf list = { 0 };

	if (given)
		cpuset_print_list(given, &list);
	if (list.size && !files_find(&c->pmu->def->files, path))
		check_text(c, "cpumask", path, c->pmu->def->where, list.data, validate);
}

static void check_types(struct checker *c, const struct pmu_def *def)
{
	const char *path =
		c->machine->layout == LAYOUT_EVENT_DIRECTORIES ? "event_source_id" : "type";
	const struct file *given = files_find_any(&def->files, path);

	if (given && given->kind == FILE_REMOVED) {
		report(c, "type", path, given->where, "is missing; every PMU has one");
		return;
	}
	for (size_t turn = 0; turn < def->instances; turn++) {
		c->pmu = &c->machine->pmus.at[def->first + turn];
		if (given)
			check_file(c, "type", given, validate_type);
		else
			check_text(c, "type", path, def->where,
				   arena_printf(c->arena, "%u", c->pmu->type), validate_type);
	}
}

static void check_def(struct checker *c, const struct pmu_def *def)
{
	c->pmu = &c->machine->pmus.at[def->first];
	check_cpu_list(c, "cpumask", def->cpumask, validate_cpumask);
	check_cpu_list(c, "cpus", def->cpus, validate_cpus);
	check_types(c, def);
	VEC_EACH(file, &def->files)
		if (file->kind != FILE_REMOVED)
			check_given_file(c, def, file);
}

/* Whether an entry on the bus leads to the PMU of its name, or to one that [sys] makes. */
static bool leads_to_pmu(const struct machine *machine, const struct file *file, const char *name)
{
	const char *target = file->kind == FILE_LINK ? startswith(file->data, "../../../") : NULL;

	if (!target)
		return false;

	AUTO_FREE char *type = xasprintf("%s/type", target);
	const char *path = startswith(target, "devices/");
	const struct pmu *pmu = machine_find_pmu(machine, name);

	return files_find(&machine->sys, type) || (pmu && path && streq(path, pmu->path));
}

/* [sys] may put a name on the bus. A kernel has only links there, each to a PMU of that name. */
static void check_bus_entry(struct checker *c, const struct file *file, const char *name)
{
	const struct finding finding = {
		.kind = "link",
		.pmu = name,
		.message = "its entry in bus/event_source/devices leads to no PMU of that name",
		.where = file->where,
	};

	if (file->kind != FILE_REMOVED && !leads_to_pmu(c->machine, file, name))
		ARENA_PUSH(c->arena, c->out, finding);
}

void machine_check(const struct machine *machine, struct arena *arena, struct findings *out)
{
	struct checker c = { .machine = machine, .arena = arena, .out = out };

	VEC_EACH(def, &machine->defs)
		check_def(&c, *def);
	VEC_EACH(file, &machine->sys)
		if (file_name_in(file, "bus/event_source/devices/"))
			check_bus_entry(&c, file, strrchr(file->path, '/') + 1);
	map_free(&c.types);
}
