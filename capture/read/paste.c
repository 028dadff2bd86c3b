/* The output of grep, head, tail, cat and ls, among prompts and prose. */
#include <ctype.h>

#include "capture/read/lines.h"
#include "capture/read/script.h"

struct paste {
	struct dump *dump;
	struct shown_files *shown;
	struct strings lines;
	size_t next;
	const char *directory;  /* Where the shell is, if known. */
	const char *listed;     /* The directory that the last "ls" was given. */
	struct strings command; /* The words of the last command. */
	struct buf cpuinfo;     /* From grep, a line at a time. */
};

static bool is_fence(const char *line)
{
	return startswith(line, "```") || startswith(line, "~~~");
}

static bool is_tool(const char *text)
{
	static const char *const tools[] = { "cat ", "cd ", "grep ", "head ", "tail ",
					     "ls ",  "ll ", "find ", "sudo " };

	for (size_t i = 0; i < ARRAY_SIZE(tools); i++)
		if (startswith(text, tools[i]))
			return true;
	return false;
}

/* What was typed, if @line has a prompt or is a bare command; else NULL. */
static const char *typed_part(const char *line)
{
	if (is_tool(line))
		return line;
	for (const char *sign = line; (sign = strpbrk(sign, "$#%>")); sign++) {
		const char *typed = sign + 1 + strspn(sign + 1, " ");

		if (is_tool(typed) ||
		    (sign[1] == ' ' && *sign == '$' && !memchr(line, ' ', (size_t)(sign - line))) ||
		    (!*typed && *sign != '>' && (sign == line || strchr(line, '@'))))
			return typed;
	}
	return NULL;
}

static bool is_title(const char *line)
{
	return startswith(line, "==> ") && endswith(line, " <==") && strlen(line) > 8;
}

static bool is_complaint(const char *line)
{
	return startswith(line, "cat: ") || startswith(line, "grep: ") ||
	       startswith(line, "head: ") || startswith(line, "tail: ");
}

/* The line @ahead of the next, if it can be part of a file. */
static const char *peek(const struct paste *p, size_t ahead)
{
	const char *line = p->next + ahead < p->lines.n ? p->lines.at[p->next + ahead] : NULL;

	return line && !is_fence(line) && !is_title(line) && !typed_part(line) ? line : NULL;
}

/* Whether the last command showed all of the directory that holds @path. */
static bool shows_directory(const struct paste *p, const char *path)
{
	AUTO_FREE char *directory = xstrndup(path, (size_t)(last_name(path) - path));
	const char *name = directory + strlen(directory) - (*directory != '\0');

	while (name > directory && name[-1] != '/')
		name--;

	AUTO_FREE char *all = xasprintf("%s*", name);

	VEC_EACH(word, &p->command)
		if (endswith(*word, all) || endswith(*word, "/*/*") || streq(*word, "*") ||
		    (streq(p->command.at[0], "grep") && **word == '-' && strpbrk(*word, "rR")))
			return true;
	return false;
}

static void add_file(struct paste *p, const char *path, const char *text)
{
	struct arena *arena = &p->shown->arena;

	ARENA_PUSH(arena, &p->shown->all,
		   (struct shown_file){ path, TREE_FILE, arena_strdup(arena, text), strlen(text),
					false, shows_directory(p, path) });
}

static void take_cpuinfo(struct paste *p)
{
	AUTO_BUF struct buf text = { 0 };
	bool was_blank = true;

	for (const char *line; (line = peek(p, 0)); p->next++) {
		const char *colon = strchr(line, ':');

		/* Prose may end in a colon too; the one key that does follows another. */
		if (*line ? !colon || (was_blank && !colon[1]) : was_blank)
			break;
		buf_printf(&text, "%s%s", text.size ? "\n" : "", line);
		was_blank = !*line;
	}
	if (text.size)
		add_file(p, "proc/cpuinfo", text.data);
}

