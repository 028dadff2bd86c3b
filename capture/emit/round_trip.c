#include "capture/emit/round_trip.h"

#include "capture/emit/pmu_family.h"
#include "emu/event/terms.h"

/* These come from keys, which write them in the usual form. */
static void review_pmu(struct lift *lift, const struct dump_pmu *pmu, const struct tree_node *sys)
{
	static const char *const names[] = { "type", "cpumask", "cpus" };
	const char *path = arena_printf(&lift->arena, "devices/%s/", pmu->path ?: pmu->name);
	const struct tree_node *directory =
		tree_find(tree_child(sys, "devices"), pmu->path ?: pmu->name);
	struct cpuset cpus;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct tree_node *file = tree_child(pmu->files, names[i]);
		const char *shown =
			i == 0 && lift->dump->had_event_directories ? "event_source_id" : names[i];

		if (file && !node_is_same(file, tree_child(directory, shown)))
			ini_put_node(&lift->sys, path, shown, file, -1);
		if (file && i > 0 && !dump_list(pmu->files, names[i], &cpus))
			dump_note(lift->dump, "warning: %.80s/%s is no list of CPUs; kept as it is",
				  pmu->name, names[i]);
	}
}

static bool is_scale(const struct file *file)
{
	AUTO_FREE char *text = file_line(file);
	double scale;

	return !text || parse_double(text, &scale);
}

static void review_files(struct lift *lift, const struct pmu_def *def)
{
	const char *name = def->section;

	VEC_EACH(field, &def->catalog.fields)
		if (!field->bits)
			dump_note(lift->dump,
				  "warning: %.80s/format/%.80s is malformed; kept as it is", name,
				  field->name);
	VEC_EACH(event, &def->catalog.events) {
		struct error why;

		if (event->state == EVENT_BROKEN &&
		    terms_check_event(&def->catalog, event, &why) < 0)
			dump_note(
				lift->dump,
				"warning: %.80s/events/%.80s does not encode (%.200s); kept as it is",
				name, event->name, why.text);
	}
	VEC_EACH(file, &def->files)
		if (dump_pattern_fits("events/*.scale", file->path) && !is_scale(file))
			dump_note(lift->dump, "warning: %.80s/%.80s is no number; kept as it is",
				  name, file->path);
}

static bool is_same_for_online(const struct lift *lift, const struct tree_node *file,
			       const struct tree_node *made)
{
	struct cpuset dumped;
	struct cpuset own;

	if (!made || !dump_list(file->parent, file->name, &dumped) ||
	    !dump_list(made->parent, made->name, &own))
		return false;
	cpuset_intersect(&dumped, &lift->online);
	return cpuset_equal(&dumped, &own);
}

/* Keys give the rest of devices/system, which then follows hotplug. */
static bool needs_giving(const struct lift *lift, const char *path, const struct tree_node *file,
			 const struct tree_node *made)
{
	if (node_is_same(file, made))
		return false;
	if (dump_pattern_fits("devices/system/cpu/cpu*/@(topology|cache)/*_id", path) ||
	    dump_pattern_fits("devices/system/cpu/cpu*/cache/*/id", path))
		return made;
	if (dump_pattern_fits("devices/system/cpu/cpu*/topology/*_list", path))
		return made && !is_same_for_online(lift, file, made);
	return !startswith(path, "devices/system/") ||
	       dump_pattern_fits("devices/system/cpu/@(kernel_max|isolated|dispatching)", path) ||
	       dump_pattern_fits("devices/system/node/*", path) ||
	       streq(path, "devices/system/cpu/smt/control");
}

static void review_sys(struct lift *lift, const struct tree_node *directory,
		       const struct tree_node *made, struct buf *path)
{
	const size_t start = path->size;

	TREE_EACH(node, directory) {
		const struct tree_node *twin = tree_child(made, node->name);

		buf_printf(path, "%s%s", start ? "/" : "", node->name);
		if (node->kind == TREE_DIRECTORY)
			review_sys(lift, node, twin, path);
		else if (!(twin && twin->kind == TREE_DIRECTORY) &&
			 needs_giving(lift, path->data, node, twin))
			lift_sys_file(lift, node);
		buf_cut(path, start);
	}
}

void lift_review(struct lift *lift, const struct machine *machine, const struct tree *made)
{
	const struct tree_node *dumped = tree_child(lift->dump->tree->root, "sys");
	const struct tree_node *sys = tree_child(made->root, "sys");
	AUTO_BUF struct buf path = { 0 };

	VEC_EACH(pmu, &lift->dump->pmus)
		review_pmu(lift, *pmu, sys);
	VEC_EACH(def, &machine->defs)
		review_files(lift, *def);
	if (dumped)
		review_sys(lift, dumped, sys, &path);
}
