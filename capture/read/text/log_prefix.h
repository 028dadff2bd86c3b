/* What a CI service, a logger or the kernel puts before each line. */
#pragma once

/* What follows the time stamp and the like at the start of @line; @line if it has none. */
char *skip_log_prefix(char *line);
