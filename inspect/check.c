#include "inspect/check.h"

#include "base/text.h"
#include "emu/event/terms.h"

struct checker {
	const struct machine *machine;
	const struct pmu *pmu;
	const char *path; /* The file of @pmu that is being judged. */
	struct map types; /* From the number in a type file to the PMU that shows it. */
	struct arena *arena;
	struct findings *out;
};

/* Judges the trimmed text of one of the current PMU's files. */
typedef int (*judge_fn)(struct checker *c, const char *text, struct error *err);

/* The kernel's own numbers. Type 4 goes to a PMU of the architecture's choice. */
static const struct {
	const char *events;
	uint32_t type;
	bool has_pmu; /* It has the name of its events. */
} fixed_types[] = {
	{ "generic hardware", PERF_TYPE_HARDWARE, false },
	{ "software", PERF_TYPE_SOFTWARE, true },
	{ "tracepoint", PERF_TYPE_TRACEPOINT, true },
	{ "generic cache", PERF_TYPE_HW_CACHE, false },
	{ "breakpoint", PERF_TYPE_BREAKPOINT, true },
};

static void report(struct checker *c, const char *kind, const char *path, struct where where,
		   const char *message)
{
	ARENA_PUSH(c->arena, c->out,
		   (struct finding){ kind, c->pmu->name, path, arena_strdup(c->arena, message),
				     where });
}

static int judge_scale(struct checker *c, const char *text, struct error *err)
{
	double scale;

	(void)c;
	if (!parse_double(text, &scale))
		return error_set(err, -EINVAL, "'%.40s' is no number; write one such as 6.1e-5",
				 text);
	return 0;
}

