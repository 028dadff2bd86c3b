#include "capture/read/text/lscpu.h"

#include <ctype.h>

#include "capture/cpu_tree.h"
#include "capture/read/text/lscpu_languages.h"

#define READ_AS "lscpu"

enum {
	MAX_LABEL = 64
};

static const struct lscpu_label {
	const char *patterns;
	enum summary_field field;
	const char *allowed; /* The characters of a value, or NULL for any. */
} labels[] = {
	{ .patterns = "Architecture",
	  .field = SUMMARY_ARCHITECTURE,
	  .allowed = LETTERS DIGITS "_" },
	{ .patterns = "Address?sizes", .field = SUMMARY_ADDRESS_SIZES },
	{ .patterns = "CPU(s)", .field = SUMMARY_CPUS, .allowed = DIGITS },
	{ .patterns = "On-line?CPU(s)?list", .field = SUMMARY_ONLINE, .allowed = DIGITS ",-" },
	{ .patterns = "Off-line?CPU(s)?list", .field = SUMMARY_OFFLINE, .allowed = DIGITS ",-" },
	{ .patterns = "Book(s)*", .field = SUMMARY_BOOKS, .allowed = DIGITS },
	{ .patterns = "Drawer(s)", .field = SUMMARY_DRAWERS, .allowed = DIGITS },
	{ .patterns = "Vendor?ID", .field = SUMMARY_VENDOR },
	{ .patterns = "Model?name", .field = SUMMARY_NAME },
	{ .patterns = "CPU?family", .field = SUMMARY_FAMILY, .allowed = DIGITS },
	{ .patterns = "Model", .field = SUMMARY_MODEL, .allowed = DIGITS "abcdefprv.() " },
	{ .patterns = "Stepping", .field = SUMMARY_STEPPING, .allowed = DIGITS "abcdefprx" },
	{ .patterns = "Machine?type", .field = SUMMARY_MACHINE_TYPE, .allowed = DIGITS },
	{ .patterns = "Thread(s)?per?core", .field = SUMMARY_THREADS, .allowed = DIGITS },
	{ .patterns = "Core(s)?per?socket Core(s)?per?cluster",
	  .field = SUMMARY_CORES,
	  .allowed = DIGITS },
	{ .patterns = "Cluster(s)", .field = SUMMARY_CLUSTERS, .allowed = DIGITS },
	{ .patterns = "Socket(s)* CPU?socket(s)", .field = SUMMARY_SOCKETS, .allowed = DIGITS },
	{ .patterns = "CPU?MHz", .field = SUMMARY_MHZ, .allowed = DIGITS ".," },
	{ .patterns = "CPU?max?MHz", .field = SUMMARY_MAX_MHZ, .allowed = DIGITS ".," },
	{ .patterns = "CPU?min?MHz", .field = SUMMARY_MIN_MHZ, .allowed = DIGITS ".," },
	{ .patterns = "CPU(s)?scaling?MHz", .field = SUMMARY_SCALING, .allowed = DIGITS "%" },
	{ .patterns = "CPU?dynamic?MHz", .field = SUMMARY_DYNAMIC_MHZ, .allowed = DIGITS },
	{ .patterns = "CPU?static?MHz", .field = SUMMARY_STATIC_MHZ, .allowed = DIGITS },
	{ .patterns = "BogoMIPS", .field = SUMMARY_BOGOMIPS, .allowed = DIGITS ".," },
	{ .patterns = "Flags", .field = SUMMARY_FLAGS },
	{ .patterns = "Hypervisor?vendor", .field = SUMMARY_HYPERVISOR },
};

/* Lines that say nothing which a profile keeps. */
static const char unused_labels[] =
	"CPU?op-mode(s) Byte?Order BIOS?* NUMA NUMA?node(s) Frequency?boost "
	"Virtualization* Hypervisor* Caches?* Vulnerabilit* Dispatching?mode Physical?* Microcode?version";

static const struct lscpu_label *find_label(const char *label)
{
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (fits_any(labels[i].patterns, label))
			return &labels[i];
	return NULL;
}

void lscpu_start(struct dump *dump)
{
	struct cpu_summary *summary = &dump->summary;

	if (!summary->values[0][SUMMARY_THREADS] && !summary->values[0][SUMMARY_SOCKETS])
		return;
	dump_note(dump, "lscpu is given twice; the later one is used");
	dump_forget_summary(dump);
}

