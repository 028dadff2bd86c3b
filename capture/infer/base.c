#include "capture/infer/base.h"

#include "capture/infer/architecture.h"
#include "capture/infer/base_fit.h"
#include "capture/infer/core_pmus.h"
#include "capture/infer/cpu_lists.h"
#include "capture/infer/fill.h"
#include "capture/infer/layout.h"
#include "capture/read/import.h"
#include "fs/render/render.h"

struct base_filler {
	struct dump *dump;
	struct dump *from; /* The base, as a dump. */
	const struct machine *machine;
	enum base_fit fit;
	bool takes_topology;
	bool takes_core_pmus;
	struct map types; /* The text of those that are taken. */
	struct map used;  /* The names of the base's PMUs that one in the dump takes after. */
};

/* Copies all that @to lacks. */
static void fill_directory(struct dump *dump, struct tree_node *to, const struct tree_node *from)
{
	TREE_EACH(child, from) {
		struct tree_node *own = tree_child(to, child->name);

		if (!own)
			own = dump_copy(dump, to, child->name, child);
		if (own && own->kind == TREE_DIRECTORY && !dump_is_whole(dump, own))
			fill_directory(dump, own, child);
	}
}

static void fill_path(const struct base_filler *f, const char *path)
{
	const struct tree_node *from = dump_find(f->from, path);
	struct tree_node *to =
		from ? tree_make(f->dump->tree, f->dump->tree->root, path, TREE_DIRECTORY) : NULL;

	if (to)
		fill_directory(f->dump, to, from);
}

static const char *type_of(const struct base_filler *f, const struct dump_pmu *pmu)
{
	return text_or_empty(dump_line(f->dump, pmu->files, "type"));
}

/* Says whether it took anything that matters. */
static bool fill_pmu(struct base_filler *f, struct dump_pmu *pmu,
		     const struct dump_pmu *counterpart)
{
	const struct pmu *described = machine_find_pmu(f->machine, counterpart->name);
	bool filled = false;

	pmu->base = described ? described->def : NULL;
	if (!pmu->path && streq(pmu->name, counterpart->name) && counterpart->path)
		pmu->path = arena_strdup(&f->dump->tree->arena, counterpart->path);
	TREE_EACH(child, counterpart->files) {
		const bool matters = fits_any("type format events caps", child->name);

		if (streq(child->name, "type") && map_get(&f->types, type_of(f, counterpart)))
			continue;
		if (fits_any("cpumask cpus", child->name) && !f->takes_topology)
			continue;
		/* A copy that was trimmed for a test may lack these, although the PMU had them. */
		if (matters && dump_is_whole(f->dump, pmu->files) &&
		    !tree_child(pmu->files, child->name)) {
			dump_copy(f->dump, pmu->files, child->name, child);
			filled = true;
		}
		if (fill_pmu_path(f->dump, pmu, child->name, child))
			filled |= matters;
	}
	map_add(&f->types, type_of(f, pmu));
	return filled;
}

/* The files of the device that holds a PMU, and its link on the PCI bus. */
static void fill_device(const struct base_filler *f, const struct dump_pmu *pmu)
{
	const char *slash = strrchr(dump_pmu_path(pmu), '/');

	if (!slash || startswith(pmu->path, "system/"))
		return;

	AUTO_FREE char *device = xasprintf("sys/devices/%.*s", (int)(slash - pmu->path), pmu->path);
	AUTO_FREE char *path = xasprintf("sys/bus/pci/devices/%s", last_name(device));
	const struct tree_node *link = dump_find(f->from, path);

	fill_path(f, device);
	if (link && !dump_find(f->dump, path))
		dump_copy(f->dump, f->dump->tree->root, path, link);
}

static bool may_use(const struct base_filler *f, const struct dump_pmu *of_base)
{
	if (f->fit == BASE_IS_OTHER_VENDOR)
		return fits_any("software tracepoint breakpoint kprobe uprobe", of_base->name);
	return f->takes_core_pmus || !is_core_pmu(of_base);
}

static void complete_pmus(struct base_filler *f)
{
	AUTO_VEC struct strings completed = { 0 };

	VEC_EACH(pmu, &f->dump->pmus)
		map_add(&f->types, type_of(f, *pmu));
	VEC_EACH(pmu, &f->dump->pmus) {
		const struct dump_pmu *counterpart = base_find_counterpart(f->dump, f->from, *pmu);

		if (!counterpart || !may_use(f, counterpart))
			continue;
		map_add(&f->used, counterpart->name);
		if (fill_pmu(f, *pmu, counterpart))
			VEC_PUSH(&completed, (*pmu)->name);
	}
	dump_note_names(f->dump, "filled in from the base: missing files of", &completed);
}

/* Whether the dump has a CPU for one more core PMU. */
static bool has_cpus_to_spare(const struct dump *dump)
{
	struct cpuset rest;
	struct cpuset cpus;
	int unshown = 0;

	if (!dump_online_cpus(dump, &rest))
		return true;
	VEC_EACH(pmu, &dump->pmus) {
		if (dump_list((*pmu)->files, "cpus", &cpus))
			cpuset_subtract(&rest, &cpus);
		else if (is_core_pmu(*pmu))
			unshown++;
	}
	return cpuset_count(&rest) > unshown;
}

