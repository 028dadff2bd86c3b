/* The files that a profile gives outright. */
#pragma once

#include "fs/render/renderer.h"

/* Lays @files over what @directory holds. */
void render_given_files(struct renderer *renderer, struct tree_node *directory,
			const struct files *files, const struct placeholders *placeholders);

/*
 * Whether a file that the profile does not give can be added at @path. It can't if something is
 * there or in its way, or if the profile has removed it or a directory above it.
 */
bool may_derive(const struct renderer *renderer, const struct tree_node *directory,
		const char *path);

/*
 * Whether it may be rendered late. A run checks each link and warns of each file that fails, so
 * those must exist from the start; and placeholders can be wrong.
 */
bool file_is_plain(const struct file *file);
