/* The labels that lscpu prints in other languages, for the CPU's id and its topology. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Puts the English into @label, which has room for @size bytes, and says whether it knows it. */
bool lscpu_translate(char *label, size_t size);
