#include "capture/read/text/cpuinfo.h"

#include <ctype.h>

#define READ_AS "cpuinfo"

/* The keys that only /proc/cpuinfo has, so that one of them starts a reading. */
static const char telling_keys[] =
	"processor vendor_id cpu?family model?name cpu?cores physical?id CPU?implementer CPU?part "
	"mvendorid marchid hart";

/* The other keys, on all architectures. Any key that is padded with a tab will do too. */
static const char other_keys[] =
	"model stepping microcode cpu?MHz* cache?size siblings core?id *apicid fpu fpu_exception "
	"cpuid?level wp flags vmx?flags bugs bogomips* TLB?size clflush?size cache_alignment "
	"address?sizes power?management BogoMIPS Features CPU?architecture CPU?variant CPU?revision "
	"cpu clock revision isa hart?isa mmu uarch mimpid #?processors max?thread?id features "
	"facilities cache[0-9] processor?[0-9]* cpu?number book?id drawer?id dedicated address "
	"version identification machine";

/* These follow the last CPU. */
static const char trailer_keys[] = "Hardware Revision Serial Model timebase platform firmware MMU";

struct cpuinfo_field {
	const char *key;
	const char *value;
	const char *line;
};

/* A CPU's lines, or others that belong together. */
struct cpuinfo_block {
	int cpu; /* -1 if it is of no CPU, or does not say of which. */
	bool is_trailer;
	VEC(struct cpuinfo_field) fields;
};

struct cpuinfo_reader {
	struct paste *paste;
	VEC(struct cpuinfo_block) blocks;
	struct cpuset cpus;
	bool is_s390;
};

enum {
	MAX_KEY = 24,
	MAX_FIELDS = 128,
};

static const struct cpuinfo_field *find_field(const struct cpuinfo_block *block, const char *key)
{
	VEC_EACH(field, &block->fields)
		if (streq(field->key, key))
			return field;
	return NULL;
}

/* Cuts the line at its colon. @key has room for MAX_KEY bytes. Gives the value, or NULL. */
static const char *split_line(const char **line, char *key)
{
	const char *after_path = startswith(*line, "/proc/cpuinfo:");

	if (after_path)
		*line = after_path + strspn(after_path, DIGITS ":");

	const char *colon = strchr(*line, ':');
	size_t length = colon ? (size_t)(colon - *line) : 0;

	while (length && strchr(" \t", (*line)[length - 1]))
		length--;
	if (!length || length >= MAX_KEY)
		return NULL;
	memcpy(key, *line, length);
	key[length] = '\0';
	return colon + 1 + strspn(colon + 1, " \t");
}

static bool starts_reading(const char *key, const char *value)
{
	if (!*value || !(islower((unsigned char)*key) || startswith(key, "CPU ")))
		return false;
	if (streq(key, "processor"))
		return name_number(value, "", MAX_CPUS) >= 0;
	return fits_any(telling_keys, key) || (streq(key, "cpu") && startswith(value, "POWER"));
}

/* Linux prints nothing after the colon only for these two. Prose often does. */
static bool continues_reading(const char *line, const char *key, const char *value)
{
	const bool is_padded = line[strlen(key)] != ':';

	if (!*value)
		return fits_any("power?management bugs", key);
	if (streq(key, "processor"))
		return starts_reading(key, value);
	/* lscpu has these keys too, but no space before their colons. */
	if (fits_any(trailer_keys, key) || streq(key, "BogoMIPS"))
		return is_padded;
	return fits_any(telling_keys, key) || fits_any(other_keys, key) ||
	       line[strlen(key)] == '\t';
}

static struct cpuinfo_block *block_for(struct cpuinfo_reader *reader, const char *key,
				       const char *value)
{
	struct cpuinfo_block *last =
		reader->blocks.n ? &reader->blocks.at[reader->blocks.n - 1] : NULL;
	struct cpuinfo_block block = { .cpu = -1, .is_trailer = fits_any(trailer_keys, key) };

	if (fits_any("processor cpu?number", key))
		block.cpu = name_number(value, "", MAX_CPUS);
	else if (last && !find_field(last, key) && last->fields.n < MAX_FIELDS &&
		 (last->is_trailer || !block.is_trailer))
		return last;
	if (block.cpu >= 0 && cpuset_has(&reader->cpus, block.cpu)) {
		dump_note(reader->paste->dump,
			  "/proc/cpuinfo is given twice; the later one is used");
		reader->blocks.n = 0;
		reader->cpus = (struct cpuset){ 0 };
	}
	if (block.cpu >= 0)
		cpuset_add(&reader->cpus, block.cpu);
	return ARENA_PUSH(&reader->paste->arena, &reader->blocks, block);
}

