/* Cutting a text into lines, whichever system saved it. */
#pragma once

/*
 * Cuts the next line off *@rest, in place and without its ending. NULL after the last one.
 *
 * A line ends in LF, CR LF or a lone CR. Each further conversion of a file for Windows adds a CR,
 * so several CRs before an LF are one ending too.
 */
char *line_next(char **rest);
