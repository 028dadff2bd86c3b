#include "base/lines.h"

#include <string.h>

char *line_next(char **rest)
{
	char *line = *rest;

	if (!*line)
		return NULL;

	char *end = line + strcspn(line, "\r\n");
	const size_t returns = strspn(end, "\r");

	if (end[returns] == '\n') {
		*rest = end + returns + 1;
	} else if (returns > 0) {
		/* These CRs end a line each. Marking them spares measuring the run again. */
		memset(end, '\n', returns);
		*rest = end + 1;
	} else {
		*rest = end;
	}
	*end = '\0';
	return line;
}
