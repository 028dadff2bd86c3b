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
	struct node *sys;
	struct where where; /* What to blame for a failure. */
	struct buf scratch;
	size_t entries;      /* So far, with those that were replaced or removed. */
	size_t bytes;        /* Likewise. */
	size_t placeholders; /* Likewise. */
	int failure;
	struct error *err;
};

struct node *canvas_folder(struct canvas *canvas, struct node *folder, const char *path);
/* A file that holds canvas->scratch, which is emptied. */
struct node *canvas_file(struct canvas *canvas, struct node *folder, const char *path);
/* A file that holds the text and a newline. */
PRINTF_LIKE(4, 5)
struct node *canvas_line(struct canvas *canvas, struct node *folder, const char *path,
			 const char *format, ...);
struct node *canvas_list(struct canvas *canvas, struct node *folder, const char *path,
			 const struct cpuset *set);
struct node *canvas_mask(struct canvas *canvas, struct node *folder, const char *path,
			 const struct cpuset *set);
/* A file that holds what @twin does. */
void canvas_copy(struct canvas *canvas, struct node *folder, const char *path,
		 const struct node *twin);
/* A relative link to @target. */
void canvas_link(struct canvas *canvas, struct node *folder, const char *name,
		 const struct node *target);
/* Makes @file writable. */
void canvas_knob(struct node *file, uint16_t mode, enum knob_kind kind, int index);
/* Lays a profile's files over what @folder holds. */
void canvas_files(struct canvas *canvas, struct node *folder, const struct files *files,
		  const struct placeholders *placeholders);

void render_cpus(struct canvas *canvas);
void render_nodes(struct canvas *canvas);
void render_pmus(struct canvas *canvas);
