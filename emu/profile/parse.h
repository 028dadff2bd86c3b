/* The syntax of one profile's text. */
#pragma once

#include "emu/profile/document.h"

/* Adds the sections of @text, whose bytes it changes, to the empty @layer. */
int ini_read(char *text, size_t size, const char *file, struct document *layer, struct error *err);
