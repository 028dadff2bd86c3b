#include "capture/emit/cpuinfo.h"

#include <ctype.h>

#include "capture/emit/cpu_files.h"
#include "capture/emit/ini.h"
#include "emu/machine/cpuinfo.h"

/* Keys whose values follow from the topology. */
static const struct {
	const char *key;
	const char *placeholder;
} derived[] = {
	{ .key = "core id", .placeholder = "core_id" },
	{ .key = "physical id", .placeholder = "socket_id" },
	{ .key = "siblings", .placeholder = "siblings" },
	{ .key = "cpu cores", .placeholder = "cores" },
	{ .key = "# processors", .placeholder = "online" },
};

struct cpuinfo_writer {
	const struct dump_topology *topo;
	struct profile_text *text;
	struct arena *arena;
	struct strings lines;
	struct map names; /* Of the placeholders that are taken. */
	struct cpu_place place;
	struct placeholders placeholders;
	size_t *starts; /* By CPU: the first line of its block in this run, plus one. */
	bool after_block;
};

static bool is_serial(const char *line)
{
	return startswith_nocase(line, "serial");
}

/* IBM Z's "identification" is made from the machine's serial number. */
static void blank_identification(char *line, bool *changed)
{
	char *at = strstr(line, "identification");

	if (!at)
		return;
	at += strlen("identification");
	for (at += strspn(at, " \t:="); isxdigit((unsigned char)*at); *at++ = '0')
		*changed |= *at != '0';
}

static void split(struct cpuinfo_writer *c, const char *text)
{
	struct arena *arena = c->arena;
	char *rest = arena_strdup(arena, text);
	bool changed = false;

	for (char *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
		blank_identification(line, &changed);
		changed |= is_serial(line);
		if (!is_serial(line))
			ARENA_PUSH(arena, &c->lines, line);
	}
	if (changed)
		dump_note(c->topo->dump, "skipped the serial number in /proc/cpuinfo");
}

/* The CPU whose block @line starts, or -1. @length gets that of the text before the number. */
static int block_cpu(const char *line, size_t *length)
{
	const char *rest = startswith(line, "processor");

	if (!rest)
		rest = startswith(line, "cpu number");
	if (!rest)
		return -1;
	rest += strspn(rest, " \t:");
	*length = (size_t)(rest - line);

	AUTO_FREE char *digits = xstrndup(rest, strspn(rest, "0123456789"));

	return name_number(digits, "", MAX_CPUS);
}

static const char *line_at(const struct cpuinfo_writer *c, size_t index)
{
	return index < c->lines.n ? c->lines.at[index] : "";
}

static bool starts_like(const struct cpuinfo_writer *c, size_t index, size_t first)
{
	size_t length;

	return block_cpu(line_at(c, index), &length) >= 0 &&
	       *line_at(c, index) == *line_at(c, first);
}

/* The lines of one block. A machine with one CPU has no second block to tell. */
static size_t find_period(const struct cpuinfo_writer *c, size_t first)
{
	size_t end = first + 1;

	while (end < c->lines.n && !starts_like(c, end, first))
		end++;
	if (end < c->lines.n)
		return end - first;
	for (end = first + 1; *line_at(c, end);)
		end++;
	return end + 1 - first;
}

static void put_line(struct cpuinfo_writer *c, const char *key, const char *text)
{
	struct buf *out = &c->text->cpuinfo;

	buf_printf(out, "%s =%s", key, *text ? " " : "");
	for (const char *at = text; *at; at++)
		if (*at == '\t')
			buf_puts(out, "\\t");
		else if (*at < ' ' || *at > '~' || strchr("\\\"#;", *at) ||
			 (*at == ' ' && (at == text || !at[1])))
			buf_printf(out, "\\x%02x", (unsigned char)*at);
		else
			buf_putc(out, *at);
	buf_putc(out, '\n');
}

/* Up to and with the colon and its space. */
static size_t head_length(const char *line)
{
	const char *colon = strchr(line, ':');

	if (!colon)
		return 0;
	if (colon[1] == ' ')
		colon++;
	return (size_t)(colon - line) + 1;
}

static const char *derived_name(const char *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(derived); i++) {
		const char *rest = startswith(line, derived[i].key);

		if (rest && rest[strspn(rest, " \t")] == ':')
			return derived[i].placeholder;
	}
	return NULL;
}

static bool gives(struct cpuinfo_writer *c, const char *name, int cpu, const char *value)
{
	AUTO_BUF struct buf text = { 0 };

	c->place.cpu = cpu;
	return c->placeholders.fill(c->placeholders.context, name, &text) &&
	       streq(text.data, value);
}

static bool gives_all(struct cpuinfo_writer *c, const char *name, const char *const *values)
{
	CPUSET_EACH(cpu, &c->topo->online)
		if (values[cpu] && !gives(c, name, cpu, values[cpu]))
			return false;
	return true;
}

static const char *new_name(struct cpuinfo_writer *c, const char *line)
{
	char *base = arena_copy(c->arena, line, MIN(strcspn(line, ":"), (size_t)32));

	base = text_trim(base);
	for (char *at = base; *at; at++)
		*at = isalnum((unsigned char)*at) ? (char)tolower((unsigned char)*at) : '_';

	const char *name = base;

	if (!*name || map_get(&c->names, name) ||
	    fits_any("cpu core_id socket_id node siblings cores online", name))
		name = arena_printf(c->arena, "%s-%zu", base, c->names.count + 1);
	map_add(&c->names, name);
	return name;
}

