#include "capture/read/text/readers.h"

#include "capture/read/script.h"
#include "capture/read/store.h"
#include "capture/read/text/cat.h"
#include "capture/read/text/cpuid.h"
#include "capture/read/text/cpuinfo.h"
#include "capture/read/text/dmesg.h"
#include "capture/read/text/find.h"
#include "capture/read/text/grep.h"
#include "capture/read/text/line_notes.h"
#include "capture/read/text/loop.h"
#include "capture/read/text/ls.h"
#include "capture/read/text/lscpu.h"
#include "capture/read/text/lscpu_json.h"
#include "capture/read/text/lscpu_table.h"
#include "capture/read/text/markup.h"
#include "capture/read/text/missing.h"
#include "capture/read/text/numactl.h"
#include "capture/read/text/perf_header.h"
#include "capture/read/text/perf_list.h"
#include "capture/read/text/prompts.h"
#include "capture/read/text/sysctl.h"
#include "capture/read/text/titles.h"
#include "capture/read/text/tree.h"
#include "capture/read/text/uname.h"

/* Those that know their lines for sure come first, and those that go by context last. */
static void (*const readers[])(struct paste *paste) = {
	read_cpuid,   read_lscpu_json, read_cpuinfo, read_lscpu, read_lscpu_table,
	read_numactl, read_dmesg,      read_sysctl,  read_uname, read_tree_drawing,
	read_loop,    read_grep,       read_titles,  read_ls,    read_find,
	read_cat,     read_missing,
};

/* A line is not read if the dump had no use for any of the files that it shows. */
static void unmark_useless_lines(struct paste *paste)
{
	AUTO_MAP struct map useful = { 0 };
	AUTO_MAP struct map useless = { 0 };

	VEC_EACH(file, &paste->shown.all)
		map_add_bytes(file->is_stored ? &useful : &useless, &file->line,
			      sizeof(file->line));
	VEC_EACH(line, &paste->lines)
		if (line->read_as && map_get_bytes(&useless, &line->number, sizeof(line->number)) &&
		    !map_get_bytes(&useful, &line->number, sizeof(line->number)))
			line->read_as = NULL;
}

static void note_lines(const struct paste *paste, const char *name)
{
	AUTO_BUF struct buf read = { 0 };
	AUTO_BUF struct buf unread = { 0 };

	buf_printf(&read, "%s: read ", name);
	line_notes_print_read(paste, &read);
	dump_note_lines(paste->dump, read.data);
	buf_printf(&unread, "%s: did not read ", name);

	const size_t start = unread.size;

	line_notes_print_unread(paste, &unread);
	if (unread.size > start)
		dump_note_lines(paste->dump, unread.data);
}

static int refuse_useless(const struct paste *paste, struct error *err)
{
	AUTO_BUF struct buf lines = { 0 };
	AUTO_BUF struct buf seen = { 0 };

	line_notes_print_unread(paste, &lines);
	if (lines.size) {
		buf_puts(&seen, "no reader knows ");
		text_make_safe(&seen, lines.data);
	} else if (paste_skip_gap(paste, 0) == paste->lines.n) {
		buf_puts(&seen, "it is empty");
	} else {
		buf_puts(&seen, "it shows no output that describes a machine");
	}
	if (paste->dump->notes.n)
		buf_printf(&seen, "; %s", paste->dump->notes.at[paste->dump->notes.n - 1]);
	return error_set(
		err, -ENOENT,
		"nothing usable: %.600s; ask for the output of 'LC_ALL=C lscpu; uname -r; grep -r . /" BUS_PATH
		"/*/', or of the script that 'pmufs capture --script' prints",
		seen.data);
}

static int read_lines(struct paste *paste, const char *name, char *text, struct error *err)
{
	markup_split_lines(paste, text);
	prompts_find_commands(paste);

	const int r = read_perf_header(paste, err);

	if (r < 0)
		return r;
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		readers[i](paste);
	paste->facts += store_shown_files(&paste->shown, paste->dump);
	/* This one needs to know which PMUs the others found. */
	read_perf_list(paste);
	unmark_useless_lines(paste);
	if (!paste->facts)
		return refuse_useless(paste, err);
	note_lines(paste, name);
	return 0;
}

int read_paste(struct dump *dump, const char *name, const char *data, size_t size,
	       struct error *err)
{
	AUTO_BUF struct buf text = { 0 };
	AUTO_PASTE struct paste paste = { .dump = dump };

	buf_puts(&text, "");
	script_drop_fillers(data, size, &text);
	if (script_output_is_cut(text.data, text.size))
		return error_set(
			err, -EINVAL,
			"the dump is truncated: its last line is missing; ask for it as an attachment");
	if (startswith(text.data, SCRIPT_FIRST_LINE "\n")) {
		script_read_output(&paste.shown, text.data, text.size);
		if (!store_shown_files(&paste.shown, dump))
			return refuse_useless(&paste, err);
		return 0;
	}
	if (strlen(text.data) < text.size)
		return error_set(
			err, -EINVAL,
			"a NUL byte: it is UTF-16, or a binary file that is no whole tar, cpio or zip archive; save a text as UTF-8");
	return read_lines(&paste, name, text.data, err);
}
