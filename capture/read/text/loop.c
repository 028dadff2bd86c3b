#include "capture/read/text/loop.h"

#include "capture/read/text/values.h"

/* "for d in DIRECTORY/ *; do echo $d $(cat $d/FILE); done" */
struct shell_loop {
	const char *directory;
	const char *file; /* With a slash before it, or "" if each name is itself the file. */
};

/* The one file below @variable that the loop's body names; "" if none; NULL if several. */
static const char *find_file(struct paste *paste, const struct typed_command *body,
			     const char *variable)
{
	const char *file = "";

	for (; body; body = body->next) {
		if (body->is_filtered)
			return NULL;
		VEC_EACH(word, &body->operands) {
			const char *rest = **word == '$' ? startswith(*word + 1, variable) : NULL;

			if (!rest || *rest != '/')
				continue;
			rest = arena_copy(&paste->arena, rest, strcspn(rest, "):"));
			if (strpbrk(rest, "*$") || (*file && !streq(file, rest)))
				return NULL;
			file = rest;
		}
	}
	return file;
}

/* Says whether the command at that line is such a loop. */
static bool find_loop(struct paste *paste, size_t index, struct shell_loop *loop)
{
	const struct typed_command *command = paste_command(paste, index, "for");

	if (!command || command->operands.n != 3)
		return false;

	const char *glob = command->operands.at[2];
	AUTO_FREE char *directory = xstrndup(glob, (size_t)(last_name(glob) - glob));

	if (strpbrk(directory, "*?[$") || !strchr(glob, '*'))
		return false;
	loop->directory = shown_files_locate(&paste->shown, command->directory, directory);
	loop->file = find_file(paste, command->next, command->operands.at[0]);
	return loop->directory && loop->file;
}

static bool read_line(struct paste *paste, size_t index, const struct shell_loop *loop)
{
	const char *line = paste_text(paste, index);
	const size_t length = strcspn(line, ":= \t");
	const char *value = line + length + strspn(line + length, ":= \t");
	AUTO_FREE char *name = xstrndup(line, length);
	const bool has_file = endswith(name, loop->file);
	AUTO_FREE char *relative = xasprintf("%s%s", name, has_file ? "" : loop->file);
	const char *path = shown_files_locate(&paste->shown, loop->directory, relative);

	if (!length || !path || !value_is_usual(path, value))
		return false;
	/* Another reader knows a whole path, which may have colons of its own. */
	if (has_file && strchr(name, '/'))
		return true;
	value_add(paste, index, path, value, "files");
	return true;
}

void read_loop(struct paste *paste)
{
	struct shell_loop loop;

	for (size_t i = 0; i < paste->lines.n; i++) {
		if (!paste_is(paste, i, LINE_COMMAND) || !find_loop(paste, i, &loop))
			continue;
		for (size_t next = paste_skip_gap(paste, i + 1);
		     paste_text(paste, next) && read_line(paste, next, &loop);)
			next++;
	}
}
