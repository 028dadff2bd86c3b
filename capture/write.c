/* The stages from a dump to its profile. Each may use what the earlier ones found. */
#include "capture/emit/emit.h"
#include "capture/infer/base.h"
#include "capture/infer/conflict.h"
#include "capture/infer/core_cpus.h"
#include "capture/infer/core_pmus.h"
#include "capture/infer/cores.h"
#include "capture/infer/cpu_lists.h"
#include "capture/infer/cpuid.h"
#include "capture/infer/cpuinfo.h"
#include "capture/infer/driver_files.h"
#include "capture/infer/kernel.h"
#include "capture/infer/layout.h"
#include "capture/infer/leaves.h"
#include "capture/infer/listed.h"
#include "capture/infer/summary_files.h"

static void infer_cpus(struct dump *dump)
{
	resolve_cpu_conflict(dump);
	infer_from_leaves(dump);
	infer_cpu_lists(dump);
	infer_cores(dump);
	infer_summary_files(dump);
	infer_cpuinfo(dump);
	infer_cpuid(dump);
}

/* What the base has is real on some machine, so it comes before what the templates suppose. */
static int infer_pmus(struct dump *dump, const struct machine *base, struct drivers *drivers,
		      struct error *err)
{
	infer_core_types(dump);
	infer_lack_of_core_pmu(dump);
	if (base) {
		const int r = infer_from_base(dump, base, drivers, err);

		if (r < 0)
			return r;
	}
	if (!base || dump->contradicts_base)
		infer_model_pmus(dump, drivers);
	else
		infer_remaining_core_pmus(dump);
	infer_core_types(dump);
	infer_core_cpus(dump);
	infer_counters_from_leaves(dump);
	infer_driver_files(dump, drivers);
	invent_listed_files(dump, drivers);
	return 0;
}

int capture_write(struct dump *dump, const struct machine *base, const char *bundled,
		  struct buf *out, struct error *err)
{
	AUTO_DRIVERS struct drivers *drivers = NULL;
	AUTO_MACHINE struct machine *twin = NULL;
	int r;

	dump->had_event_directories = dump_standardize_layout(dump);
	infer_cpus(dump);
	if (!base)
		twin = find_bundled_twin(dump, bundled);
	r = infer_kernel(dump, base, twin, bundled, &drivers, err);
	if (r < 0)
		return r;
	r = infer_pmus(dump, base, drivers, err);
	if (r < 0)
		return r;
	if (twin)
		dump_note(
			dump,
			"the profile %.80s has this CPU; '--base %.80s' fills what the dump lacks from it",
			twin->name, twin->name);
	r = emit_profile(dump, drivers, base, out, err);
	if (r < 0)
		return error_set(err, r, "no profile can hold this dump: %s", err->text);
	return 0;
}
