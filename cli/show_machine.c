/* The picture of a machine: a box for each socket, and in it one for each node. */
#include "base/text.h"
#include "cli/print.h"
#include "cli/show.h"
#include "inspect/property_cpuid.h"
#include "inspect/property_machine.h"

enum {
	PICTURE_WIDTH = 80,
	NAME_COLUMN = 32,
	MAX_BOX_DEPTH = 2,
};

/* A PMU in a box, with the CPUs there that it is read on. */
struct resident {
	const struct pmu *pmu;
	struct numbers cpus;
};

struct box {
	struct numbers cpus;
	VEC(struct resident) residents;
	VEC(struct box *) inner;
};

struct picture {
	const struct machine *machine;
	const struct topology *topology;
	struct arena *arena;
	struct box whole;
	struct box *sockets;  /* By group. */
	struct box **node_of; /* By CPU: its node's part of its socket. */
	int depth;
};

/* How wide UTF-8 text is on a terminal. */
static int columns(const char *text, size_t size)
{
	int count = 0;

	for (size_t i = 0; i < size; i++)
		if (!continues_character(text[i]))
			count++;
	return count;
}

static void repeat(struct buf *out, const char *text, int times)
{
	while (times-- > 0)
		buf_puts(out, text);
}

static int room(const struct picture *p)
{
	return PICTURE_WIDTH - 4 * p->depth;
}

static void draw_line(const struct picture *p, const char *text, size_t size)
{
	AUTO_BUF struct buf line = { 0 };

	repeat(&line, "│ ", p->depth);
	buf_add(&line, text, size);
	repeat(&line, " ", p->depth ? room(p) - columns(text, size) : 0);
	repeat(&line, " │", p->depth);
	print("%s\n", buf_text(&line));
}

/* How much of @text goes on a line: up to a space, or a comma outside brackets, if it has one. */
static size_t line_length(const char *text, int width)
{
	bool in_brackets = false;
	size_t good = 0;
	size_t size = 0;

	for (int used = 0; text[size] && (used += columns(text + size, 1)) <= width; size++) {
		in_brackets = text[size] == '[' || (in_brackets && text[size] != ']');
		if ((text[size] != ' ' && text[size + 1] == ' ') ||
		    (text[size] == ',' && !in_brackets))
			good = size + 1;
	}
	return text[size] && good ? good : size;
}

static void draw_text(const struct picture *p, const char *text)
{
	do {
		const size_t size = line_length(text, room(p));

		draw_line(p, text, size);
		text += size + strspn(text + size, " ");
	} while (*text);
}

static void draw_edge(const struct picture *p, const char *left, const char *title,
		      const char *right)
{
	AUTO_BUF struct buf line = { 0 };

	buf_printf(&line, *title ? "%s─ %s " : "%s%s", left, title);
	repeat(&line, "─", room(p) - 1 - columns(line.data, line.size));
	buf_puts(&line, right);
	draw_line(p, line.data, line.size);
}

static void open_box(struct picture *p, const char *title)
{
	draw_edge(p, "┌", title, "┐");
	p->depth++;
}

static void close_box(struct picture *p)
{
	p->depth--;
	draw_edge(p, "└", "", "┘");
}

static void build_boxes(struct picture *p)
{
	const struct cpu_partition *sockets = &p->topology->levels[LEVEL_SOCKET];
	const struct cpu_partition *nodes = &p->topology->levels[LEVEL_NODE];

	p->sockets = arena_alloc(p->arena, (size_t)sockets->count, sizeof(*p->sockets));
	p->node_of = arena_alloc(p->arena, (size_t)p->topology->cpu_limit, sizeof(*p->node_of));
	CPUSET_EACH(cpu, &p->topology->present) {
		struct box *socket = &p->sockets[sockets->of[cpu]];
		struct box *node = NULL;

		VEC_EACH(inner, &socket->inner)
			if (nodes->of[(*inner)->cpus.at[0]] == nodes->of[cpu])
				node = *inner;
		if (!node)
			node = *ARENA_PUSH(p->arena, &socket->inner,
					   arena_alloc(p->arena, 1, sizeof(*node)));
		ARENA_PUSH(p->arena, &node->cpus, cpu);
		p->node_of[cpu] = node;
	}
}

static void add_resident(struct picture *p, struct box *box, const struct pmu *pmu, int cpu)
{
	if (!box->residents.n || box->residents.at[box->residents.n - 1].pmu != pmu)
		ARENA_PUSH(p->arena, &box->residents, (struct resident){ .pmu = pmu });
	if (cpu >= 0)
		ARENA_PUSH(p->arena, &box->residents.at[box->residents.n - 1].cpus, cpu);
}

