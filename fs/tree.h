/* Folders, files and links in memory. */
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "emu/machine/knob.h"

enum node_kind {
	NODE_FOLDER,
	NODE_FILE,
	NODE_LINK
};

/* A node's address never changes, and it lives as long as its tree. */
struct node {
	const char *name;
	struct node *parent;    /* The root is its own. */
	struct node **children; /* Sorted by strcmp() of their names. */
	const char *data;       /* A file's content or a link's target; a NUL follows. */
	uint32_t child_count;
	uint32_t size;
	uint32_t number; /* Unique in its tree, from 1. */
	struct knob knob;
	uint16_t mode;
	uint16_t error;    /* Reading the file fails with this errno. */
	uint8_t kind;      /* enum node_kind */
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
	struct node *root;
	size_t nodes;
	size_t bytes;
};

#define AUTO_TREE AUTO(tree_release)

/* Declares @child as each child of @folder in turn. */
#define TREE_EACH(child, folder)                                                        \
	for (struct node * child, **child##_at_ = (folder)->children;                   \
	     child##_at_ && child##_at_ < (folder)->children + (folder)->child_count && \
	     (child = *child##_at_);                                                    \
	     child##_at_++)

struct tree *tree_new(void);
void tree_release(struct tree **tree);

/* NULL if there is none, or if @folder is NULL. */
struct node *tree_child(const struct node *folder, const char *name);
/* The same for a relative path with no "." or "..". It follows no link. */
struct node *tree_find(const struct node *folder, const char *path);

/*
 * The node at @path below @folder; it and the folders above it are made if need be. NULL if a
 * node of another kind is in the way. @path must pass path_check().
 */
struct node *tree_make(struct tree *tree, struct node *folder, const char *path,
		       enum node_kind kind);
/* Sets a file's content or a link's target, by copy. */
void tree_set_data(struct tree *tree, struct node *node, const void *data, size_t size);
/* Takes the node out of its folder. */
void tree_remove(struct node *node);

/* Appends the path from @top, which is above @node, with no slash at its start. */
void tree_path(const struct node *node, const struct node *top, struct buf *out);

/* How many steps lead up from @node to @top, which is @node or above it. */
size_t tree_depth(const struct node *node, const struct node *top);

/* Whether @node is @folder or lies below it. */
bool tree_holds(const struct node *folder, const struct node *node);
