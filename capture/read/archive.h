/* Streams an archive into memory. Nothing is written to disk. */
#pragma once

#include "capture/read/source.h"

/* Reads an archive into the source's tree, and anything else into @text. */
int source_read_stream(struct dump_source *source, int fd, struct buf *text, struct error *err);
