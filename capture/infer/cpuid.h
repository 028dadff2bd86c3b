/* Which CPU it is, spelt as perf does on each architecture. */
#pragma once

#include "capture/dump.h"

/*
 * Sets dump->cpuid from the dump's files, unless a source gave it outright; or else a likely one.
 */
void infer_cpuid(struct dump *dump);
/* Whether two ids are of one model, whatever its stepping. */
bool cpuid_is_same_model(const char *a, const char *b);
/* The bundled machine that has the same CPU, or NULL. The caller releases it. */
struct machine *find_bundled_twin(const struct dump *dump, const char *bundled);
