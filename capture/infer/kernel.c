#include "capture/infer/kernel.h"

#include "capture/infer/core_pmus.h"
#include "emu/profile/kernel_version.h"

/* A profile that names no kernel is on the default one, so that needs no key. */
static int load_version(const struct kernel_version *version, const char *bundled,
			struct drivers **ret, struct error *err)
{
	return drivers_load(bundled, version->number == LINUX_DEFAULT ? NULL : version->name, ret,
			    err);
}

static size_t count_differences(struct dump *dump, const struct dump_pmu *pmu,
				const struct tree_node *usual, const char *directory)
{
	const struct tree_node *shown = tree_child(pmu->files, directory);
	const struct tree_node *listed = tree_child(pmu->listed, directory);
	size_t count = 0;

	usual = tree_child(usual, directory);
	for (uint32_t i = 0; shown && i < shown->child_count; i++) {
		const char *name = shown->children[i]->name;

		if (!streq(text_or_empty(dump_line(dump, shown, name)),
			   text_or_empty(dump_line(dump, usual, name))))
			count++;
	}
	for (uint32_t i = 0; listed && i < listed->child_count; i++)
		if (!tree_child(usual, listed->children[i]->name))
			count++;
	for (uint32_t i = 0; usual && i < usual->child_count; i++) {
		AUTO_FREE char *path = xasprintf("%s/%s", directory, usual->children[i]->name);

		if (dump_pmu_lacks(dump, pmu, path))
			count++;
	}
	return count;
}

/* How many files of the core PMUs and of IBS are not as these drivers have them. */
static size_t count_all_differences(struct dump *dump, struct drivers *drivers)
{
	static const char *const directories[] = { "format", "events", "caps" };
	size_t count = 0;

	VEC_EACH(pmu, &dump->pmus) {
		if (!is_core_pmu(*pmu) && !startswith((*pmu)->name, "ibs_"))
			continue;

		const struct driver_match *match = drivers_match(drivers, dump, *pmu);
		const struct driver_files *files = match ? drivers_files(drivers, match) : NULL;

		for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
			count += count_differences(dump, *pmu, files ? files->directory : NULL,
						   directories[i]);
	}
	return count;
}

static int choose_by_files(struct dump *dump, const struct machine *twin, const char *bundled,
			   struct drivers **ret, struct error *err)
{
	AUTO_DRIVERS struct drivers *best = NULL;
	size_t fewest = SIZE_MAX;

	for (const struct kernel_version *version = kernel_versions; version->name; version++) {
		const bool wins_ties = twin && twin->kernel == version->number;
		AUTO_DRIVERS struct drivers *drivers = NULL;

		if (fewest == 0 && !wins_ties)
			continue;

		const int r = load_version(version, bundled, &drivers, err);

		if (r < 0)
			return r;

		const size_t count = count_all_differences(dump, drivers);

		if (count < fewest || (count == fewest && wins_ties)) {
			drivers_release(&best);
			best = TAKE(drivers);
			fewest = count;
		}
	}

	const int chosen = drivers_bare_machine(best)->kernel;

	if (chosen != LINUX_DEFAULT)
		dump_note(
			dump,
			"guessed: Linux %s, which fits the CPU and its PMUs' files best; 'uname -r' would tell",
			kernel_version_nearest(chosen)->name);
	*ret = TAKE(best);
	return 0;
}

int infer_kernel(struct dump *dump, const struct machine *base, const struct machine *twin,
		 const char *bundled, struct drivers **ret, struct error *err)
{
	const char *release = dump_line(dump, dump_find(dump, SYSCTL_PATH), "osrelease");

	if (release)
		dump_set_kernel(dump, release);
	if (!dump->kernel && base)
		return load_version(kernel_version_nearest(base->kernel), bundled, ret, err);
	if (!dump->kernel)
		return choose_by_files(dump, twin, bundled, ret, err);

	const struct kernel_version *version = kernel_version_nearest(dump->kernel);

	if (version->number != dump->kernel)
		dump_note(dump, "the kernel is Linux %d.%d; pmufs follows %s in its place",
			  dump->kernel / LINUX(1, 0), dump->kernel % LINUX(1, 0), version->name);
	return drivers_load(bundled, version->name, ret, err);
}
