#include "verify/sketch.h"

#include <ctype.h>

#include "base/text.h"

static void add_key(struct sketch *sketch, const char *pmu, const char *key, const char *value,
		    struct arena *arena)
{
	ARENA_PUSH(arena, &sketch->lines,
		   (struct sketch_line){ .pmu = pmu, .key = key, .value = value });
}

static const char *list_of_cpus(const struct cpuset *cpus, struct arena *arena)
{
	AUTO_BUF struct buf list = { 0 };

	cpuset_print_list(cpus, &list);
	return arena_strdup(arena, buf_text(&list));
}

static void add_file(struct sketch *sketch, const struct pmu_place *place, const struct file *file,
		     struct arena *arena)
{
	const struct placeholders placeholders = pmu_placeholders(place);
	struct sketch_line line = { .pmu = place->pmu->name, .key = file->path };
	AUTO_BUF struct buf content = { 0 };
	struct error ignored;

	if (!strchr(file->path, '/'))
		line.key = arena_printf(arena, "./%s", file->path);
	if (file->kind == FILE_ERROR)
		add_key(sketch, line.pmu, line.key,
			arena_printf(arena, "!error %s", errno_name(file->error)), arena);
	if (file->kind != FILE_BYTES && file->kind != FILE_EACH && file->kind != FILE_LIST)
		return;
	if (file_content(file, &placeholders, &content, &ignored) < 0)
		return;

	const char *bytes = buf_text(&content);
	size_t length = strlen(bytes);

	if (length && bytes[length - 1] == '\n')
		length--;
	line.value = arena_copy(arena, bytes, length);
	line.ending_size = content.size - length;
	line.ending = arena_copy(arena, bytes + length, line.ending_size);
	ARENA_PUSH(arena, &sketch->lines, line);
}

static void add_pmu(struct sketch *sketch, const struct topology *topology, const struct pmu *pmu,
		    struct arena *arena)
{
	const struct pmu_place place = { .topology = topology, .pmu = pmu };
	const char *name = pmu->name;
	struct cpuset cpus;

	add_key(sketch, name, NULL, NULL, arena);
	add_key(sketch, name, "type", arena_printf(arena, "%u", pmu->type), arena);
	if (!streq(pmu->path, name))
		add_key(sketch, name, "path", pmu->path, arena);
	if (pmu->def->driver.takes_generic)
		add_key(sketch, name, "context", "core", arena);
	if (pmu_cpumask(topology, pmu, &topology->online, &cpus))
		add_key(sketch, name, "cpumask", list_of_cpus(&cpus, arena), arena);
	else
		add_key(sketch, name, "cpumask", "none", arena);
	if (pmu_cpus(topology, pmu, &topology->online, &cpus))
		add_key(sketch, name, "cpus", list_of_cpus(&cpus, arena), arena);
	VEC_EACH(file, &pmu->def->files)
		add_file(sketch, &place, file, arena);
}

struct sketch sketch_make(const struct machine *machine, const struct test_case *test,
			  struct arena *arena)
{
	const int cpus = cpuset_last(&machine->topology.present) + 1;
	struct sketch sketch = { .kind = test->kind,
				 .pmu = test->pmu->name,
				 .terms = test->terms,
				 .modifiers = test->modifiers };

	if (test->kind == CASE_INSTANCES)
		sketch.pmu_name = test->pmu_name;
	add_key(&sketch, NULL, "cores", arena_printf(arena, "%d", cpus), arena);
	add_key(&sketch, NULL, "kernel", machine_kernel_name(machine), arena);
	if (*machine->cpuid)
		add_key(&sketch, NULL, "cpuid", machine->cpuid, arena);
	if (machine->shuffle)
		add_key(&sketch, NULL, "shuffle", arena_printf(arena, "%d", machine->shuffle),
			arena);
	if (machine->layout == LAYOUT_EVENT_DIRECTORIES)
		add_key(&sketch, NULL, "layout", "event-folders", arena);
	/* Every machine has the PMUs with fixed types, without being told. */
	VEC_EACH(pmu, &machine->pmus)
		if (pmu == test->pmu || !type_is_fixed(pmu->type))
			add_pmu(&sketch, &machine->topology, pmu, arena);
	return sketch;
}

struct sketch sketch_copy(const struct sketch *sketch, struct arena *arena)
{
	struct sketch copy = *sketch;

	memset(&copy.lines, 0, sizeof(copy.lines));
	VEC_EACH(line, &sketch->lines)
		ARENA_PUSH(arena, &copy.lines, *line);
	return copy;
}

/* Whether a profile can hold @text as it is. @also are the harmless characters in its place. */
static bool needs_no_quotes(const char *text, const char *also)
{
	for (const char *c = text; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("_-./:,+@", *c) && !strchr(also, *c))
			return false;
	return *text != '\0';
}

static void print_name(const char *name, struct buf *out)
{
	if (needs_no_quotes(name, ""))
		buf_puts(out, name);
	else
		text_quote(out, name, strlen(name));
}

static void print_value(const struct sketch_line *line, struct buf *out)
{
	const bool ends_plainly = line->ending_size == 1 && *line->ending == '\n';
	AUTO_BUF struct buf bytes = { 0 };

	if (!line->ending || (ends_plainly && needs_no_quotes(line->value, "=?"))) {
		buf_puts(out, line->value);
		return;
	}
	buf_puts(&bytes, line->value);
	buf_add(&bytes, line->ending, line->ending_size);
	buf_puts(out, "!exact ");
	text_quote(out, buf_text(&bytes), bytes.size);
}

void sketch_print(const struct sketch *sketch, struct buf *out)
{
	if (sketch->lines.n && !sketch->lines.at[0].pmu)
		buf_puts(out, "[machine]\n");
	VEC_EACH(line, &sketch->lines) {
		if (line->key) {
			print_name(line->key, out);
			buf_puts(out, " = ");
			print_value(line, out);
			buf_putc(out, '\n');
		} else if (line->pmu) {
			buf_puts(out, "[pmu ");
			print_name(line->pmu, out);
			buf_puts(out, "]\n");
		}
	}
}

const char *sketch_line_field(const struct sketch_line *line)
{
	return line->ending ? startswith(line->key, "format/") : NULL;
}

const char *sketch_line_event(const struct sketch_line *line)
{
	const char *name = line->ending ? startswith(line->key, "events/") : NULL;

	if (name && event_file_is_note(name))
		return NULL;
	return name;
}

bool sketch_rename_pmu(struct sketch *sketch, const char *name)
{
	VEC_EACH(line, &sketch->lines)
		if (line->pmu && !streq(line->pmu, sketch->pmu))
			return false;
	VEC_EACH(line, &sketch->lines)
		if (line->pmu)
			line->pmu = name;
	sketch->pmu = name;
	return true;
}