/* Files of sysfs are one line. Only MemTotal, the first, is read of a node's meminfo. */
static void take_value(struct paste *p, const char *path)
{
	if (streq(path, "proc/cpuinfo")) {
		take_cpuinfo(p);
		return;
	}

	const char *line = peek(p, 0);
	const char *after = line && !*line ? peek(p, 1) : NULL;

	if (after && *after && !strpbrk(after, " /") && !strchr(".,:", after[strlen(after) - 1])) {
		line = after;
		p->next++;
	}
	p->next += line != NULL;
	if (line && *line && !is_complaint(line))
		add_file(p, path, line);
	else if (!streq(last_name(path), "uevent") && !strstr(path, "/power/auto") &&
		 !startswith(path, "sys/devices/system/"))
		dump_note(p->dump, "skipped /%.200s: the paste shows no value for it", path);
}

/* With one file, head and tail print no title, and grep no path. */
static void take_values(struct paste *p, const struct strings *files, bool is_cat)
{
	if (!is_cat && (files->n != 1 || !peek(p, 0) || strchr(peek(p, 0), '/')))
		return;
	VEC_EACH(file, files) {
		const char *path = shown_files_locate(p->shown, p->directory, *file);

		if (!path)
			return;
		if (strpbrk(path, "*?[{")) {
			if (is_cat)
				dump_note(
					p->dump,
					"skipped 'cat /%.200s': it does not say which value is whose; 'grep .' does",
					path);
			return;
		}
		take_value(p, path);
	}
}

static void run_command(struct paste *p, char *text, bool is_piped)
{
	struct arena *arena = &p->shown->arena;
	struct strings files = { 0 };

	p->command = (struct strings){ 0 };
	p->listed = NULL;
	for (const char *word; (word = text_next(&text, " \t'\"")) && p->command.n < 64;) {
		if (!p->command.n && streq(word, "sudo"))
			continue;
		if (p->command.n && !strchr("-+^", *word) && !isdigit((unsigned char)*word) &&
		    !streq(word, "."))
			ARENA_PUSH(arena, &files, word);
		ARENA_PUSH(arena, &p->command, word);
	}

	const char *tool = p->command.n ? p->command.at[0] : "";
	const char *first =
		files.n ? shown_files_locate(p->shown, p->directory, files.at[0]) : NULL;

	if (streq(tool, "cd"))
		p->directory = first;
	else if (streq(tool, "ls") || streq(tool, "ll"))
		p->listed = files.n ? (first && !strchr(first, '*') ? first : NULL) : p->directory;
	else if (!is_piped && fits_any("cat head tail", tool))
		take_values(p, &files, streq(tool, "cat"));
	if (is_piped)
		p->command.n = 0;
}

static void read_prompt(struct paste *p, const char *line, const char *typed)
{
	struct arena *arena = &p->shown->arena;
	char *prompt = arena_copy(arena, line, (size_t)(typed - line));
	char *directory = strstr(prompt, "/sys");
	char *rest = arena_strdup(arena, typed);

	if (directory) {
		directory[strcspn(directory, "$#%>] ")] = '\0';
		p->directory = shown_files_locate(p->shown, NULL, directory);
	}
	for (char *command; (command = text_next(&rest, ";&"));) {
		const bool is_piped = strchr(command, '|');

		run_command(p, command, is_piped);
	}
}

/* A colon of the path, as in a PCI address, has a slash after it; one of the value rarely does. */
static const char *find_separator(const char *line)
{
	const char *end = line + strcspn(line, " \t");
	const char *name = line;

	for (const char *at = line; at < end && at - line < 1024; at++) {
		if (*at == '/')
			name = at + 1;
		else if (*at == ':' && (!memchr(at, '/', (size_t)(end - at)) ||
					(name - line >= 7 && startswith(name - 7, "events/"))))
			return at;
	}
	return NULL;
}

