/* The keys with which a captured machine or PMU behaves as the base profile's does. */
#pragma once

#include "base/buf.h"
#include "emu/machine/keys.h"

/* Appends the lines that make @own the same as @base, for one group of the table of keys. */
void put_base_keys(const struct key *keys, const void *base, const void *own, struct buf *out);
