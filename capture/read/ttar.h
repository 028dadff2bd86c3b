/* ttar, the archive in plain text in which Prometheus's projects keep their copies of /sys. */
#pragma once

#include "capture/read/source.h"

/* Whether @text starts as one does. */
bool ttar_is_archive(const char *text);
/* Reads @text into the source's tree. */
int ttar_read(struct dump_source *source, const char *text, struct error *err);
