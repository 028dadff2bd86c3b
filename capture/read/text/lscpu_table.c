#include "capture/read/text/lscpu_table.h"

#include "capture/cpu_tree.h"

enum {
	MAX_COLUMNS = 32
};

/* A column whose numbers group the CPUs. */
struct table_column {
	const char *name;
	struct cpuset cpus; /* Those that have a number in it. */
	int64_t ids[MAX_CPUS];
};

struct cpu_table {
	struct arena arena;
	struct cpuset present;
	struct cpuset offline;
	VEC(struct table_column *) columns;
};

struct cpu_table *cpu_table_new(void)
{
	return xcalloc(1, sizeof(struct cpu_table));
}

static struct table_column *find_column(const struct cpu_table *table, const char *name)
{
	VEC_EACH(column, &table->columns)
		if (strcaseeq((*column)->name, name))
			return *column;
	return NULL;
}

static void add_cell(struct cpu_table *table, int cpu, const char *name, const char *cell)
{
	struct table_column *column = find_column(table, name);
	const int id = name_number(cell, "", INT32_MAX);

	if (strcaseeq(name, "online") && fits_any("no N false", cell))
		cpuset_add(&table->offline, cpu);
	if (id < 0 || (!column && table->columns.n == MAX_COLUMNS))
		return;
	if (!column) {
		column = arena_alloc(&table->arena, 1, sizeof(*column));
		column->name = arena_strdup(&table->arena, name);
		ARENA_PUSH(&table->arena, &table->columns, column);
	}
	cpuset_add(&column->cpus, cpu);
	column->ids[cpu] = id;
}

bool cpu_table_add(struct cpu_table *table, const struct strings *columns,
		   const struct strings *cells)
{
	int cpu = -1;

	for (size_t i = 0; i < MIN(columns->n, cells->n); i++)
		if (strcaseeq(columns->at[i], "cpu"))
			cpu = name_number(cells->at[i], "", MAX_CPUS);
	if (cpu < 0 || cells->n < 2)
		return false;
	cpuset_add(&table->present, cpu);
	for (size_t i = 0; i < MIN(columns->n, cells->n); i++) {
		/* The caches share one column, with colons between. */
		AUTO_FREE char *names_copy = xstrdup(columns->at[i]);
		AUTO_FREE char *values_copy = xstrdup(cells->at[i]);
		char *names = names_copy;
		char *values = values_copy;

		while (names && values) {
			const char *name = strsep(&names, ":");

			add_cell(table, cpu, name, strsep(&values, ":"));
		}
	}
	return true;
}

/* With "--physical", the ids of cores start over on each socket. */
static void put_level(const struct cpu_table *table, enum level level, struct dump *dump)
{
	struct table_column *column = find_column(table, level_names[level]);
	const struct table_column *sockets = find_column(table, "socket");
	struct cpuset group;

	if (!column)
		return;
	CPUSET_EACH(cpu, &column->cpus)
		if (level == LEVEL_CORE && sockets)
			column->ids[cpu] |= sockets->ids[cpu] << 32;
	for (int first; (first = cpus_next_group(&column->cpus, column->ids, &group)) >= 0;) {
		const int id = (int)(column->ids[first] & INT32_MAX);

		if (level != LEVEL_NODE)
			cpu_tree_put_group(dump, level, &group, id);
		else if (id < MAX_NODES)
			cpu_tree_put_list(dump, &group, NODE_PATH "/node%d/cpulist", id);
	}
}

static void put_caches(const struct cpu_table *table, struct dump *dump)
{
	struct cpuset group;
	int index = 0;

	VEC_EACH(each, &table->columns) {
		struct table_column *column = *each;

		if (!is_cache_name(column->name) || index == MAX_SUMMARY_CACHES)
			continue;
		while (cpus_next_group(&column->cpus, column->ids, &group) >= 0)
			cpu_tree_put_cache(dump, &group, index, column->name, 0);
		index++;
	}
}

