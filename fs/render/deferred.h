/* Directories that a lazy rendering leaves empty until a program looks into them. */
#pragma once

#include "fs/render/renderer.h"

/* Renders the entries of @directory. */
typedef void (*directory_renderer)(struct renderer *renderer, struct tree_node *directory,
				   void *context);

/* One kind of such directories. It and @context must live as long as the tree. */
struct deferral *deferral_new(const struct renderer *renderer, directory_renderer render,
			      void *context);

/*
 * Renders @directory later, or now if the rendering is not lazy. A later failure can't be reported,
 * so the caller must know that there will be none. @directory may be NULL.
 */
void render_deferred(struct renderer *renderer, const struct deferral *deferral,
		     struct tree_node *directory);
