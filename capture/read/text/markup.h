/* Cuts a text into lines, and undoes what mail, Markdown, terminals and CI logs add to them. */
#pragma once

#include "capture/read/text/paste.h"

/* Fills paste->lines from @text, which it changes and which must outlive @paste. */
void markup_split_lines(struct paste *paste, char *text);
