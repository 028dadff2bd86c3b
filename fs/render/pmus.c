/* /sys/bus/event_source, and each PMU's directory. */
#include <inttypes.h>

#include "base/text.h"
#include "fs/render/renderer.h"

/* Files that a profile may give, and that the kernel lets root write. */
static const struct {
	const char *name;
	uint16_t mode;
	enum knob_kind kind;
} writable_files[] = {
	{ "rdpmc", 0600, KNOB_RDPMC },
	{ "freeze_on_smi", 0644, KNOB_ZERO_OR_ONE },
	{ "allow_tsx_force_abort", 0644, KNOB_BOOLEAN },
};

static void render_device(struct canvas *canvas, struct tree_node *directory,
			  const struct tree_node *bus)
{
	canvas_knob(canvas_file(canvas, directory, "uevent"), 0644, KNOB_UEVENT, 0);
	canvas_link(canvas, directory, "subsystem", bus);
	canvas_knob(canvas_line(canvas, directory, "power/control", "auto"), 0644, KNOB_NONE, 0);
	canvas_line(canvas, directory, "power/runtime_status", "unsupported");
	canvas_line(canvas, directory, "power/runtime_active_time", "0");
	canvas_line(canvas, directory, "power/runtime_suspended_time", "0");

	struct tree_node *delay = canvas_file(canvas, directory, "power/autosuspend_delay_ms");

	if (delay) {
		delay->mode = 0644;
		delay->error = EIO;
	}
}

static void mark_writable(struct tree_node *directory, const struct pmu *pmu, int index)
{
	for (size_t i = 0; i < ARRAY_SIZE(writable_files); i++) {
		const struct file *file = files_find(&pmu->def->files, writable_files[i].name);
		struct tree_node *node = tree_child(directory, writable_files[i].name);

		if (file && node && node->kind == TREE_FILE)
			canvas_knob(node, file->mode < 0 ? writable_files[i].mode : node->mode,
				    writable_files[i].kind, index);
	}
}

/* Turns events/NAME into a directory, with the encoded words and what NAME.scale and the like held.
 */
static void fold_event(struct canvas *canvas, struct tree_node *events, const struct event *event)
{
	static const char *const notes[] = { "scale", "unit", "per-pkg", "snapshot" };
	struct tree_node *directory = tree_child(events, event->name);

	if (!directory || event->state != EVENT_COMPLETE)
		return;
	directory->kind = TREE_DIRECTORY;
	directory->mode = events->mode;
	tree_set_data(canvas->tree, directory, "", 0);
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (word == 0 || event->config.words[word])
			canvas_line(canvas, directory, config_names[word], "0x%" PRIx64,
				    event->config.words[word]);
	for (size_t i = 0; i < ARRAY_SIZE(notes); i++) {
		AUTO_FREE char *name = xasprintf("%s.%s", event->name, notes[i]);
		struct tree_node *note = tree_child(events, name);

		canvas_copy(canvas, directory, notes[i], note);
		if (note)
			tree_remove(note);
	}
}

static void fold_events(struct canvas *canvas, struct tree_node *directory, const struct pmu *pmu)
{
	const struct pmu *first = &canvas->machine->pmus.at[pmu->def->first];
	struct tree_node *events = tree_child(directory, "events");

	if (!events || events->kind != TREE_DIRECTORY)
		return;
	if (pmu == first) {
		VEC_EACH(event, &pmu->def->events)
			fold_event(canvas, events, event);
		return;
	}
	tree_remove(events);
	canvas_link(
		canvas, directory, "events",
		tree_child(tree_find(tree_child(canvas->sys, "devices"), first->path), "events"));
}

static void render_pmu(struct canvas *canvas, struct tree_node *directory, int index,
		       struct tree_node *bus)
{
	const struct machine *machine = canvas->machine;
	const struct pmu *pmu = &machine->pmus.at[index];
	const struct pmu_place place = { &machine->topology, pmu };
	const struct placeholders placeholders = pmu_placeholders(&place);
	const bool has_event_directories = machine->layout == LAYOUT_EVENT_DIRECTORIES;
	struct cpuset cpus;

	canvas_link(canvas, tree_child(bus, "devices"), pmu->name, directory);
	render_device(canvas, directory, bus);
	canvas_line(canvas, directory, has_event_directories ? "event_source_id" : "type", "%u",
		    pmu->type);
	canvas_knob(canvas_line(canvas, directory, "perf_event_mux_interval_ms", "%d",
				pmu->mux_interval_ms),
		    0644, KNOB_MUX_INTERVAL, index);
	if (pmu_cpumask(&machine->topology, pmu, &cpus))
		canvas_list(canvas, directory, "cpumask", &cpus);
	if (pmu_cpus(&machine->topology, pmu, &cpus))
		canvas_list(canvas, directory, "cpus", &cpus);
	canvas_files(canvas, directory, &pmu->def->files, &placeholders);
	mark_writable(directory, pmu, index);
	if (has_event_directories)
		fold_events(canvas, directory, pmu);
}

static struct tree_node *make_directory(struct canvas *canvas, const struct pmu *pmu)
{
	struct tree_node *devices = tree_child(canvas->sys, "devices");
	const struct tree_node *taken = tree_find(devices, pmu->path);

	canvas->where = pmu->def->where;
	if (taken && !canvas->failure &&
	    (taken->kind != TREE_DIRECTORY || startswith(pmu->path, "system")))
		canvas->failure =
			error_at(canvas->err, canvas->where, -EEXIST,
				 "devices/%.200s is already in use; give %.80s another path",
				 pmu->path, pmu->name);
	return canvas_directory(canvas, devices, pmu->path);
}

void render_pmus(struct canvas *canvas)
{
	const struct machine *machine = canvas->machine;
	struct tree_node *bus = canvas_directory(canvas, canvas->sys, "bus/event_source");
	const struct where where = canvas->where;

	if (!bus)
		return;
	bus->is_opaque = true;
	canvas_directory(canvas, bus, "devices");
	canvas_directory(canvas, bus, "drivers");
	canvas_knob(canvas_line(canvas, bus, "drivers_autoprobe", "1"), 0644, KNOB_NONE, 0);
	canvas_knob(canvas_file(canvas, bus, "drivers_probe"), 0200, KNOB_NONE, 0);
	canvas_knob(canvas_file(canvas, bus, "uevent"), 0200, KNOB_UEVENT, 0);
	for (size_t i = 0; i < machine->pmus.n; i++) {
		struct tree_node *directory = make_directory(canvas, &machine->pmus.at[i]);

		if (!directory)
			return;
		directory->is_opaque = true;
		render_pmu(canvas, directory, (int)i, bus);
	}
	canvas->where = where;
}
