/* A directory or an archive, seen as a tree whose links lead nowhere else. */
#pragma once

#include "capture/dump.h"

struct dump_source {
	struct tree *tree;
	const char *name; /* For messages. */
	int fd;           /* A directory, which is read as it is looked at; or -1. */
	struct map loaded;
};

#define AUTO_SOURCE AUTO(source_free)

void source_free(struct dump_source *source);

/* Makes sure that a directory has its children, and a file its content. @node may be NULL. */
struct tree_node *source_load(struct dump_source *source, struct tree_node *node);
/* The loaded node of that kind which @path leads to, or NULL. It follows links. */
struct tree_node *source_lookup(struct dump_source *source, struct tree_node *directory,
				const char *path, enum tree_node_kind kind);
