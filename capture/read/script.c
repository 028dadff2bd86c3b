#include "capture/read/script.h"

#include "capture/kept_files.h"

/* "show 'DIRECTORY NAME...'" prints each file under its path. All its words are patterns. */
static const char script_start[] =
	"(export LC_ALL=C; P=/sys/bus/event_source/devices\n"
	"show() { set -f; set -- $1; set +f; d=$1; shift; for f; do printf '%s\\n' $d/$f; done | xargs head -n 99999 /dev/null; }\n"
	"echo '" SCRIPT_FIRST_LINE "'; ls -ldn $P/* /" CPU_PATH
	"/cpu*/node[0-9]* /sys/bus/pci/devices/*\n"
	"find $P/*/ ! -type f -exec ls -ldn {} +; find $P/*/ -type f -exec head -n 99999 /dev/null {} +\n";

static const char script_end[] =
	"printf '\\n==> /proc/cpuinfo <==\\n'; sed '/^[Ss]erial/d; s/\\(identification *[:=] \\)[0-9A-F]*/\\1000000/' /proc/cpuinfo\n"
	"printf '\\n" SCRIPT_LAST_LINE
	"\\n') >pmufs-dump.txt 2>/dev/null; echo 'Please attach pmufs-dump.txt'\n";

void capture_print_script(struct buf *out)
{
	buf_puts(out, script_start);
	buf_printf(out, "show \"$P/*/.. %s\"\n", kept_device_files);
	/* The script's end prints /proc/cpuinfo, without its serial numbers. */
	for (const struct kept_files *kept = kept_files; kept->directory; kept++)
		if (!streq(kept->names, "cpuinfo"))
			buf_printf(out, "show '/%s %s'\n", kept->directory, kept->names);
	buf_puts(out, script_end);
}

#define BEFORE_PATH "\n==> "
#define AFTER_PATH " <==\n"

/* The next "\n==> PATH <==\n", or @end. */
static const char *next_title(const char *at, const char *end, const char **content)
{
	for (; (at = memmem(at, (size_t)(end - at), BEFORE_PATH, strlen(BEFORE_PATH))); at++) {
		const char *newline = memchr(at + 1, '\n', (size_t)(end - at - 1));

		if (newline && newline - at > (ptrdiff_t)strlen(BEFORE_PATH AFTER_PATH) - 1 &&
		    startswith(newline + 1 - strlen(AFTER_PATH), AFTER_PATH)) {
			*content = newline + 1;
			return at;
		}
	}
	return end;
}

void script_read_output(struct shown_files *shown, const char *data, size_t size)
{
	const struct shown_file listed = { .data = "", .is_exact = true, .shows_directory = true };
	const char *end = data + size;
	const char *content = NULL;
	const char *title = next_title(data, end, &content);
	char *listing = arena_copy(&shown->arena, data, (size_t)(title - data));

	for (const char *line; (line = text_next(&listing, "\n"));)
		shown_files_add_long(shown, NULL, line, listed);
	while (title != end) {
		const char *start = content;
		const char *name = title + strlen(BEFORE_PATH);
		const char *path =
			shown_files_locate(shown, NULL,
					   arena_copy(&shown->arena, name,
						      (size_t)(start - name) - strlen(AFTER_PATH)));

		title = next_title(start, end, &content);
		if (path)
			ARENA_PUSH(&shown->arena, &shown->all,
				   (struct shown_file){ .path = path,
							.kind = TREE_FILE,
							.data = start,
							.size = (size_t)(title - start),
							.is_exact = true,
							.shows_directory = true });
	}
}

void script_drop_fillers(const char *data, size_t size, struct buf *out)
{
	const char *end = data + size;

	for (const char *at;
	     (at = memmem(data, (size_t)(end - data), SCRIPT_FILLER, strlen(SCRIPT_FILLER) - 1));) {
		buf_add(out, data, (size_t)(at - data));
		data = at + strlen(SCRIPT_FILLER) - 1;
		if (data < end && *data == '\n')
			data++;
	}
	buf_add(out, data, (size_t)(end - data));
}

bool script_output_is_cut(const char *data, size_t size)
{
	/* The script itself has the first line too, in quotes. */
	return strstr(data, SCRIPT_FIRST_LINE) && !strstr(data, "'" SCRIPT_FIRST_LINE) &&
	       !memmem(data, size, SCRIPT_LAST_LINE, strlen(SCRIPT_LAST_LINE));
}