/* Appends the text or the placeholder that gives each CPU its value. */
static void put_values(struct cpuinfo_writer *c, const char *line, const char **values,
		       const char *usual, struct buf *out)
{
	const char *name = derived_name(line);
	bool is_same = true;

	CPUSET_EACH(cpu, &c->topo->online)
		is_same &= !values[cpu] || streq(values[cpu], usual);
	if (name && (c->topo->dump->cpuinfo_is_pattern || gives_all(c, name, values))) {
		buf_printf(out, "{%s}", name);
	} else if (is_same) {
		ini_put_literal(out, usual, strlen(usual));
	} else if (gives_all(c, "cpu", values)) {
		buf_puts(out, "{cpu}");
	} else {
		/*
		 * A CPU that is offline, or that a paste left out, takes after the one before it.
		 */
		CPUSET_EACH(cpu, &c->topo->present) {
			if (values[cpu])
				usual = values[cpu];
			values[cpu] = arena_printf(c->arena, "%s\n", usual);
		}
		name = new_name(c, line);
		emit_per_cpu(c->topo, c->text, arena_printf(c->arena, "info.%s", name), values);
		buf_printf(out, "{%s}", name);
	}
}

/* A block's first line, after the CPU's number. */
static const char *after_number(const char *line)
{
	size_t length = 0;

	block_cpu(line, &length);
	return line + length + strspn(line + length, "0123456789");
}

/* Writes the line that stands @column lines into each block of the run that starts at @first. */
static void put_column(struct cpuinfo_writer *c, size_t first, size_t column)
{
	AUTO_FREE const char **values = xcalloc((size_t)c->topo->cpu_limit, sizeof(*values));
	const char *line = line_at(c, first + column);
	size_t head = head_length(line);
	AUTO_BUF struct buf text = { 0 };

	CPUSET_EACH(cpu, &c->topo->present)
		if (c->starts[cpu]) {
			values[cpu] = line_at(c, c->starts[cpu] - 1 + column);
			if (strncmp(values[cpu], line, head) != 0)
				head = 0;
		}
	if (column == 0)
		block_cpu(line, &head);
	ini_put_literal(&text, line, head);
	CPUSET_EACH(cpu, &c->topo->present)
		if (values[cpu])
			values[cpu] = column ? values[cpu] + head : after_number(values[cpu]);
	if (column == 0)
		buf_puts(&text, "{cpu}");
	put_values(c, line, values, column ? line + head : after_number(line), &text);
	put_line(c, "each", buf_text(&text));
}

/* Gives the index of the line after the run; or @first, if its blocks are not of one shape. */
static size_t put_run(struct cpuinfo_writer *c, size_t first)
{
	const size_t period = find_period(c, first);
	size_t end = first;
	size_t length;

	memset(c->starts, 0, MAX_CPUS * sizeof(*c->starts));
	for (; starts_like(c, end, first); end += period)
		c->starts[block_cpu(line_at(c, end), &length)] = end + 1;
	for (size_t i = first; i < c->lines.n; i++)
		if (starts_like(c, i, first) && (i >= end || (i - first) % period))
			return first;
	/* Two runs with no line between would be read as one. */
	if (c->after_block)
		return first;
	CPUSET_EACH(cpu, &c->topo->online)
		if (!c->starts[cpu] && !c->topo->dump->cpuinfo_is_pattern) {
			dump_note(
				c->topo->dump,
				"guessed: what /proc/cpuinfo says of CPU %d and others that it lacks",
				cpu);
			break;
		}
	for (size_t column = 0; column < period; column++)
		put_column(c, first, column);
	return end;
}

static void put_single(struct cpuinfo_writer *c, const char *line)
{
	const size_t head = head_length(line);
	const bool counts = streq(text_or_empty(derived_name(line)), "online") &&
			    gives(c, "online", cpuset_next(&c->topo->online, 0), line + head);
	AUTO_BUF struct buf text = { 0 };

	if (counts) {
		ini_put_literal(&text, line, head);
		buf_puts(&text, "{online}");
	} else {
		ini_put_literal(&text, line, strlen(line));
	}
	put_line(c, "line", buf_text(&text));
}

void emit_cpuinfo(const struct dump_topology *topo, const struct topology *loaded,
		  struct profile_text *text)
{
	const struct tree_node *file = dump_find(topo->dump, CPUINFO_PATH);
	AUTO_ARENA struct arena arena = { 0 };
	struct cpuinfo_writer c = { .topo = topo, .text = text, .arena = &arena };
	bool blocks_are_alike = true;
	size_t length;

	if (!file) {
		dump_note(topo->dump, "guessed: /proc/cpuinfo");
		return;
	}
	split(&c, file->data);
	c.placeholders = cpu_placeholders(loaded, &loaded->online, &c.place, &arena);
	c.starts = arena_alloc(&arena, MAX_CPUS, sizeof(*c.starts));
	for (size_t i = 0; i < c.lines.n;) {
		if (blocks_are_alike && block_cpu(c.lines.at[i], &length) >= 0) {
			const size_t end = put_run(&c, i);

			if (end > i) {
				c.after_block = true;
				i = end;
				continue;
			}
			dump_note(
				topo->dump,
				"/proc/cpuinfo is kept line by line, and will not follow hotplug: its blocks differ in shape");
			blocks_are_alike = false;
		}
		c.after_block = false;
		put_single(&c, c.lines.at[i++]);
	}
	map_free(&c.names);
}
