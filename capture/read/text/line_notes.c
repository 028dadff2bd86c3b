#include "capture/read/text/line_notes.h"

enum {
	RUNS_IN_A_NOTE = 8,
	QUOTED_BYTES = 24,
};

/* Lines that follow each other, with the same fate. */
struct line_run {
	const struct paste_line *first;
	const struct paste_line *last;
};

/* The run that starts at or after *@index, which is moved past it. False if there is none. */
static bool next_run(const struct paste *paste, size_t *index, struct line_run *run)
{
	*run = (struct line_run){ 0 };
	for (; *index < paste->lines.n; ++*index) {
		const struct paste_line *line = &paste->lines.at[*index];

		if (line->kind != LINE_TEXT) {
			/* What was not read is named block by block. */
			if (run->first && !run->first->read_as && line->kind != LINE_BLANK &&
			    line->kind != LINE_ELISION)
				break;
			continue;
		}
		if (!run->first)
			run->first = run->last = line;
		if (!streq(text_or_empty(line->read_as), text_or_empty(run->first->read_as)))
			break;
		run->last = line;
	}
	return run->first != NULL;
}

static void print_unread_run(const struct line_run *run, struct buf *out)
{
	const struct paste_line *line = run->first;
	size_t length = strnlen(line->text, QUOTED_BYTES);

	/* Only a line right below a command is surely its output. */
	if (line->command && *line->command->tool && line[-1].kind == LINE_COMMAND) {
		buf_printf(out, " (the output of %.40s)", line->command->tool);
		return;
	}
	/* Don't cut a character of several bytes in two. */
	while (length && (line->text[length] & 0xc0) == 0x80)
		length--;
	buf_printf(out, " (\"%.*s%s\")", (int)length, line->text, line->text[length] ? "..." : "");
}

static void print_runs(const struct paste *paste, bool were_read, struct buf *out)
{
	struct line_run run;
	size_t count = 0;

	for (size_t index = 0; next_run(paste, &index, &run);) {
		const bool is_read = run.first->read_as != NULL;

		if (is_read != were_read || ++count > RUNS_IN_A_NOTE)
			continue;
		if (count > 1)
			buf_puts(out, ", ");
		else
			buf_puts(out, run.first->number == run.last->number ? "line " : "lines ");
		buf_printf(out, "%u", run.first->number);
		if (run.last->number != run.first->number)
			buf_printf(out, "-%u", run.last->number);
		if (is_read)
			buf_printf(out, " as %s", run.first->read_as);
		else
			print_unread_run(&run, out);
	}
	if (count > RUNS_IN_A_NOTE)
		buf_printf(out, " and %zu more blocks", count - RUNS_IN_A_NOTE);
}

void line_notes_print_read(const struct paste *paste, struct buf *out)
{
	print_runs(paste, true, out);
}

void line_notes_print_unread(const struct paste *paste, struct buf *out)
{
	print_runs(paste, false, out);
}
