#include "capture/read/store.h"

#include "capture/kept_files.h"

/* /sys/devices also holds much that is no PMU, and a bare name is all that tells them apart. */
static const char pmu_names[] =
	"software tracepoint breakpoint kprobe uprobe cpu cpu_* cpum_* *pmu* uncore* msr power power_* "
	"cstate_* intel_pt intel_bts i915* xe_* dmar[0-9]* ibs_* amd_* amdgpu_* armv[6-9]_* arm_* cs_etm "
	"hisi_* smmuv3_* hv_24x7 hv_gpci *_imc pai_* vpa_* nvidia_* cxl_* dwc_* imx[0-9]_ddr*";
static const char other_devices[] =
	"system virtual platform pci* pnp* LNXSYSTM* isa faux soc* css* vio";

static void put(struct dump *dump, struct tree_node *directory, const char *path,
		const struct shown_file *file)
{
	struct tree_node *node;

	if (file->may_be_prose && tree_find(directory, path)) {
		if (!streq(text_or_empty(dump_line(dump, directory, path)), file->data))
			dump_note(dump, "skipped a later value of %.200s, which may be prose",
				  file->path);
		return;
	}
	if (file->is_exact)
		node = dump_put(dump, directory, path, file->kind, file->data, file->size);
	else
		node = dump_put_line(dump, directory, path, file->data);
	if (!node || !file->shows_directory)
		return;
	/* Neither "grep . PMU/ *" nor the links in "ls -l PMU" show all that the PMU has. */
	if (node->parent != directory || (file->is_exact && file->kind != TREE_LINK))
		dump_mark_whole(dump, node->parent);
}

static bool store_device_file(struct dump *dump, const struct dump_pmu *pmu, const char *name,
			      const struct shown_file *file)
{
	const char *slash = strrchr(dump_pmu_path(pmu), '/');

	if (!slash || !file->data || file->kind != TREE_FILE || !fits_any(kept_device_files, name))
		return false;

	AUTO_FREE char *path =
		xasprintf("sys/devices/%.*s/%s", (int)(slash - pmu->path), pmu->path, name);

	put(dump, dump->tree->root, path, file);
	return true;
}

/* @path is within the PMU's directory, and is "" for that directory or for its link on the bus. */
static bool store_in_pmu(struct dump *dump, struct dump_pmu *pmu, const char *path,
			 const struct shown_file *file)
{
	if (!pmu)
		return false;
	if (streq(path, "subsystem") || startswith(path, "subsystem/"))
		return true;
	if (startswith(path, "../"))
		return store_device_file(dump, pmu, path + strlen("../"), file);
	if (*path && file->data) {
		put(dump, pmu->files, path, file);
	} else if (*path) {
		const struct tree_node *node = dump_list_name(dump, pmu, path, file->kind);

		if (node && file->shows_directory)
			dump_mark_whole(dump, node->parent);
	} else if (file->kind == TREE_DIRECTORY && file->data) {
		dump_mark_whole(dump, pmu->files);
	} else {
		if (file->data)
			dump_place_pmu(dump, pmu, file->data);
		dump->lists_all_pmus |= file->shows_directory;
	}
	return true;
}

static bool store_on_bus(struct dump *dump, const char *path, const struct shown_file *file)
{
	const size_t length = strcspn(path, "/");
	AUTO_FREE char *name = xstrndup(path, length);
	const char *inside = path[length] ? path + length + 1 : "";

	if (strpbrk(name, "*?[]{}<>$") || (!*inside && file->data && file->kind == TREE_FILE))
		return false;
	return store_in_pmu(dump, dump_add_pmu(dump, name), inside, file);
}

/* Below the top of devices/, many that are no PMU have a file "type", "events" or "cpumask". */
static bool shows_a_pmu(const char *path, const char *part, const char *name)
{
	if (startswith(path, "system/cpu/"))
		return false;
	return part == strchr(path, '/') + 1 || fits_any(pmu_names, name) ||
	       fits_any("format/* events/* caps/* perf_event_mux_interval_ms", part);
}

