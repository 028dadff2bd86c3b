#include "capture/emit/round_trip.h"

#include "capture/emit/pmu_family.h"
#include "inspect/check.h"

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

/* A malformed file is kept, since it may be the very bug. "pmufs check" finds the same ones. */
static void warn_of_malformed_files(struct dump *dump, const struct machine *machine)
{
	static const struct {
		const char *kind;
		const char *summary;
	} kinds[] = {
		{ .kind = "format", .summary = "is malformed" },
		{ .kind = "event", .summary = "does not encode" },
		{ .kind = "scale", .summary = "is no number" },
	};
	AUTO_ARENA struct arena arena = { 0 };
	struct findings findings = { 0 };

	machine_check(machine, &arena, &findings);
	VEC_EACH(finding, &findings)
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			if (streq(finding->kind, kinds[i].kind))
				dump_note(dump, "warning: %.80s/%.80s %s (%.200s); kept as it is",
					  finding->pmu, finding->path, kinds[i].summary,
					  finding->message);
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
	warn_of_malformed_files(lift->dump, machine);
	if (dumped)
		review_sys(lift, dumped, sys, &path);
}
