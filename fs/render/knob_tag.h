/* Which knob a rendered file is. The tree knows no machine, so it holds the knob as a number. */
#pragma once

#include "emu/machine/knob.h"
#include "fs/tree.h"

enum {
	KNOB_TAG_KINDS = 256
};

static inline uint32_t knob_to_tag(struct knob knob)
{
	return (uint32_t)knob.index * KNOB_TAG_KINDS + knob.kind;
}

static inline struct knob knob_of_file(const struct tree_node *file)
{
	return (struct knob){ .kind = file->write_tag % KNOB_TAG_KINDS,
			      .index = (int)(file->write_tag / KNOB_TAG_KINDS) };
}