/* A CPU whose row was left out shares whatever the rows on both sides of it share. */
static void fill_gaps(struct table_column *column, const struct cpuset *shown)
{
	int before = -1;

	CPUSET_EACH(after, shown) {
		const bool is_shared = before >= 0 && cpuset_has(&column->cpus, before) &&
				       cpuset_has(&column->cpus, after) &&
				       column->ids[before] == column->ids[after];

		for (int cpu = before + 1; is_shared && cpu < after; cpu++) {
			cpuset_add(&column->cpus, cpu);
			column->ids[cpu] = column->ids[after];
		}
		before = after;
	}
}

void cpu_table_finish(struct cpu_table *table, struct dump *dump, bool is_whole)
{
	static const enum level levels[] = { LEVEL_CORE,   LEVEL_CLUSTER, LEVEL_NODE,
					     LEVEL_SOCKET, LEVEL_BOOK,    LEVEL_DRAWER };
	const int count = cpuset_last(&table->present) + 1;
	const struct cpuset all = cpus_up_to(count);

	/* Gaps in the numbers are offline CPUs, which -p leaves out. */
	if (count && is_whole) {
		struct cpuset online = table->present;

		cpuset_subtract(&online, &table->offline);
		cpu_tree_put_list(dump, &all, CPU_PATH "/present");
		cpu_tree_put_list(dump, &online, CPU_PATH "/online");
	}
	VEC_EACH(column, &table->columns)
		if (!is_whole)
			fill_gaps(*column, &table->present);
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		put_level(table, levels[i], dump);
	put_caches(table, dump);
	dump->topology_is_partial |= count > 0;
	arena_free(&table->arena);
	free(table);
}

/* -p puts commas between its cells, and leaves some empty. */
static struct strings split_cells(struct arena *arena, const char *line, bool has_commas)
{
	struct strings cells = { 0 };
	char *rest = arena_strdup(arena, line);

	while (cells.n < MAX_COLUMNS) {
		const char *cell = has_commas ? strsep(&rest, ",") : text_next(&rest, SPACES "|");

		if (!cell)
			break;
		ARENA_PUSH(arena, &cells, cell);
	}
	return cells;
}

static bool is_heading(const char *line)
{
	return (strstr(line, "CPU") || strstr(line, "Cpu")) && !strstr(line, "(s)") &&
	       !strstr(line, ": ") &&
	       (strstr(line, "CORE") || strstr(line, "SOCKET") || strstr(line, "NODE") ||
		strstr(line, ",Core") || strstr(line, ",Socket") || strstr(line, ",Node"));
}

/* Reads the rows below the heading at @heading, and gives the index of the last. */
static size_t read_rows(struct paste *paste, size_t heading)
{
	AUTO_ARENA struct arena arena = { 0 };
	const char *names = paste_text(paste, heading);
	const bool has_commas = strchr(names, ',');
	const struct strings columns = split_cells(&arena, names + strspn(names, "# "), has_commas);
	const struct typed_command *lscpu = paste_command(paste, heading, "lscpu");
	struct cpu_table *table = cpu_table_new();
	bool is_whole = !lscpu || !lscpu->is_filtered;
	size_t last = heading;

	for (size_t i = heading + 1; i < paste->lines.n; i++) {
		const char *line = text_or_empty(paste_text(paste, i));
		const struct strings cells = split_cells(&arena, line, has_commas);

		if (paste_is(paste, i, LINE_ELISION)) {
			is_whole = false;
		} else if (cpu_table_add(table, &columns, &cells)) {
			paste_take(paste, i, "lscpu's table");
			paste_take(paste, heading, "lscpu's table");
			paste->facts++;
			last = i;
		} else if (!paste_is(paste, i, LINE_BLANK) && !startswith(line, "|-") &&
			   !startswith(line, "| -")) {
			break;
		}
	}
	cpu_table_finish(table, paste->dump, is_whole);
	return last;
}

void read_lscpu_table(struct paste *paste)
{
	for (size_t i = 0; i < paste->lines.n; i++)
		if (paste_text(paste, i) && is_heading(paste_text(paste, i)))
			i = read_rows(paste, i);
}
