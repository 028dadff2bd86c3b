/* What the parts of tree_render() share. */
#pragma once

#include "fs/tree.h"

/*
 * After the first failure every call does nothing, and NULL stands for a node that was not made,
 * so only the end result needs a check.
 */
struct canvas {
	const struct machine *machine;
	struct tree *tree;
	struct tree_node *sys;
	struct where where; /* What to blame for a failure. */
	struct buf scratch;
	size_t entries;      /* So far, with those that were replaced or removed. */
	size_t bytes;        /* Likewise. */
	size_t placeholders; /* Likewise. */
	int failure;
	struct error *err;
};

struct tree_node *canvas_directory(struct canvas *canvas, struct tree_node *directory,
				   const char *path);
/* A file that holds canvas->scratch, which is emptied. */
struct tree_node *canvas_file(struct canvas *canvas, struct tree_node *directory, const char *path);
/* A file that holds the text and a newline. */
PRINTF_LIKE(4, 5)
struct tree_node *canvas_line(struct canvas *canvas, struct tree_node *directory, const char *path,
			      const char *format, ...);
struct tree_node *canvas_list(struct canvas *canvas, struct tree_node *directory, const char *path,
			      const struct cpuset *set);
struct tree_node *canvas_mask(struct canvas *canvas, struct tree_node *directory, const char *path,
			      const struct cpuset *set);
/* A file that holds what @twin does. */
void canvas_copy(struct canvas *canvas, struct tree_node *directory, const char *path,
		 const struct tree_node *twin);
/* A relative link to @target. */
void canvas_link(struct canvas *canvas, struct tree_node *directory, const char *name,
		 const struct tree_node *target);
/* Makes @file writable. */
void canvas_knob(struct tree_node *file, uint16_t mode, enum knob_kind kind, int index);
/* Lays a profile's files over what @directory holds. */
void canvas_files(struct canvas *canvas, struct tree_node *directory, const struct files *files,
		  const struct placeholders *placeholders);

void render_cpus(struct canvas *canvas);
void render_nodes(struct canvas *canvas);
void render_pmus(struct canvas *canvas);
