/* What a lazy rendering leaves undone until a program looks at it. */
#pragma once

#include "fs/render/renderer.h"

/* Adds a directory's entries, or sets a file's content. */
typedef void (*node_renderer)(struct renderer *renderer, struct tree_node *node, void *context);

/* One kind of such nodes. It and @context must live as long as the tree. */
struct deferral *deferral_new(const struct renderer *renderer, node_renderer render, void *context);

/*
 * Renders @node later, or now if the rendering is not lazy. A later failure can't be reported, so
 * the caller must know that there will be none. @node may be NULL.
 */
void render_deferred(struct renderer *renderer, const struct deferral *deferral,
		     struct tree_node *node);

/* What is deferred counts against the tree's limits all the same. */
struct render_cost {
	size_t entries;
	size_t bytes;
};

/* With a @start of zero, the cost of all that was rendered so far. */
struct render_cost render_cost_since(const struct renderer *renderer, struct render_cost start);
void render_cost_add(struct renderer *renderer, struct render_cost cost);
