#include "emu/machine/cpuinfo.h"

#include "base/text.h"
#include "emu/profile/value.h"

static void add_line(struct machine *machine, const char *text, bool each, struct where where)
{
	ARENA_PUSH(&machine->arena, &machine->cpuinfo,
		   (struct cpuinfo_line){ .text = arena_strdup(&machine->arena, text),
					  .for_each_cpu = each,
					  .where = where });
}

/* A cpuid of the form VENDOR-FAMILY-MODEL[-STEPPING], the last two in hex, has lines of its own. */
static void print_identity(const char *cpuid, struct buf *out)
{
	AUTO_FREE char *copy = xstrdup(cpuid);
	char *rest = copy;
	const char *vendor = text_next(&rest, "-");
	uint64_t family;
	uint64_t model;
	uint64_t stepping;

	if (!parse_digits(text_or_empty(text_next(&rest, "-")), 10, &family) ||
	    !parse_digits(text_or_empty(text_next(&rest, "-")), 16, &model))
		return;
	buf_printf(out, "vendor_id\t: %s\ncpu family\t: %u\nmodel\t\t: %u\n", vendor,
		   (unsigned int)family, (unsigned int)model);
	if (parse_digits(text_or_empty(text_next(&rest, "-")), 16, &stepping))
		buf_printf(out, "stepping\t: %u\n", (unsigned int)stepping);
}

static void add_default_lines(struct machine *machine)
{
	AUTO_BUF struct buf text = { 0 };

	buf_puts(&text, "processor\t: {cpu}\n");
	print_identity(machine->cpuid, &text);
	buf_puts(&text, "model name\t: ");
	placeholders_escape(*machine->description ? machine->description : "pmufs machine", &text);
	buf_puts(
		&text,
		"\nphysical id\t: {socket_id}\nsiblings\t: {siblings}\ncore id\t\t: {core_id}\ncpu cores\t: {cores}\n");
	add_line(machine, text.data, true, (struct where){ .file = machine->name });
}

int cpuinfo_build(const struct document *document, struct machine *machine, struct error *err)
{
	const struct section *section = document_find(document, SECTION_CPUINFO, "");

	if (!section) {
		add_default_lines(machine);
		return 0;
	}
	VEC_EACH(entry, &section->keys) {
		AUTO_BUF struct buf text = { 0 };

		if (text_unescape(&text, entry->value, strlen(entry->value), err) < 0)
			return entry_error(err, entry, "%s", err->text);
		add_line(machine, buf_text(&text), streq(entry->key, "each"), entry->where);
	}
	return 0;
}

static bool fill_info(const struct cpu_place *place, const char *name, struct buf *out)
{
	for (size_t i = place->topology->classes.n; i--;) {
		const struct cpu_class *class = &place->topology->classes.at[i];
		const struct file *info = files_find(&class->info, name);

		if (!info || !cpuset_has(&class->cpus, place->cpu))
			continue;

		const struct placeholders turn = { .turn = (size_t) class->turn[place->cpu] };
		const size_t start = out->size;
		struct error ignored;

		if (file_content(info, &turn, out, &ignored) < 0)
			return false;
		if (out->size > start && out->data[out->size - 1] == '\n')
			buf_cut(out, out->size - 1);
		return true;
	}
	return false;
}

static bool fill_placeholder(const void *context, const char *name, struct buf *out)
{
	const struct cpu_place *place = context;
	const struct topology *topology = place->topology;
	const int socket = topology->levels[LEVEL_SOCKET].of[place->cpu];
	const struct {
		const char *name;
		int value;
	} numbers[] = {
		{ .name = "cpu", .value = place->cpu },
		{ .name = "core_id", .value = topology_id(topology, LEVEL_CORE, place->cpu) },
		{ .name = "socket_id", .value = topology_id(topology, LEVEL_SOCKET, place->cpu) },
		{ .name = "node", .value = topology_id(topology, LEVEL_NODE, place->cpu) },
		{ .name = "siblings", .value = place->siblings[socket] },
		{ .name = "cores", .value = place->cores[socket] },
		{ .name = "online", .value = place->online },
	};

	if (fill_info(place, name, out))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (strcaseeq(name, numbers[i].name)) {
			buf_printf(out, "%d", numbers[i].value);
			return true;
		}
	return false;
}

struct placeholders cpu_placeholders(const struct topology *topology, const struct cpuset *online,
				     struct cpu_place *place, struct arena *arena)
{
	const struct cpu_partition *sockets = &topology->levels[LEVEL_SOCKET];
	const struct cpu_partition *cores = &topology->levels[LEVEL_CORE];

	*place = (struct cpu_place){
		.topology = topology,
		.cpu = cpuset_next(online, 0),
		.online = cpuset_count(online),
		.siblings = arena_alloc(arena, (size_t)sockets->count, sizeof(int32_t)),
		.cores = arena_alloc(arena, (size_t)sockets->count, sizeof(int32_t)),
	};
	CPUSET_EACH(cpu, online) {
		place->siblings[sockets->of[cpu]]++;
		if (partition_first(cores, cores->of[cpu], online) == cpu)
			place->cores[sockets->of[cpu]]++;
	}
	return (struct placeholders){ .fill = fill_placeholder, .context = place };
}

static int print_lines(const struct cpuinfo_line *line, const struct cpuinfo_line *end,
		       const struct placeholders *placeholders, size_t *read, struct buf *out,
		       struct error *err)
{
	for (; line < end; line++) {
		*read += strlen(line->text);
		if (placeholders_expand(placeholders, line->text, out, err) < 0)
			return error_at(err, line->where, -EINVAL, "%s", err->text);
		buf_putc(out, '\n');
		if (MAX(out->size, *read) > MAX_PROFILE_SIZE)
			return error_at(err, line->where, -EFBIG,
					"/proc/cpuinfo grows past the limit of %d MiB",
					MAX_PROFILE_SIZE >> 20);
	}
	return 0;
}

int cpuinfo_print(const struct machine *machine, const struct cpuset *online, struct buf *out,
		  struct error *err)
{
	const struct topology *topology = &machine->topology;
	AUTO_ARENA struct arena arena = { 0 };
	struct cpu_place place;
	struct placeholders placeholders = cpu_placeholders(topology, online, &place, &arena);
	const struct cpuinfo_line *lines = machine->cpuinfo.at;
	size_t filled = 0;
	size_t read = 0;

	placeholders.total = &filled;

	/* A run of "each" lines is printed for every CPU, and a run of the others once. */
	for (size_t start = 0, end = 0; start < machine->cpuinfo.n; start = end) {
		while (end < machine->cpuinfo.n &&
		       lines[end].for_each_cpu == lines[start].for_each_cpu)
			end++;
		CPUSET_EACH(cpu, online) {
			place.cpu = cpu;

			const int r = print_lines(lines + start, lines + end, &placeholders, &read,
						  out, err);

			if (r < 0)
				return r;
			if (!lines[start].for_each_cpu)
				break;
		}
	}
	return 0;
}
