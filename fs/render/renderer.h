/* What the parts of tree_render() share. */
#pragma once

#include "emu/machine/knob.h"
#include "fs/tree.h"

/*
 * After the first failure every call does nothing, and NULL stands for a node that was not made,
 * so only the end result needs a check.
 */
struct renderer {
	const struct machine *machine;
	const struct machine_state *state;
	struct tree *tree;
	struct tree_node *sys;
	struct where where; /* What to blame for a failure. */
	struct buf scratch;
	size_t entries;      /* So far, with those that were replaced or removed. */
	size_t bytes;        /* Likewise. */
	size_t placeholders; /* Likewise. */
	struct map removed;  /* The paths below "sys" that the profile has !remove for. */
	bool is_lazy;        /* See tree_render_lazily(). */
	int failure;
	struct error *err;
};

/* Counts one more entry, of @bytes, against the limits. Says whether rendering may go on. */
bool renderer_has_room(struct renderer *renderer, size_t bytes);

/* A node of any kind, whose content or target is renderer->scratch, which is emptied. */
struct tree_node *renderer_node(struct renderer *renderer, struct tree_node *directory,
				const char *path, enum tree_node_kind kind);
struct tree_node *renderer_directory(struct renderer *renderer, struct tree_node *directory,
				     const char *path);
/* A file that holds renderer->scratch, which is emptied. */
struct tree_node *renderer_file(struct renderer *renderer, struct tree_node *directory,
				const char *path);
/* Each of these files holds a line. printf() is slow, so the first two serve where they can. */
struct tree_node *renderer_text(struct renderer *renderer, struct tree_node *directory,
				const char *path, const char *text);
struct tree_node *renderer_number(struct renderer *renderer, struct tree_node *directory,
				  const char *path, int64_t number);
PRINTF_LIKE(4, 5)
struct tree_node *renderer_line(struct renderer *renderer, struct tree_node *directory,
				const char *path, const char *format, ...);
struct tree_node *renderer_list(struct renderer *renderer, struct tree_node *directory,
				const char *path, const struct cpuset *set);
struct tree_node *renderer_mask(struct renderer *renderer, struct tree_node *directory,
				const char *path, const struct cpuset *set);
/* A file that holds what @original does. Nothing is made if that is NULL. */
struct tree_node *renderer_copy(struct renderer *renderer, struct tree_node *directory,
				const char *path, const struct tree_node *original);
/* A relative link to @target. */
void renderer_link(struct renderer *renderer, struct tree_node *directory, const char *name,
		   const struct tree_node *target);
/* Makes @file writable. */
void renderer_knob(struct tree_node *file, uint16_t mode, enum knob_kind kind, int index);