/* The box that holds what one of the PMU's counters covers. */
static struct box *box_at(struct picture *p, enum level level, int cpu)
{
	if (level > LEVEL_SOCKET || !cpuset_has(&p->topology->present, cpu))
		return &p->whole;
	if (level <= LEVEL_CLUSTER || level == LEVEL_NODE)
		return p->node_of[cpu];
	return &p->sockets[p->topology->levels[LEVEL_SOCKET].of[cpu]];
}

/* Puts a PMU into the box of each CPU that it is read on. */
static void place_pmu(struct picture *p, const struct pmu *pmu)
{
	const struct pmu_def *def = pmu->def;
	const struct cpu_partition *per = &p->topology->levels[def->per];
	enum level level = def->per == LEVEL_NODE ? LEVEL_NODE : def->scope;
	struct cpuset cpus;

	if (!pmu_cpumask(p->topology, pmu, &p->topology->online, &cpus)) {
		level = LEVEL_THREAD;
		if (!pmu_cpus(p->topology, pmu, &p->topology->online, &cpus) &&
		    def->driver.takes_generic)
			partition_cpus(per, pmu->unit, &p->topology->online, &cpus);
	}
	CPUSET_EACH(cpu, &cpus)
		add_resident(p, box_at(p, level, cpu), pmu, cpu);
	if (cpuset_last(&cpus) < 0)
		add_resident(p, box_at(p, def->per, partition_leader(per, pmu->unit)), pmu, -1);
}

static bool share_row(const struct resident *a, const struct resident *b)
{
	return a->pmu->def == b->pmu->def && a->pmu->type + 1 == b->pmu->type &&
	       a->cpus.n == b->cpus.n &&
	       (!a->cpus.n || !memcmp(a->cpus.at, b->cpus.at, a->cpus.n * sizeof(*a->cpus.at)));
}

static void draw_row(const struct picture *p, const struct resident *first,
		     const struct strings *names)
{
	AUTO_BUF struct buf row = { 0 };
	struct cpuset cpus = { 0 };

	add_names(&row, names);
	repeat(&row, " ",
	       NAME_COLUMN + 2 * (MAX_BOX_DEPTH - p->depth) - columns(row.data, row.size));

	const size_t start = row.size;

	buf_printf(&row, " type %u", first->pmu->type);
	if (names->n > 1)
		buf_printf(&row, "-%zu", first->pmu->type + names->n - 1);
	VEC_EACH(cpu, &first->cpus)
		cpuset_add(&cpus, *cpu);
	if (first->cpus.n) {
		repeat(&row, " ", (int)strlen(" type 100-199") - (int)(row.size - start));
		buf_puts(&row, first->cpus.n > 1 ? " CPUs " : " CPU ");
		cpuset_print_list(&cpus, &row);
	}
	draw_text(p, row.data);
}

static void draw_residents(const struct picture *p, const struct box *box)
{
	AUTO_VEC struct strings names = { 0 };

	for (size_t i = 0; i < box->residents.n; i++) {
		const struct resident *resident = &box->residents.at[i];

		VEC_PUSH(&names, resident->pmu->name);
		if (i + 1 < box->residents.n && share_row(resident, resident + 1))
			continue;
		draw_row(p, resident + 1 - names.n, &names);
		names.n = 0;
	}
}

static void draw_cores(const struct picture *p, const struct box *box)
{
	const struct cpu_partition *cores = &p->topology->levels[LEVEL_CORE];
	AUTO_BUF struct buf text = { 0 };

	VEC_EACH(cpu, &box->cpus) {
		const int32_t *start = &cores->start[cores->of[*cpu]];

		if (cores->cpus[*start] != *cpu)
			continue;
		buf_puts(&text, text.size ? " " : "");
		for (int32_t i = start[0]; i < start[1]; i++)
			buf_printf(&text, "%c%d%s", i == start[0] ? '[' : ',', cores->cpus[i],
				   cpuset_has(&p->topology->online, cores->cpus[i]) ? "" : "*");
		buf_putc(&text, ']');
	}
	draw_text(p, buf_text(&text));
}

static void open_node(struct picture *p, const struct numa_node *node, bool is_part)
{
	AUTO_BUF struct buf title = { 0 };

	buf_printf(&title, "%snode %d, ", is_part ? "part of " : "", node->id);
	size_print(node->memory, &title);
	open_box(p, title.data);
}