static bool may_add(const struct base_filler *f, const struct dump_pmu *of_base,
		    bool has_other_cores)
{
	const struct dump *dump = f->dump;

	if (dump->lists_all_pmus || !may_use(f, of_base) || dump_find_pmu(dump, of_base->name))
		return false;
	if (dump_pmu_is_ruled_out(dump, of_base->name))
		return false;
	/* "perf list" would have shown its events. */
	if (dump->lists_all_events && !is_core_pmu(of_base) && tree_child(of_base->files, "events"))
		return false;
	if (dump->lists_top_pmus && !strchr(dump_pmu_path(of_base), '/'))
		return false;
	if (!is_core_pmu(of_base))
		return true;
	return !has_other_cores && !map_get(&f->used, of_base->name) && has_cpus_to_spare(dump);
}

static void add_pmus(struct base_filler *f)
{
	AUTO_VEC struct strings added = { 0 };
	bool has_other_cores = false;

	VEC_EACH(pmu, &f->dump->pmus)
		has_other_cores |= is_core_pmu(*pmu) && !(*pmu)->base;
	VEC_EACH(of_base, &f->from->pmus) {
		struct dump_pmu *pmu = may_add(f, *of_base, has_other_cores)
					       ? dump_add_pmu(f->dump, (*of_base)->name)
					       : NULL;

		if (!pmu)
			continue;
		fill_pmu(f, pmu, *of_base);
		fill_device(f, pmu);
		pmu->is_from_base = true;
		VEC_PUSH(&added, pmu->name);
	}
	dump_note_names(f->dump, "filled in from the base: all of", &added);
}

/* The registers that name an Arm core are part of the topology's tree, but not of its shape. */
static void drop_identity(struct dump *from)
{
	TREE_EACH(cpu, dump_directory(from, CPU_PATH))
		if (tree_child(cpu, "regs"))
			tree_remove(tree_child(cpu, "regs"));
}

static void fill_cpus(struct base_filler *f)
{
	struct dump *dump = f->dump;
	const bool names_cpu = dump_find(dump, CPUINFO_PATH) || dump->cpuid || dump->model;

	if (names_cpu || f->fit != BASE_AGREES)
		drop_identity(f->from);
	if (f->takes_topology) {
		fill_path(f, "sys/devices/system");
		dump_note(dump, "filled in from the base: the topology");
	}
	fill_path(f, "proc/sys");
	if (names_cpu || f->fit != BASE_AGREES)
		return;
	fill_path(f, "proc");
	if (f->from->cpuid)
		dump->cpuid = arena_strdup(&dump->tree->arena, f->from->cpuid);
	dump->cpuinfo_is_pattern = true;
	dump_note(dump, "filled in from the base: /proc/cpuinfo and the CPU id");
}

/* Another model's core PMU is still better than one of which nothing is known. */
static bool may_take_core_pmus(const struct base_filler *f, const struct drivers *drivers)
{
	const struct dump_pmu unseen = { .name = "cpu" };

	if (f->dump->lacks_core_pmu)
		return false;
	if (f->fit == BASE_AGREES)
		return true;
	VEC_EACH(pmu, &f->dump->pmus)
		if (is_core_pmu(*pmu))
			return !drivers_match(drivers, f->dump, *pmu);
	return dump_architecture(f->dump) != ARCH_ARM && !drivers_match(drivers, f->dump, &unseen);
}

static int read_base(const struct machine *base, struct dump *into, struct error *err)
{
	AUTO_TREE struct tree *tree = NULL;
	const int r = tree_render(base, &tree, err);

	if (r < 0)
		return r;

	struct dump_source source = { .tree = tree, .name = base->name, .fd = -1 };
	const struct source_root root = source_root_at(&source, tree_child(tree->root, "sys"));

	source_import(&source, &root, into);
	dump_standardize_layout(into);
	if (*base->cpuid)
		into->cpuid = base->cpuid;
	return 0;
}

int infer_from_base(struct dump *dump, const struct machine *base, const struct drivers *drivers,
		    struct error *err)
{
	AUTO_DUMP struct dump *from = dump_new();
	struct base_filler f = { .dump = dump, .from = from, .machine = base };
	const int r = read_base(base, from, err);

	if (r < 0)
		return r;
	f.fit = base_find_fit(dump, from);
	f.takes_topology = !dump_find(dump, "sys/devices/system") && base_topology_fits(dump, from);
	f.takes_core_pmus = may_take_core_pmus(&f, drivers);
	dump->contradicts_base = f.fit != BASE_AGREES;
	if (f.fit == BASE_IS_OTHER_VENDOR)
		dump_note(
			dump,
			"the base is another vendor's machine, so its CPU, its name in libpfm and its hardware's PMUs are left out");
	else if (f.fit == BASE_IS_OTHER_MODEL)
		dump_note(
			dump,
			"the base has another CPU, so its identity and its name in libpfm are left out");
	else if (!dump->cpuid && dump_find(dump, CPUINFO_PATH))
		dump_note(
			dump,
			"guessed: the CPU is the base's model, in libpfm too; its numbers in /proc/cpuinfo would tell");
	fill_cpus(&f);
	complete_pmus(&f);
	add_pmus(&f);
	map_free(&f.types);
	map_free(&f.used);
	return 0;
}