/* Joins the lines into which mail has wrapped the list of flags at *@index. */
static const char *unwrap_flags(struct paste *paste, size_t *index, const char *value)
{
	AUTO_BUF struct buf flags = { 0 };

	buf_puts(&flags, value);
	for (const char *more; (more = paste_text(paste, *index + 1)) &&
			       !more[strspn(more, "abcdefghijklmnopqrstuvwxyz" DIGITS "_ ")];) {
		buf_printf(&flags, " %s", more);
		paste_take(paste, ++*index, READ_AS);
	}
	return arena_strdup(&paste->arena, buf_text(&flags));
}

/* Reads on from @first, over gaps and elisions, and gives the index of the first other line. */
static size_t read_lines(struct cpuinfo_reader *reader, size_t first)
{
	struct paste *paste = reader->paste;
	size_t index = first;

	for (; index < paste->lines.n && !paste_is(paste, index, LINE_COMMAND); index++) {
		const char *line = paste_text(paste, index);
		char key[MAX_KEY];

		if (!paste_is(paste, index, LINE_TEXT))
			continue;

		const char *value = line ? split_line(&line, key) : NULL;

		if (!value || !continues_reading(line, key, value))
			break;
		reader->is_s390 |= streq(value, "IBM/S390") || streq(key, "cpu number");
		paste_take(paste, index, READ_AS);
		if (fits_any("flags vmx?flags bugs Features", key))
			value = unwrap_flags(paste, &index, value);

		struct cpuinfo_block *block = block_for(reader, key, value);

		ARENA_PUSH(&paste->arena, &block->fields,
			   (struct cpuinfo_field){ .key = arena_strdup(&paste->arena, key),
						   .value = value,
						   .line = line });
	}
	return index;
}

/* Linux pads a key to column 16 with tabs, which a web page turns into spaces. */
static void print_field(const struct cpuinfo_reader *reader, const struct cpuinfo_field *field,
			struct buf *out)
{
	if (reader->is_s390) {
		buf_printf(out, "%s\n", field->line);
		return;
	}
	buf_puts(out, field->key);
	for (size_t column = strlen(field->key); column < 16; column = column / 8 * 8 + 8)
		buf_putc(out, '\t');
	buf_printf(out, ":%s%s\n", *field->value ? " " : "", field->value);
}

/* A CPU's block that was cut short takes the lines that it lacks from the @longest. */
static void print_cpu(const struct cpuinfo_reader *reader, const struct cpuinfo_block *block,
		      const struct cpuinfo_block *longest, int cpu, struct buf *out)
{
	if (!longest)
		longest = block;
	buf_printf(out, "processor\t: %d\n", cpu);
	VEC_EACH(usual, &longest->fields) {
		const struct cpuinfo_field *own = find_field(block, usual->key);

		if (!streq(usual->key, "processor"))
			print_field(reader, own ? own : usual, out);
	}
	VEC_EACH(own, &block->fields)
		if (!streq(own->key, "processor") && !find_field(longest, own->key))
			print_field(reader, own, out);
	buf_putc(out, '\n');
}

static void print_blocks(const struct cpuinfo_reader *reader, struct buf *out)
{
	const bool is_numbered = cpuset_count(&reader->cpus) > 0;
	const struct cpuinfo_block *longest = NULL;
	int count = 0;

	VEC_EACH(block, &reader->blocks)
		if (!block->is_trailer && (block->cpu >= 0 || !is_numbered) &&
		    (!longest || block->fields.n > longest->fields.n))
			longest = block;
	VEC_EACH(block, &reader->blocks) {
		if (reader->is_s390 || block->is_trailer) {
			VEC_EACH(field, &block->fields)
				print_field(reader, field, out);
			if (reader->is_s390)
				buf_putc(out, '\n');
		} else if (block->cpu >= 0) {
			print_cpu(reader, block, longest, block->cpu, out);
		} else if (!is_numbered && count < MAX_CPUS) {
			/* "grep 'model name'" prints a line for each CPU, but not their numbers. */
			print_cpu(reader, block, longest, count++, out);
		}
	}
}

void read_cpuinfo(struct paste *paste)
{
	struct cpuinfo_reader reader = { .paste = paste };
	AUTO_BUF struct buf text = { 0 };

	for (size_t i = 0; i < paste->lines.n;) {
		const char *line = paste_text(paste, i);
		char key[MAX_KEY];
		const char *value = line ? split_line(&line, key) : NULL;

		if (value && starts_reading(key, value))
			i = read_lines(&reader, i);
		else
			i++;
	}
	print_blocks(&reader, &text);
	if (!text.size)
		return;
	dump_put(paste->dump, paste->dump->tree->root, CPUINFO_PATH, TREE_FILE, text.data,
		 text.size);
	paste->facts++;
}