/* @path is under /sys/devices. */
static bool store_in_devices(struct dump *dump, const char *path, const struct shown_file *file)
{
	const char *part = path_find_pmu_part(path);

	if (strpbrk(path, "*?[]{}<>$"))
		return false;
	if (!file->data && fits_any("system/cpu/cpu[0-9]*", path))
		return dump_put(dump, dump->tree->root, file->path, TREE_DIRECTORY, "", 0);
	if (!file->data && fits_any(pmu_names, path)) {
		dump->lists_top_pmus |= file->shows_directory;
		return dump_add_pmu(dump, path);
	}
	if (!part)
		return false;

	AUTO_FREE char *directory = xasprintf("/%.*s", (int)(part - 1 - file->path), file->path);

	if (!shows_a_pmu(path, part, last_name(directory)))
		return false;

	struct dump_pmu *pmu = dump_add_pmu(dump, last_name(directory));

	if (pmu)
		dump_place_pmu(dump, pmu, directory);
	return store_in_pmu(dump, pmu, part, file);
}

/* Stores a file whose path alone says what it is. */
static bool store_plain(struct dump *dump, const struct shown_file *file)
{
	const char *on_bus = startswith(file->path, BUS_PATH "/");
	const char *in_devices = startswith(file->path, "sys/devices/");

	/* Of a CPU's link to its node, only the name is kept. */
	if (fits_any(CPU_PATH "/cpu[0-9]*/node[0-9]*", file->path))
		return dump_put(dump, dump->tree->root, file->path, TREE_FILE, "", 0);
	if (file->data && file->kind == TREE_FILE && file_is_kept(file->path)) {
		put(dump, dump->tree->root, file->path, file);
		return true;
	}
	if (on_bus)
		return store_on_bus(dump, on_bus, file);
	return in_devices && store_in_devices(dump, in_devices, file);
}

/* Stores a file that belongs to a PMU, or to its device, which other files made known. */
static bool store_related(struct dump *dump, const struct shown_file *file)
{
	const char *in_devices = startswith(file->path, "sys/devices/");
	const char *target = startswith(text_or_empty(file->data), "../../../");

	if (file->kind == TREE_LINK && target && startswith(file->path, "sys/bus/pci/devices/") &&
	    tree_find(dump_find(dump, "sys"), target)) {
		put(dump, dump->tree->root, file->path, file);
		return true;
	}
	if (!in_devices)
		return false;
	for (const char *slash = in_devices; (slash = strchr(slash, '/')); slash++) {
		AUTO_FREE char *path = xstrndup(in_devices, (size_t)(slash - in_devices));
		struct dump_pmu *pmu = dump_find_pmu(dump, last_name(path));

		if (pmu && streq(path, dump_pmu_path(pmu)))
			return store_in_pmu(dump, pmu, slash + 1, file);
	}
	return false;
}

/* A line of "ls /sys/devices" counts as read if it has one PMU, so its other names need a note. */
static void note_unknown_devices(const struct shown_files *shown, struct dump *dump)
{
	AUTO_VEC struct strings names = { 0 };

	VEC_EACH(file, &shown->all) {
		const char *name = startswith(file->path, "sys/devices/");

		if (!file->is_stored && name && !strchr(name, '/') &&
		    !fits_any(other_devices, name) && !dump_find_pmu(dump, name))
			VEC_PUSH(&names, name);
	}
	dump_note_names(dump, "skipped names in /sys/devices that may or may not be PMUs", &names);
}

size_t store_shown_files(struct shown_files *shown, struct dump *dump)
{
	size_t stored = 0;

	VEC_EACH(file, &shown->all)
		file->is_stored = store_plain(dump, file);
	VEC_EACH(file, &shown->all) {
		if (!file->is_stored)
			file->is_stored = store_related(dump, file);
		if (file->is_stored)
			stored++;
	}
	note_unknown_devices(shown, dump);
	return stored;
}
