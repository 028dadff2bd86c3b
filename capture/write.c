/* The stages between a dump as it was read and its profile. */
#include "capture/emit/emit.h"
#include "capture/infer/base.h"
#include "capture/infer/cpuid.h"
#include "capture/infer/layout.h"

int capture_write(struct dump *dump, const struct machine *base, const char *bundled,
		  struct buf *out, struct error *err)
{
	AUTO_DRIVERS struct drivers *drivers = NULL;
	int r = drivers_load(bundled, NULL, &drivers, err);

	if (r < 0)
		return r;
	dump->had_event_directories = dump_standardize_layout(dump);
	if (base) {
		r = infer_from_base(dump, base, err);
		if (r < 0)
			return r;
	}
	infer_cpuid(dump);
	if (!base)
		suggest_base(dump, bundled);
	r = emit_profile(dump, drivers, base, out, err);
	if (r < 0)
		return error_set(err, r, "no profile can hold this dump: %s", err->text);
	return 0;
}