/* "640 KiB (16 instances)", or in older versions "1.5 MiB" for all and "32K" for each. */
static bool add_cache(struct dump *dump, const char *name, const char *value)
{
	struct cpu_summary *summary = &dump->summary;
	AUTO_FREE char *number = xstrndup(value, strspn(value, DIGITS ".,"));
	const char *unit = value + strlen(number) + strspn(value + strlen(number), " ");
	const char *units = "KMG";
	const char *power = *unit ? strchr(units, *unit) : NULL;
	const char *instances = strchr(unit, '(');
	double size;

	if (strchr(number, ','))
		*strchr(number, ',') = '.';
	if (!power || !parse_double(number, &size) || size > 1e9)
		return false;

	struct summary_cache cache = {
		.name = arena_strdup(&dump->tree->arena, name),
		.kib = (uint64_t)(size * (double)BIT(10 * (power - units)) + 0.5),
		.is_total = unit[1] == 'i',
	};
	int index = 0;

	if (instances)
		cache.instances =
			(int)MIN(strtoul(instances + 1, NULL, 10), (unsigned long)MAX_CPUS);
	while (index < summary->cache_count && !streq(summary->caches[index].name, name))
		index++;
	if (index == MAX_SUMMARY_CACHES)
		return false;
	summary->caches[index] = cache;
	summary->cache_count = MAX(summary->cache_count, index + 1);
	return true;
}

static bool add_node(struct dump *dump, const char *label, const char *value)
{
	const unsigned long node = strtoul(label + strlen("NUMA node"), NULL, 10);
	struct error ignored;
	struct cpuset cpus;

	if (node >= MAX_NODES || cpuset_parse(value, &cpus, &ignored) < 0)
		return false;
	dump->topology_is_partial = true;
	cpu_tree_put_list(dump, &cpus, NODE_PATH "/node%lu/cpulist", node);
	return true;
}

/* On Arm, lscpu repeats its lines for each kind of core. On x86, that is another machine. */
static void add_field(struct dump *dump, enum summary_field field, const char *value)
{
	struct cpu_summary *summary = &dump->summary;
	const char *const *last = summary->values[summary->last_kind];
	const bool repeats = (field == SUMMARY_NAME || field == SUMMARY_VENDOR) &&
			     last[SUMMARY_NAME] && last[field];

	if (repeats && last[SUMMARY_FAMILY] && !streq(last[field], value)) {
		lscpu_start(dump);
	} else if (repeats && !last[SUMMARY_FAMILY] && last[SUMMARY_CORES] &&
		   summary->last_kind + 1 < MAX_CPU_KINDS) {
		summary->values[++summary->last_kind][SUMMARY_VENDOR] = last[SUMMARY_VENDOR];
	}
	summary->values[field < SUMMARY_VENDOR ? 0 : summary->last_kind][field] =
		arena_strdup(&dump->tree->arena, value);
}

bool lscpu_add(struct dump *dump, const char *label, const char *value)
{
	const struct lscpu_label *known = find_label(label);
	AUTO_FREE char *first_word = xstrndup(label, strcspn(label, " "));

	if (is_cache_name(first_word) && (streq(label, first_word) || endswith(label, " cache")))
		return add_cache(dump, first_word, value);
	if (fits_any("NUMA?node[0-9]*?CPU(s)", label))
		return add_node(dump, label, value);
	if (!known)
		return fits_any(unused_labels, label);
	if (streq(value, "-") && known->field != SUMMARY_NAME)
		return true;
	if (!*value || (known->allowed && value[strspn(value, known->allowed)]))
		return false;
	if (known->field == SUMMARY_ARCHITECTURE)
		lscpu_start(dump);
	add_field(dump, known->field, value);
	return true;
}

/* Cuts a line at its colon, or a Markdown table's row at its bars. Gives the value, or NULL. */
static const char *split_line(const char *line, char label[MAX_LABEL])
{
	const char *start = line + strspn(line, "|# ");
	size_t length = strcspn(start, *line == '|' ? ":|" : ":");
	const char *value = start + length;

	while (length && start[length - 1] == ' ')
		length--;
	if (!*value || length >= MAX_LABEL || (isascii(*start) && !isupper((unsigned char)*start)))
		return NULL;
	memcpy(label, start, length);
	label[length] = '\0';
	return value + strspn(value, ":| \t");
}

static bool is_label(const char *label)
{
	return find_label(label) || fits_any(unused_labels, label) ||
	       fits_any("L[1-9] L[1-9][di] L[1-9]*?cache NUMA?node*", label);
}

/* As split_line(), with the label in English. It sets *@is_foreign if that was not so. */
static const char *split_in_english(const char *line, char label[MAX_LABEL], bool *is_foreign)
{
	const char *value = line ? split_line(line, label) : NULL;

	if (value && lscpu_translate(label, MAX_LABEL))
		*is_foreign = true;
	/* Chinese and Japanese have no plural. Elsewhere, this label is too common to trust. */
	if (value && *is_foreign && streq(label, "CPU"))
		memcpy(label, "CPU(s)", sizeof("CPU(s)"));
	return value;
}

