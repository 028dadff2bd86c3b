#include "emu/machine/vendor.h"

int vendor_lists_load(const struct section *settings, const struct strings *options,
		      struct machine *machine, struct error *err)
{
	(void)machine;
	if (options->n || section_get(settings, "events"))
		return error_set(err, -ENOTSUP, "vendor event lists are not supported");
	return 0;
}
