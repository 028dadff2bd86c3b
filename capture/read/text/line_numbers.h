/* The numbers that "cat -n", bat, an editor or a web page puts before the lines. */
#pragma once

#include <stdbool.h>

/* All zero is the start of a text. */
struct line_numbering {
	bool had_digits;    /* The line before started with a number. */
	unsigned long last; /* That number. */
	bool is_running;    /* It was a line number. */
};

/*
 * What follows the line's number; @line if it has none. Call it for each line in turn. @following
 * is the rest of the text, or NULL.
 */
char *skip_line_number(struct line_numbering *numbering, char *line, const char *following);
