#include "capture/emit/round_trip.h"

#include "capture/emit/ini.h"
#include "inspect/check.h"

/* These files come from keys, which write them in the usual form. */
static void correct_pmu(const struct dump *dump, const struct dump_pmu *pmu,
			const struct tree *made, struct profile_text *text)
{
	static const char *const names[] = { "type", "cpumask", "cpus" };
	AUTO_FREE char *path = xasprintf("devices/%s/", dump_pmu_path(pmu));
	const struct tree_node *directory =
		tree_find(tree_find(made->root, "sys/devices"), dump_pmu_path(pmu));

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct tree_node *file = tree_child(pmu->files, names[i]);
		const char *shown = names[i];

		if (dump->had_event_directories && streq(shown, "type"))
			shown = "event_source_id";
		if (file && !dump_node_equals(file, tree_child(directory, shown)))
			ini_put_node(&text->sys, path, shown, file, USUAL_MODE);
	}
}

static bool is_same_for_online(const struct cpuset *online, const struct tree_node *file,
			       const struct tree_node *made)
{
	struct cpuset dumped;
	struct cpuset own;

	if (!dump_list(file->parent, file->name, &dumped) ||
	    !dump_list(made->parent, made->name, &own))
		return false;
	cpuset_intersect(&dumped, online);
	return cpuset_equal(&dumped, &own);
}

/* Most of devices/system is left to the keys, since a file given outright can't follow hotplug. */
static bool needs_correcting(const struct cpuset *online, const char *path,
			     const struct tree_node *file, const struct tree_node *made)
{
	const char *in_system = startswith(path, "devices/system/");

	if (dump_node_equals(file, made) || (made && made->kind == TREE_DIRECTORY))
		return false;
	if (!in_system)
		return true;
	if (fits_any("cpu/cpu*/topology/*_id cpu/cpu*/cache/*/id", in_system))
		return made != NULL;
	if (fits_any("cpu/cpu*/topology/*_list", in_system))
		return made && !is_same_for_online(online, file, made);
	return fits_any("cpu/kernel_max cpu/isolated cpu/dispatching cpu/smt/control node/*",
			in_system);
}

static void correct_directory(const struct dump_topology *topo, const struct tree_node *directory,
			      const struct tree_node *made, struct profile_text *text)
{
	TREE_EACH(node, directory) {
		const struct tree_node *counterpart = tree_child(made, node->name);
		AUTO_BUF struct buf path = { 0 };

		tree_path(node, dump_find(topo->dump, "sys"), &path);
		if (node->kind == TREE_DIRECTORY)
			correct_directory(topo, node, counterpart, text);
		else if (needs_correcting(&topo->online, path.data, node, counterpart))
			profile_text_put_sys_file(text, topo->dump, node);
	}
}

void round_trip_correct(const struct dump_topology *topo, const struct tree *made,
			struct profile_text *text)
{
	VEC_EACH(pmu, &topo->dump->pmus)
		correct_pmu(topo->dump, *pmu, made, text);
	correct_directory(topo, dump_directory(topo->dump, "sys"), tree_child(made->root, "sys"),
			  text);
}

void round_trip_warn(struct dump *dump, const struct machine *machine)
{
	static const struct {
		const char *kind;
		const char *verdict;
	} wordings[] = {
		{ .kind = "format", .verdict = "is malformed" },
		{ .kind = "event", .verdict = "does not encode" },
		{ .kind = "scale", .verdict = "is no number" },
		{ .kind = "cpumask", .verdict = "is no list of present CPUs" },
	};
	AUTO_ARENA struct arena arena = { 0 };
	struct findings findings = { 0 };

	/* Types and links have notes of their own, from where they are read. */
	machine_check(machine, &arena, &findings);
	VEC_EACH(finding, &findings)
		for (size_t i = 0; i < ARRAY_SIZE(wordings); i++)
			if (streq(finding->kind, wordings[i].kind))
				dump_note(dump, "warning: %.80s/%.80s %s (%.200s); kept as it is",
					  finding->pmu, finding->path, wordings[i].verdict,
					  finding->message);
}
