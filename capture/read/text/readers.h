/* Hands a paste to each of its readers. */
#pragma once

#include "capture/dump.h"

/* Adds what the @size bytes at @data show. @name is for messages. */
int read_paste(struct dump *dump, const char *name, const char *data, size_t size,
	       struct error *err);
