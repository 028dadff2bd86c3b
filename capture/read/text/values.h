/* Tells the content of a file from the prose and the errors around it. */
#pragma once

#include "capture/read/text/paste.h"

/* Whether the file at @path could hold @text. A malformed value passes, since it may be the bug. */
bool value_is_possible(const char *path, const char *text);
/* Whether @text has the shape that Linux gives that file. For a line that stands apart. */
bool value_is_usual(const char *path, const char *text);
/* Whether @text is an error of cat, grep or the like. */
bool is_complaint(const char *text);
/* Whether @text is a word of a conversation, such as "thanks". */
bool is_chat(const char *text);
/* Whether the command at that line showed all of the directory that holds @path. */
bool value_shows_directory(const struct paste *paste, size_t index, const char *path);

/* Adds @text as the content of the file, and takes the line. */
void value_add(struct paste *paste, size_t index, const char *path, const char *text,
	       const char *read_as);
