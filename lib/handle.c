#include "lib/handle.h"

#include <stdio.h>

#include "base/text.h"

void handle_add_warning(struct pmufs *handle, const char *text)
{
	AUTO_BUF struct buf safe = { 0 };

	text_make_safe(&safe, text);
	VEC_EACH(warning, &handle->warnings)
		if (streq(*warning, buf_text(&safe)))
			return;
	ARENA_PUSH(&handle->arena, &handle->warnings,
		   arena_strdup(&handle->arena, buf_text(&safe)));
}

int publish_error(int result, const struct error *err, struct pmufs_error *error)
{
	AUTO_BUF struct buf safe = { 0 };

	if (result < 0 && error) {
		text_make_safe(&safe, err->text);
		snprintf(error->text, sizeof(error->text), "%s", buf_text(&safe));
	}
	return result;
}