static int judge_format(struct checker *c, const char *text, struct error *err)
{
	struct field field;

	(void)c;
	return *text ? field_parse(text, &field, err)
		     : error_set(err, -EINVAL, "the file is empty");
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

static int judge_event(struct checker *c, const char *text, struct error *err)
{
	const struct named_event event = { .name = strchr(c->path, '/') + 1, .terms = text };
	const struct pmu_def *def = c->pmu->def;

	return uses_broken_field(def, text) ? 0 : terms_check_event(&def->catalog, &event, err);
}

static int refuse_cpus(const struct cpuset *listed, const struct cpuset *allowed, const char *word,
		       struct error *err)
{
	struct cpuset absent = *listed;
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

static int judge_cpumask(struct checker *c, const char *text, struct error *err)
{
	struct cpuset cpus;

	return cpuset_parse(text, &cpus, err)
		       ?: refuse_cpus(&cpus, &c->machine->topology.present, "present", err);
}

/* A core PMU may claim CPUs that can still be plugged in. */
static int judge_cpus(struct checker *c, const char *text, struct error *err)
{
	struct cpuset cpus;

	return cpuset_parse(text, &cpus, err)
		       ?: refuse_cpus(&cpus, &c->machine->topology.possible, "possible", err);
}

static int judge_fixed_type(const struct pmu *pmu, uint64_t type, struct error *err)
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

static int judge_type(struct checker *c, const char *text, struct error *err)
{
	uint64_t *type = arena_alloc(c->arena, 1, sizeof(*type));

	if (!parse_digits(text, 10, type) || *type > INT32_MAX)
		return error_set(err, -EINVAL, "'%.40s' is no decimal number from 0 to %d", text,
				 INT32_MAX);

	const struct pmu *other = map_get_bytes(&c->types, type, sizeof(*type));
	const int r = judge_fixed_type(c->pmu, *type, err);

	if (r < 0)
		return r;
	if (other)
		return error_set(err, -EEXIST, "%.80s has type %s too", other->name, text);
	map_put_bytes(&c->types, type, sizeof(*type), (void *)c->pmu);
	return 0;
}

static bool check_text(struct checker *c, const char *kind, const char *path, struct where where,
		       const char *text, judge_fn judge)
{
	struct error err;

	c->path = path;
	if (judge(c, text, &err) == 0)
		return true;
	report(c, kind, path, where, err.text);
	return false;
}

/* Says whether the current PMU's @file is sound. */
static bool check_file(struct checker *c, const char *kind, const struct file *file, judge_fn judge)
{
	AUTO_FREE char *text = pmu_file_line(&c->machine->topology, c->pmu, file->path);

	if (text)
		return check_text(c, kind, file->path, file->where, text, judge);
	report(c, kind, file->path, file->where,
	       file->kind == FILE_ERROR
		       ? arena_printf(c->arena, "reading it fails with %s", errno_name(file->error))
		       : "is a link or a folder, not a file");
	return false;
}

/* A fault that instances share is told once. */
static void check_shared_file(struct checker *c, const struct pmu_def *def, const char *kind,
			      const struct file *file, judge_fn judge)
{
	const bool varies = file->kind == FILE_EACH || file->kind == FILE_LIST;

	for (size_t turn = 0; turn < (varies ? def->instances : 1); turn++) {
		c->pmu = &c->machine->pmus.at[def->first + turn];
		if (!check_file(c, kind, file, judge))
			return;
	}
}

static void check_given_file(struct checker *c, const struct pmu_def *def, const struct file *file)
{
	if (streq(file->path, "cpumask"))
		check_shared_file(c, def, "cpumask", file, judge_cpumask);
	else if (streq(file->path, "cpus"))
		check_shared_file(c, def, "cpumask", file, judge_cpus);
	else if (file_name_in(file, "format/"))
		check_shared_file(c, def, "format", file, judge_format);
	else if (file_name_in(file, "events/") && endswith(file->path, ".scale"))
		check_shared_file(c, def, "scale", file, judge_scale);
	else if (file_name_in(file, "events/") && !event_file_is_note(file->path))
		check_shared_file(c, def, "event", file, judge_event);
}

static void check_cpu_list(struct checker *c, const char *path, const struct cpuset *given,
			   judge_fn judge)
{
	AUTO_BUF struct buf list = { 0 };

	if (given)
		cpuset_print_list(given, &list);
	if (list.size && !files_find(&c->pmu->def->files, path))
		check_text(c, "cpumask", path, c->pmu->def->where, list.data, judge);
}

static void check_types(struct checker *c, const struct pmu_def *def)
{
	const char *path =
		c->machine->layout == LAYOUT_EVENT_DIRECTORIES ? "event_source_id" : "type";
	const struct file *given = files_find(&def->files, path);
	const struct file *removal = given ? NULL : files_find_any(&def->files, path);

	if (removal)
		report(c, "type", path, removal->where, "is missing; every PMU has one");
	for (size_t turn = 0; !removal && turn < def->instances; turn++) {
		c->pmu = &c->machine->pmus.at[def->first + turn];
		if (given)
			check_file(c, "type", given, judge_type);
		else
			check_text(c, "type", path, def->where,
				   arena_printf(c->arena, "%u", c->pmu->type), judge_type);
	}
}

static void check_def(struct checker *c, const struct pmu_def *def)
{
	c->pmu = &c->machine->pmus.at[def->first];
	check_cpu_list(c, "cpumask", def->cpumask, judge_cpumask);
	check_cpu_list(c, "cpus", def->cpus, judge_cpus);
	check_types(c, def);
	VEC_EACH(file, &def->files)
		if (file->kind != FILE_REMOVED)
			check_given_file(c, def, file);
}

/* [sys] may put a name on the bus. A kernel has only links there, each to a PMU of that name. */
static void check_bus_entry(struct checker *c, const struct file *file, const char *name)
{
	const char *target = file->kind == FILE_LINK ? startswith(file->data, "../../../") : NULL;
	const char *path = target ? startswith(target, "devices/") : NULL;
	const struct pmu *pmu = machine_find_pmu(c->machine, name);
	AUTO_FREE char *type = xasprintf("%s/type", target ?: "");

	if (file->kind == FILE_REMOVED || files_find(&c->machine->sys, type) ||
	    (pmu && path && streq(path, pmu->path)))
		return;
	ARENA_PUSH(c->arena, c->out,
		   (struct finding){
			   "link", name, NULL,
			   "its entry in bus/event_source/devices leads to no PMU of that name",
			   file->where });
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