static void read_grep_line(struct paste *p, const char *line)
{
	const char *colon = find_separator(line);
	const bool is_grep = p->command.n && streq(p->command.at[0], "grep");
	AUTO_FREE char *name = colon ? xstrndup(line, (size_t)(colon - line)) : NULL;

	if (!name || is_complaint(line) || (!strchr(name, '/') && !is_grep) ||
	    endswith(name, "/") || strpbrk(name, "*?"))
		return;

	const char *path = shown_files_locate(p->shown, p->directory, name);
	const char *value = colon + 1 + strspn(colon + 1, " \t");

	if (!path) {
		if (startswith(name, "format/") || startswith(name, "events/"))
			dump_note(
				p->dump,
				"skipped %.200s: the paste does not say whose it is; put 'cd /sys/devices/PMU' above it",
				name);
	} else if (streq(path, "proc/cpuinfo")) {
		buf_printf(&p->cpuinfo, "%s%s", p->cpuinfo.size ? "\n" : "", value);
	} else if (endswith(path, "/meminfo")) {
		if (strstr(value, "MemTotal"))
			add_file(p, path, value);
	} else if (!*value || (value > colon + 1 && strchr(value, ' ') && !strchr(value, '=') &&
			       !isdigit((unsigned char)*value))) {
		dump_note(p->dump, "skipped a line about /%.200s: it reads as prose", path);
	} else {
		add_file(p, path, value);
	}
}

static void read_line(struct paste *p, const char *line)
{
	if (!*line)
		return;

	const char *typed = typed_part(line);

	if (is_title(line)) {
		AUTO_FREE char *name = xstrndup(line + 4, strlen(line) - 8);
		const char *path = shown_files_locate(p->shown, p->directory, name);

		if (path)
			take_value(p, path);
	} else if (typed) {
		read_prompt(p, line, typed);
	} else if (is_fence(line)) {
		p->command.n = 0;
	} else if (p->next == 1 && startswith(line, "processor") && strchr(line, ':')) {
		p->next--;
		take_cpuinfo(p);
		p->next = MAX(p->next, (size_t)1);
	} else if (!shown_files_add_listing(p->shown, p->listed ?: p->directory, line,
					    p->listed && p->command.n && *line != 'd' &&
						    streq(p->listed, BUS_PATH))) {
		read_grep_line(p, line);
	}
}

static void drop_fillers(const char *data, size_t size, struct buf *out)
{
	const char *end = data + size;

	for (const char *at;
	     (at = memmem(data, (size_t)(end - data), SCRIPT_FILLER, strlen(SCRIPT_FILLER) - 1));) {
		buf_add(out, data, (size_t)(at - data));
		data = at + strlen(SCRIPT_FILLER) - 1;
		data += data < end && *data == '\n';
	}
	buf_add(out, data, (size_t)(end - data));
}

int capture_paste(struct dump *dump, const char *data, size_t size, struct error *err)
{
	AUTO_SHOWN_FILES struct shown_files shown = { 0 };
	AUTO_BUF struct buf text = { 0 };
	struct paste p = { .dump = dump, .shown = &shown };

	drop_fillers(data, size, &text);
	data = buf_text(&text);
	if (strstr(data, SCRIPT_FIRST_LINE) && !strstr(data, "'" SCRIPT_FIRST_LINE) &&
	    !memmem(data, text.size, SCRIPT_LAST_LINE, strlen(SCRIPT_LAST_LINE)))
		return error_set(
			err, -EINVAL,
			"the dump is truncated: its last line is missing; ask for it as an attachment");
	if (startswith(data, SCRIPT_FIRST_LINE "\n")) {
		script_read_output(&shown, data, text.size);
		return shown_files_store(&shown, dump);
	}
	if (strlen(data) < text.size)
		return error_set(
			err, -EINVAL,
			"a NUL byte: it is UTF-16, or a binary file that is no whole tar, cpio or zip archive; save a text as UTF-8");
	p.lines = lines_split(data, text.size, &shown.arena);
	while (p.next < p.lines.n)
		read_line(&p, p.lines.at[p.next++]);
	if (p.cpuinfo.size)
		add_file(&p, "proc/cpuinfo", p.cpuinfo.data);
	buf_free(&p.cpuinfo);
	return shown_files_store(&shown, dump);
}
