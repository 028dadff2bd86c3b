/* The templates in profiles/drivers/, and which of them is the driver of a PMU in a dump. */
#pragma once

#include "capture/dump.h"

/* The templates as they are on one version of Linux. */
struct drivers;

struct driver_files {
	struct driver_match match; /* As if the template NAME-files had the line that matched. */
	const struct tree_node *directory;
};

#define AUTO_DRIVERS AUTO(drivers_release)

/* @bundled is as in a profile_request. @kernel is a version's name, or NULL for the default. */
int drivers_load(const char *bundled, const char *kernel, struct drivers **ret, struct error *err);
void drivers_release(struct drivers **drivers);

/* Loads the text of a profile that may include the templates. */
int drivers_load_profile(const struct drivers *drivers, const char *text, struct machine **ret,
			 struct error *err);

/* The key that names its version of Linux, with its newline; or "". */
const char *drivers_kernel_line(const struct drivers *drivers);
/* A machine that has only the PMUs that every kernel has, such as "software". */
const struct machine *drivers_bare_machine(const struct drivers *drivers);
/* The files that pmufs makes for a PMU of this name whose section has no keys. */
const struct tree_node *drivers_default_files(const struct drivers *drivers, const char *name);

/* The best of the "match" lines that hold for the PMU, or NULL. */
const struct driver_match *drivers_match(const struct drivers *drivers, struct dump *dump,
					 const struct dump_pmu *pmu);
/* Whether the dump names a kernel that is too old to know its CPU's model. */
bool drivers_predate_model(const struct drivers *drivers, struct dump *dump);
/* The PMUs that the templates give to a CPU of the dump's model. They live in @arena. */
struct strings drivers_pmus_of_model(const struct drivers *drivers, struct dump *dump,
				     struct arena *arena);
/*
 * The template that adds to that of @match the files which Linux gives such a PMU; NULL if there
 * is none. It lives as long as @drivers.
 */
const struct driver_files *drivers_files(struct drivers *drivers, const struct driver_match *match);
/* What a profile must include to use the template of @match. On the heap. */
char *drivers_include_of(const struct driver_match *match);

/*
 * A machine whose last PMU has the template of @match, which may be NULL, then the lines @keys and
 * the lines @files. NULL if that does not load: a rule may name a field that the files lack.
 */
struct machine *drivers_try(const struct drivers *drivers, const struct driver_match *match,
			    const char *keys, const char *files);
/* That PMU. */
const struct pmu_def *drivers_tried_pmu(const struct machine *tried);
