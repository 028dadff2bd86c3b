/* Directories, files and links in memory. */
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "emu/machine/knob.h"

enum tree_node_kind {
	TREE_DIRECTORY,
	TREE_FILE,
	TREE_LINK
};

/* A node's address never changes, and it lives as long as its tree. */
struct tree_node {
	const char *name;
	struct tree_node *parent;    /* The root is its own. */
	struct tree_node **children; /* Sorted by strcmp() of their names. */
	const char *data;            /* A file's content or a link's target; a NUL follows. */
	uint32_t child_count;
	uint32_t size;
	uint32_t number; /* Unique in its tree, from 1. */
	struct knob knob;
	uint16_t mode;
	uint16_t error;    /* Reading the file fails with this errno. */
	uint8_t kind;      /* enum tree_node_kind */
	bool is_opaque;    /* Under "run", it hides all that the host has there. */
	bool is_given;     /* The profile gave it outright. */
	bool was_written;  /* A program changed its content. */
	bool is_unlisted;  /* It can be looked up, but is in no listing. */
	uint8_t generator; /* Not 0: whoever serves the tree makes its content at each read. */
};

/* The root stands for "/": a rendered tree has "sys" and "proc" in it. */
struct tree {
	struct arena arena;
	struct map strings; /* Equal names and contents are stored once. */
	struct tree_node *root;
	size_t nodes;
	size_t bytes;
};

#define AUTO_TREE AUTO(tree_release)

/* Declares @child as each child of @directory in turn. */
#define TREE_EACH(child, directory)                                                           \
	for (struct tree_node * child, **child##_at_ = (directory)->children;                 \
	     child##_at_ && child##_at_ < (directory)->children + (directory)->child_count && \
	     (child = *child##_at_);                                                          \
	     child##_at_++)

struct tree *tree_new(void);
void tree_release(struct tree **tree);

/* NULL if there is none, or if @directory is NULL. */
struct tree_node *tree_child(const struct tree_node *directory, const char *name);
/* The same for a relative path with no "." or "..". It follows no link. */
struct tree_node *tree_find(const struct tree_node *directory, const char *path);

/*
 * The node at @path below @directory; it and the directories above it are made if need be. NULL if
 * a node of another kind is in the way. @path must pass path_check().
 */
struct tree_node *tree_make(struct tree *tree, struct tree_node *directory, const char *path,
			    enum tree_node_kind kind);
/* Sets a file's content or a link's target, by copy. */
void tree_set_data(struct tree *tree, struct tree_node *node, const void *data, size_t size);
/* Takes the node out of its directory. */
void tree_remove(struct tree_node *node);

/* Appends the path from @top, which is above @node, with no slash at its start. */
void tree_path(const struct tree_node *node, const struct tree_node *top, struct buf *out);

/* How many steps lead up from @node to @top, which is @node or above it. */
size_t tree_depth(const struct tree_node *node, const struct tree_node *top);

/* Whether @node is @directory or lies below it. */
bool tree_holds(const struct tree_node *directory, const struct tree_node *node);
