/* A directory or an archive, seen as a tree whose links lead nowhere else. */
#pragma once

#include "capture/dump.h"

struct source {
	struct tree *tree;
	const char *name; /* For messages. */
	int fd;           /* A directory, which is read as it is looked at; or -1. */
	struct map loaded;
};

#define AUTO_SOURCE AUTO(source_free)

void source_free(struct source *source);

/* Makes sure that a directory has its children, and a file its content. @node may be NULL. */
struct tree_node *source_load(struct source *source, struct tree_node *node);
/* The loaded node of that kind which @path leads to, or NULL. It follows links. */
struct tree_node *source_lookup(struct source *source, struct tree_node *directory,
				const char *path, enum tree_node_kind kind);

/* Streams @fd: an archive into the source's tree, and anything else into @text. */
int source_read_stream(struct source *source, int fd, struct buf *text, struct error *err);

/* The parts of one machine's tree. Any may be NULL. */
struct root {
	struct tree_node *top;
	struct tree_node *sys;
	struct tree_node *devices;
	struct tree_node *bus; /* A directory of PMUs, or of links to them. */
	struct tree_node *pmu; /* The root is one PMU. */
	struct tree_node *proc;
};

struct roots {
	struct root *at;
	size_t n;
	size_t room;
};

/* On the heap. */
struct roots source_find_roots(struct source *source);
/* The machine whose /sys is @sys. */
struct root source_root_at(struct source *source, struct tree_node *sys);
bool source_is_pmu(struct source *source, struct tree_node *directory);
void source_import(struct source *source, const struct root *root, struct dump *dump);