static void draw_node(struct picture *p, const struct box *box)
{
	const struct cpu_partition *nodes = &p->topology->levels[LEVEL_NODE];
	const int group = nodes->of[box->cpus.at[0]];
	const int depth = p->depth;

	VEC_EACH(node, &p->topology->nodes)
		if (node->group == group)
			open_node(p, node,
				  (int32_t)box->cpus.n <
					  nodes->start[group + 1] - nodes->start[group]);
	draw_cores(p, box);
	draw_residents(p, box);
	if (p->depth > depth)
		close_box(p);
}

static void draw_caches(const struct picture *p, int socket)
{
	const struct cpu_partition *sockets = &p->topology->levels[LEVEL_SOCKET];
	AUTO_BUF struct buf text = { 0 };

	VEC_EACH(cache, &p->topology->caches) {
		const struct cpu_partition *groups = &cache->groups;
		int count = 0;

		for (int32_t i = sockets->start[socket]; i < sockets->start[socket + 1]; i++)
			if (partition_is_leader(groups, sockets->cpus[i]))
				count++;
		if (!count)
			continue;
		buf_puts(&text, text.size ? ", " : "");
		cache_print_name(cache, &text);
		buf_printf(&text, " %d×", count);
		if (cache->size)
			size_print(cache->size, &text);
	}
	if (text.size)
		draw_text(p, text.data);
}

static void draw_socket(struct picture *p, int socket)
{
	open_box(p, arena_printf(p->arena, "socket %d",
				 p->topology->levels[LEVEL_SOCKET].ids[socket]));
	VEC_EACH(node, &p->sockets[socket].inner)
		draw_node(p, *node);
	draw_caches(p, socket);
	draw_residents(p, &p->sockets[socket]);
	close_box(p);
}

static void add_count(struct buf *out, int count, const char *noun)
{
	buf_printf(out, "%s%d %s%s", out->size ? ", " : "", count, noun, count == 1 ? "" : "s");
}

static void draw_labelled(const struct picture *p, const char *label, const char *text)
{
	AUTO_BUF struct buf line = { 0 };

	add_one_line(&line, label);
	buf_puts(&line, *text ? ": " : "");
	add_one_line(&line, text);
	draw_text(p, buf_text(&line));
}

static void draw_settings(const struct picture *p)
{
	struct properties properties = { .arena = p->arena };

	properties_of_cpuid(p->machine, &properties);
	properties_of_workload(&p->machine->timeline, &properties);
	VEC_EACH(property, &properties)
		draw_labelled(p, property->name, property->value);
}

static void draw_heading(const struct picture *p)
{
	const struct topology *topology = p->topology;
	const int present = cpuset_count(&topology->present);
	AUTO_BUF struct buf counts = { 0 };

	draw_labelled(p, p->machine->name, p->machine->description);
	if (*p->machine->source)
		draw_labelled(p, "source", p->machine->source);
	if (*p->machine->cpuid)
		draw_labelled(p, "cpuid", p->machine->cpuid);
	if (p->machine->kernel != LINUX_DEFAULT || p->machine->release)
		draw_labelled(p, "kernel", machine_kernel_name(p->machine));
	draw_settings(p);
	add_count(&counts, topology->levels[LEVEL_SOCKET].count, "socket");
	add_count(&counts, (int)topology->nodes.n, "node");
	add_count(&counts, topology->levels[LEVEL_CORE].count, "core");
	add_count(&counts, present, "CPU");
	if (cpuset_count(&topology->online) < present)
		buf_printf(&counts, " (%d offline, marked *)",
			   present - cpuset_count(&topology->online));
	if (cpuset_count(&topology->possible) > present)
		buf_printf(&counts, " of %d possible", cpuset_count(&topology->possible));
	add_count(&counts, (int)p->machine->pmus.n, "PMU");
	print("%s\n\n", counts.data);
}

void show_machine(const struct machine *machine)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct picture p = { .machine = machine, .topology = &machine->topology, .arena = &arena };

	build_boxes(&p);
	VEC_EACH(pmu, &machine->pmus)
		place_pmu(&p, pmu);
	draw_heading(&p);
	for (int socket = 0; socket < machine->topology.levels[LEVEL_SOCKET].count; socket++)
		draw_socket(&p, socket);
	VEC_EACH(node, &machine->topology.nodes)
		if (node->group < 0) {
			open_node(&p, node, false);
			draw_text(&p, "no CPUs");
			close_box(&p);
		}
	if (p.whole.residents.n) {
		open_box(&p, "whole machine");
		draw_residents(&p, &p.whole);
		close_box(&p);
	}
}