/* A form in a bug tracker may ask for "Model" or "Architecture" too, but not for two of lscpu's. */
static bool starts_output(const struct paste *paste, size_t index, const char *label)
{
	const char *next = paste_text(paste, paste_skip_gap(paste, index + 1));
	char next_label[MAX_LABEL];

	if (!is_label(label))
		return false;
	return paste_command(paste, index, "lscpu") || strstr(label, "(s)") ||
	       fits_any("Vendor?ID CPU?family Model?name", label) ||
	       (next && split_line(next, next_label) && is_label(next_label));
}

/*
 * Joins the lines into which the list of flags at *@index was wrapped. Some versions of lscpu cut
 * it in the middle of words, so that all its lines but the last have one length.
 */
static void unwrap_flags(struct paste *paste, size_t *index, const char *value, struct buf *out)
{
	const size_t first = *index;
	bool is_cut_evenly = true;

	for (const char *more; (more = paste_text(paste, *index + 1)) &&
			       !more[strspn(more, "abcdefghijklmnopqrstuvwxyz" DIGITS "_ ")];)
		paste_take(paste, ++*index, READ_AS);

	size_t width = strlen(value);

	for (size_t i = first + 1; i < *index; i++)
		width = MAX(width, strlen(paste->lines.at[i].text));
	for (size_t i = first + 1; i < *index; i++)
		is_cut_evenly &= strlen(paste->lines.at[i].text) + 2 >= width;
	is_cut_evenly &= *index > first + 1 && strlen(value) + 1 >= width;
	buf_puts(out, value);

	size_t last_length = strlen(value);

	for (size_t i = first + 1; i <= *index; i++) {
		const struct paste_line *line = &paste->lines.at[i];
		const bool starts_with_space = line->indent > paste->lines.at[*index].indent ||
					       line->indent > paste->lines.at[first + 1].indent;

		if (!is_cut_evenly || last_length < width || starts_with_space)
			buf_putc(out, ' ');
		buf_puts(out, line->text);
		last_length = strlen(line->text) + (starts_with_space ? 1 : 0);
	}
}

/* Reads the line at *@index, and any that go on with it. */
static void read_line(struct paste *paste, size_t *index, const char *label, const char *value)
{
	AUTO_BUF struct buf whole = { 0 };
	const size_t first = *index;

	if (streq(label, "Flags"))
		unwrap_flags(paste, index, value, &whole);
	else
		buf_add(&whole, value, strcspn(value, "|"));
	buf_puts(&whole, "");
	if (!lscpu_add(paste->dump, label, text_trim(whole.data)))
		return;
	paste_take(paste, first, READ_AS);
	if (!fits_any(unused_labels, label))
		paste->facts++;
}

/* Reads on from @first, over gaps and elisions, and gives the index of the first other line. */
static size_t read_output(struct paste *paste, size_t first)
{
	const struct typed_command *lscpu = paste_command(paste, first, "lscpu");
	bool is_cut = lscpu && lscpu->is_filtered;
	bool has_start = false;
	bool has_end = false;
	bool is_foreign = false;
	int list_indent = -1; /* Of the heading "Vulnerabilities:", whose entries have any label. */
	size_t index = first;

	for (; index < paste->lines.n && !paste_is(paste, index, LINE_COMMAND); index++) {
		const char *line = paste_text(paste, index);
		char label[MAX_LABEL];

		is_cut |= paste_is(paste, index, LINE_ELISION);
		if (!paste_is(paste, index, LINE_TEXT))
			continue;
		if (line && list_indent >= 0 && paste->lines.at[index].indent > list_indent) {
			paste_take(paste, index, READ_AS);
			continue;
		}

		const char *value = split_in_english(line, label, &is_foreign);

		if (value && is_foreign && !is_label(label))
			continue;
		if (!value || !is_label(label))
			break;
		has_start |= streq(label, "Byte Order");
		has_end |= fits_any("Vulnerabilit* NUMA?node0*", label);
		list_indent =
			startswith(label, "Vulnerabilit") ? paste->lines.at[index].indent : -1;
		read_line(paste, &index, label, value);
	}
	paste->dump->summary.is_whole |= has_start && has_end && !is_cut;
	return index;
}

void read_lscpu(struct paste *paste)
{
	for (size_t i = 0; i < paste->lines.n;) {
		char label[MAX_LABEL];
		bool is_foreign = false;

		if (split_in_english(paste_text(paste, i), label, &is_foreign) &&
		    (is_foreign || starts_output(paste, i, label)))
			i = read_output(paste, i);
		else
			i++;
	}
}
