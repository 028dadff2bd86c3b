/* Takes apart what was typed at a prompt, as far as the readers need it. */
#pragma once

#include "capture/read/text/paste.h"

/* What the earlier commands have left. All zero is a new shell. */
struct shell_state {
	const char *directory; /* As shown_files_locate() takes it. */
	const char *variable;  /* The last one that was set to a path, or NULL. */
	const char *value;
};

/* Whether @text starts with a program whose output a reader knows. */
bool starts_with_tool(const char *text);
/* Gives the first of the commands in the @length bytes of @typed. @shell follows them. */
struct typed_command *command_line_parse(struct paste *paste, const char *typed, size_t length,
					 struct shell_state *shell);
