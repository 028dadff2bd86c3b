/* The files that a profile gives outright. */
#pragma once

#include "fs/render/renderer.h"

/* Lays @files over what @directory holds. */
void render_given_files(struct renderer *renderer, struct tree_node *directory,
			const struct files *files, const struct placeholders *placeholders);
