/* Directories, files and links in memory. */
#pragma once

#include "base/buf.h"
#include "base/map.h"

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
	uint32_t number;    /* Unique in its tree, from 1. */
	uint32_t write_tag; /* What a write to the file means, to whoever filled the tree; or 0. */
	uint16_t mode;
	uint16_t error;       /* Reading the file fails with this errno. */
	uint8_t generator;    /* 0, or what tree_add_generator() gave. */
	uint8_t kind : 2;     /* enum tree_node_kind */
	bool is_complete : 1; /* The directory is complete: what it lacks does not exist. */
	bool is_given : 1;    /* It was copied in as it is, and not derived. */
	bool was_written : 1; /* A program changed its content. */
	bool is_unlisted : 1; /* It can be looked up, but is in no listing. */
};

struct tree_generator {
	/* Appends a file's content anew for each reader, or gives a negative errno. */
	int (*generate)(void *data, const struct tree_node *file, struct buf *out);
	/* Once, when it is first asked for: adds to a directory, or sets a file with no @generate.
	 */
	void (*fill)(void *data, struct tree_node *node);
	void *data;
};

/* The root stands for "/": a rendered tree has "sys" and "proc" in it. */
struct tree {
	struct arena arena;
	struct map strings;     /* Recent names and contents, so that equal ones share a copy. */
	void *spare_arrays[32]; /* By log2 of their room: arrays of children that were outgrown. */
	VEC(struct tree_generator) generators;
	struct tree_node *root;
	size_t nodes;
	size_t bytes;
};

DEFINE_VEC(tree_nodes, struct tree_node *);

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
/* Gives the value for the @generator of each node that it is to serve. */
uint8_t tree_add_generator(struct tree *tree, struct tree_generator generator);
/* Appends what a file holds now, if it still has a generator after tree_fill(). */
int tree_generate(const struct tree *tree, const struct tree_node *file, struct buf *out);
/* Whether @node lacks entries or content until tree_fill(). */
bool tree_is_unfilled(const struct tree *tree, const struct tree_node *node);
/* Has the generator of @node fill it, if it is unfilled. */
void tree_fill(const struct tree *tree, struct tree_node *node);
/* The same for all that is below it too. */
void tree_fill_all(const struct tree *tree, struct tree_node *directory);
/* As tree_find(), which sees a directory as empty until it is filled. This fills those on the way.
 */
struct tree_node *tree_fill_and_find(const struct tree *tree, struct tree_node *directory,
				     const char *path);
/* Takes the node out of its directory. */
void tree_remove(struct tree_node *node);

/* Appends the path from @top, which is above @node, with no slash at its start. */
void tree_path(const struct tree_node *node, const struct tree_node *top, struct buf *out);

/* How many steps lead up from @node to @top, which is @node or above it. */
size_t tree_depth(const struct tree_node *node, const struct tree_node *top);

/* Whether @node is @directory or lies below it. */
bool tree_holds(const struct tree_node *directory, const struct tree_node *node);
