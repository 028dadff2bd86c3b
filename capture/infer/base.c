#include "capture/infer/base.h"

#include "capture/infer/layout.h"
#include "capture/read/import.h"
#include "fs/render/render.h"

/* Copies all that @to lacks, but adds nothing to a directory that was seen whole. */
static size_t fill_directory(struct dump *dump, struct tree_node *to, const struct tree_node *from)
{
	size_t filled = 0;

	TREE_EACH(child, from) {
		struct tree_node *own = tree_child(to, child->name);

		if (!own) {
			own = dump_copy(dump, to, child->name, child);
			filled += own != NULL;
		} else if (dump_is_whole(dump, own)) {
			continue;
		}
		if (own && own->kind == TREE_DIRECTORY)
			filled += fill_directory(dump, own, child);
	}
	return filled;
}

static void fill_path(struct dump *dump, const struct dump *base, const char *path)
{
	const struct tree_node *from = tree_find(base->tree->root, path);
	struct tree_node *to =
		from ? tree_make(dump->tree, dump->tree->root, path, TREE_DIRECTORY) : NULL;

	if (to)
		fill_directory(dump, to, from);
}

/* "uncore_imc_7" may take after "uncore_imc_0", if the base has fewer. */
static const struct dump_pmu *find_model(const struct dump *base, const char *name)
{
	size_t stem = strlen(name);

	while (stem && strchr("0123456789", name[stem - 1]))
		stem--;

	AUTO_FREE char *first = xasprintf("%.*s0", (int)stem, name);

	return map_get(&base->by_name, name) ?: name[stem] ? map_get(&base->by_name, first) : NULL;
}

struct filling {
	struct dump *dump;
	const struct machine *machine;
	bool has_own_cpus;
	struct map types; /* The text of those that are taken. */
};

static bool may_take(const struct filling *f, const struct tree_node *file)
{
	if (streq(file->name, "type"))
		return !map_get(&f->types, text_or_empty(dump_line(f->dump, file->parent, "type")));
	return !f->has_own_cpus || !fits_any("cpumask cpus", file->name);
}

/* Says whether it took anything that matters. */
static bool fill_pmu(struct filling *f, struct dump_pmu *pmu, const struct dump_pmu *model)
{
	const struct pmu *namesake = machine_find_pmu(f->machine, model->name);
	const bool is_whole = dump_is_whole(f->dump, pmu->files);
	bool filled = false;

	pmu->base = namesake ? namesake->def : NULL;
	if (!pmu->path && streq(pmu->name, model->name) && model->path)
		pmu->path = arena_strdup(&f->dump->tree->arena, model->path);
	TREE_EACH(child, model->files) {
		struct tree_node *own = tree_child(pmu->files, child->name);
		const bool matters = fits_any("type format events caps", child->name);

		if (own ? dump_is_whole(f->dump, own)
			: !may_take(f, child) || (is_whole && !matters))
			continue;
		if (!own) {
			own = dump_copy(f->dump, pmu->files, child->name, child);
			filled |= matters;
		}
		if (own && own->kind == TREE_DIRECTORY && fill_directory(f->dump, own, child))
			filled |= matters;
	}
	map_put(&f->types, text_or_empty(dump_line(f->dump, pmu->files, "type")), pmu);
	return filled;
}

/* The files of the device that holds a PMU, and its link on the PCI bus. */
static void fill_device(struct dump *dump, const struct dump *base, const struct dump_pmu *pmu)
{
	const char *slash = pmu->path ? strrchr(pmu->path, '/') : NULL;

	if (!slash || startswith(pmu->path, "system/"))
		return;

	AUTO_FREE char *device = xasprintf("sys/devices/%.*s", (int)(slash - pmu->path), pmu->path);
	AUTO_FREE char *path = xasprintf("sys/bus/pci/devices/%s", last_name(device));
	const struct tree_node *link = tree_find(base->tree->root, path);

	fill_path(dump, base, device);
	if (link && !tree_find(dump->tree->root, path))
		dump_copy(dump, dump->tree->root, path, link);
}

static void fill_pmus(struct filling *f, const struct dump *base)
{
	struct dump *dump = f->dump;
	AUTO_VEC struct strings completed = { 0 };
	AUTO_VEC struct strings added = { 0 };

	VEC_EACH(pmu, &dump->pmus)
		map_put(&f->types, dump_line(dump, (*pmu)->files, "type") ?: "", *pmu);
	VEC_EACH(pmu, &dump->pmus) {
		const struct dump_pmu *model = find_model(base, (*pmu)->name);

		if (model && fill_pmu(f, *pmu, model))
			VEC_PUSH(&completed, (*pmu)->name);
	}
	VEC_EACH(model, &base->pmus) {
		if (dump->lists_all_pmus || map_get(&dump->by_name, (*model)->name))
			continue;

		struct dump_pmu *pmu = dump_add_pmu(dump, (*model)->name);

		if (!pmu)
			continue;
		fill_pmu(f, pmu, *model);
		fill_device(dump, base, pmu);
		pmu->is_from_base = true;
		VEC_PUSH(&added, pmu->name);
	}
	dump_note_names(dump, "filled in from the base: missing files of", &completed);
	dump_note_names(dump, "filled in from the base: all of", &added);
}

int infer_from_base(struct dump *dump, const struct machine *base, struct error *err)
{
	AUTO_TREE struct tree *tree = NULL;
	const int r = tree_render(base, &tree, err);

	if (r < 0)
		return r;

	AUTO_DUMP struct dump *from = dump_new();
	struct dump_source source = { .tree = tree, .name = base->name, .fd = -1 };
	const struct source_root root = source_root_at(&source, tree_child(tree->root, "sys"));
	struct tree_node *top = dump->tree->root;
	struct filling f = { dump, base, tree_find(top, "sys/devices/system"), { 0 } };

	source_import(&source, &root, from);
	dump_standardize_layout(from);
	if (!f.has_own_cpus) {
		fill_path(dump, from, "sys/devices/system");
		dump_note(dump, "filled in from the base: the topology");
	}
	fill_path(dump, from, "proc/sys");
	if (!tree_find(top, "proc/cpuinfo") && !dump->cpuid && !dump->model) {
		fill_path(dump, from, "proc");
		dump->cpuid = *base->cpuid ? arena_strdup(&dump->tree->arena, base->cpuid) : NULL;
		dump_note(dump, "filled in from the base: /proc/cpuinfo and the CPU id");
		dump->cpuinfo_is_pattern = true;
	}
	fill_pmus(&f, from);
	map_free(&f.types);
	return 0;
}
