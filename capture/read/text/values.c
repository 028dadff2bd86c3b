#include "capture/read/text/values.h"

#include <ctype.h>

static bool is_numeric_file(const char *path)
{
	if (strstr(path, "/cache/"))
		return !fits_any("type size *_policy shared_cpu_map uevent", last_name(path));
	if (strstr(path, "/format/") || strstr(path, "/events/"))
		return false;
	return fits_any(
		"type cpumask cpus online offline present possible cpulist distance *_list *_id *_freq "
		"cpu_capacity perf_event_* nmi_watchdog osrelease rdpmc max_precise branches",
		last_name(path));
}

bool is_complaint(const char *text)
{
	AUTO_FREE char *word = xstrndup(text, strcspn(text, " "));

	return fits_any("cat: grep: head: tail: ls: find: sysctl: *sh: sudo: [[]sudo]", word);
}

bool is_chat(const char *text)
{
	static const char *const words[] = { "thanks", "thx",     "ok",      "okay",  "sure",
					     "done",   "please",  "hi",      "hello", "cheers",
					     "same",   "missing", "nothing", "empty", "regards" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strcaseeq(text, words[i]))
			return true;
	return false;
}

static bool is_prose(const char *text)
{
	const char last = text[strlen(text) - 1];

	if (strchr(text, '=') || !text[strspn(text, DIGITS "abcdefx-,. ")])
		return false;
	return strchr(text, ' ') || strchr(".,:!?", last);
}

bool value_is_possible(const char *path, const char *text)
{
	if (!*text || is_complaint(text) || is_chat(text) || startswith(text, "==> ") ||
	    *text == '/')
		return false;
	if (endswith(path, "/meminfo"))
		return strstr(text, "MemTotal");
	if (endswith(path, "/osrelease"))
		return isdigit((unsigned char)*text);
	if (is_numeric_file(path))
		return strpbrk(text, DIGITS) && !text[strspn(text, DIGITS "-, x")];
	if (strstr(path, "/format/"))
		return startswith(text, "config") ||
		       (!is_prose(text) && strpbrk(text, DIGITS) && strchr(text, ':'));
	if (strstr(path, "/events/") && !event_file_is_note(last_name(path)))
		return !strchr(text, ' ') && strpbrk(text, DIGITS "=");
	return !is_prose(text);
}

bool value_is_usual(const char *path, const char *text)
{
	if (!value_is_possible(path, text))
		return false;
	if (strstr(path, "/format/"))
		return startswith(text, "config") && strchr(text, ':');
	if (strstr(path, "/events/") && !event_file_is_note(last_name(path)))
		return strchr(text, '=');
	if (is_numeric_file(path) && streq(last_name(path), "type"))
		return !text[strspn(text, DIGITS)];
	if (is_numeric_file(path) || endswith(path, ".unit") || endswith(path, "/meminfo"))
		return true;
	/* "Thanks" is no name of anything. */
	return !strchr(text, ' ') && (!isupper((unsigned char)*text) || strpbrk(text, DIGITS));
}

bool value_shows_directory(const struct paste *paste, size_t index, const char *path)
{
	AUTO_FREE char *directory = xstrndup(path, (size_t)(last_name(path) - path));

	if (*directory)
		directory[strlen(directory) - 1] = '\0';

	AUTO_FREE char *all = xasprintf("%s/*", last_name(directory));

	for (const struct typed_command *command = paste->lines.at[index].command; command;
	     command = command->next) {
		const bool is_grep = streq(command->tool, "grep");

		/* With any other pattern, grep shows only some files. */
		if (command->is_filtered || (is_grep && command->operands.n &&
					     !fits_any(". .[*+] ^ [*]", command->operands.at[0]) &&
					     !strchr(command->operands.at[0], '/')))
			continue;
		if (is_grep && command_has_letter(command, "rR"))
			return true;
		VEC_EACH(word, &command->operands)
			if (endswith(*word, all) || endswith(*word, "/*/*") || streq(*word, "*"))
				return true;
	}
	return false;
}

/*
 * Every kernel has tracepoint, which comes late in the alphabet: so the output was not cut short.
 */
static bool ends_list_of_pmus(struct paste *paste, size_t index, const char *path)
{
	if (!streq(path, BUS_PATH "/tracepoint/type"))
		return false;
	for (const struct typed_command *command = paste->lines.at[index].command; command;
	     command = command->next) {
		if (command->is_filtered)
			return false;
		VEC_EACH(word, &command->operands)
			if (fits_any(BUS_PATH "/[*] " BUS_PATH "/[*]/type",
				     text_or_empty(shown_files_locate(&paste->shown,
								      command->directory, *word))))
				return true;
	}
	return false;
}

void value_add(struct paste *paste, size_t index, const char *path, const char *text,
	       const char *read_as)
{
	const struct shown_file file = {
		.path = path,
		.kind = TREE_FILE,
		.data = text,
		.shows_directory = value_shows_directory(paste, index, path),
		.line = paste->lines.at[index].number,
	};

	ARENA_PUSH(&paste->shown.arena, &paste->shown.all, file);
	paste->dump->lists_all_pmus |= ends_list_of_pmus(paste, index, path);
	paste_take(paste, index, read_as);
}
