/* /sys/bus/event_source, and each PMU's folder. */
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

static void render_device(struct canvas *canvas, struct node *folder, const struct node *bus)
{
	canvas_knob(canvas_file(canvas, folder, "uevent"), 0644, KNOB_UEVENT, 0);
	canvas_link(canvas, folder, "subsystem", bus);
	canvas_knob(canvas_line(canvas, folder, "power/control", "auto"), 0644, KNOB_NONE, 0);
	canvas_line(canvas, folder, "power/runtime_status", "unsupported");
	canvas_line(canvas, folder, "power/runtime_active_time", "0");
	canvas_line(canvas, folder, "power/runtime_suspended_time", "0");

	struct node *delay = canvas_file(canvas, folder, "power/autosuspend_delay_ms");

	if (delay) {
		delay->mode = 0644;
		delay->error = EIO;
	}
}

static void mark_writable(struct node *folder, const struct pmu *pmu, int index)
{
	for (size_t i = 0; i < ARRAY_SIZE(writable_files); i++) {
		const struct file *file = files_find(&pmu->def->files, writable_files[i].name);
		struct node *node = tree_child(folder, writable_files[i].name);

		if (file && node && node->kind == NODE_FILE)
			canvas_knob(node, file->mode < 0 ? writable_files[i].mode : node->mode,
				    writable_files[i].kind, index);
	}
}

/* Turns events/NAME into a folder, with the encoded words and what NAME.scale and the like held. */
static void fold_event(struct canvas *canvas, struct node *events, const struct event *event)
{
	static const char *const notes[] = { "scale", "unit", "per-pkg", "snapshot" };
	struct node *folder = tree_child(events, event->name);

	if (!folder || event->state != EVENT_COMPLETE)
		return;
	folder->kind = NODE_FOLDER;
	folder->mode = events->mode;
	tree_set_data(canvas->tree, folder, "", 0);
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (word == 0 || event->config.words[word])
			canvas_line(canvas, folder, config_names[word], "0x%" PRIx64,
				    event->config.words[word]);
	for (size_t i = 0; i < ARRAY_SIZE(notes); i++) {
		AUTO_FREE char *name = xasprintf("%s.%s", event->name, notes[i]);
		struct node *note = tree_child(events, name);

		canvas_copy(canvas, folder, notes[i], note);
		if (note)
			tree_remove(note);
	}
}

static void fold_events(struct canvas *canvas, struct node *folder, const struct pmu *pmu)
{
	const struct pmu *first = &canvas->machine->pmus.at[pmu->def->first];
	struct node *events = tree_child(folder, "events");

	if (!events || events->kind != NODE_FOLDER)
		return;
	if (pmu == first) {
		VEC_EACH(event, &pmu->def->events)
			fold_event(canvas, events, event);
		return;
	}
	tree_remove(events);
	canvas_link(
		canvas, folder, "events",
		tree_child(tree_find(tree_child(canvas->sys, "devices"), first->path), "events"));
}

static void render_pmu(struct canvas *canvas, struct node *folder, int index, struct node *bus)
{
	const struct machine *machine = canvas->machine;
	const struct pmu *pmu = &machine->pmus.at[index];
	const struct pmu_place place = { &machine->topology, pmu };
	const struct placeholders placeholders = pmu_placeholders(&place);
	const bool has_event_folders = machine->layout == LAYOUT_EVENT_FOLDERS;
	struct cpuset cpus;

	canvas_link(canvas, tree_child(bus, "devices"), pmu->name, folder);
	render_device(canvas, folder, bus);
	canvas_line(canvas, folder, has_event_folders ? "event_source_id" : "type", "%u",
		    pmu->type);
	canvas_knob(canvas_line(canvas, folder, "perf_event_mux_interval_ms", "%d",
				pmu->mux_interval_ms),
		    0644, KNOB_MUX_INTERVAL, index);
	if (pmu_cpumask(&machine->topology, pmu, &cpus))
		canvas_list(canvas, folder, "cpumask", &cpus);
	if (pmu_cpus(&machine->topology, pmu, &cpus))
		canvas_list(canvas, folder, "cpus", &cpus);
	canvas_files(canvas, folder, &pmu->def->files, &placeholders);
	mark_writable(folder, pmu, index);
	if (has_event_folders)
		fold_events(canvas, folder, pmu);
}

static struct node *make_folder(struct canvas *canvas, const struct pmu *pmu)
{
	struct node *devices = tree_child(canvas->sys, "devices");
	const struct node *taken = tree_find(devices, pmu->path);

	canvas->where = pmu->def->where;
	if (taken && !canvas->failure &&
	    (taken->kind != NODE_FOLDER || startswith(pmu->path, "system")))
		canvas->failure =
			error_at(canvas->err, canvas->where, -EEXIST,
				 "devices/%.200s is already in use; give %.80s another path",
				 pmu->path, pmu->name);
	return canvas_folder(canvas, devices, pmu->path);
}

void render_pmus(struct canvas *canvas)
{
	const struct machine *machine = canvas->machine;
	struct node *bus = canvas_folder(canvas, canvas->sys, "bus/event_source");
	const struct where where = canvas->where;

	if (!bus)
		return;
	bus->is_opaque = true;
	canvas_folder(canvas, bus, "devices");
	canvas_folder(canvas, bus, "drivers");
	canvas_knob(canvas_line(canvas, bus, "drivers_autoprobe", "1"), 0644, KNOB_NONE, 0);
	canvas_knob(canvas_file(canvas, bus, "drivers_probe"), 0200, KNOB_NONE, 0);
	canvas_knob(canvas_file(canvas, bus, "uevent"), 0200, KNOB_UEVENT, 0);
	for (size_t i = 0; i < machine->pmus.n; i++) {
		struct node *folder = make_folder(canvas, &machine->pmus.at[i]);

		if (!folder)
			return;
		folder->is_opaque = true;
		render_pmu(canvas, folder, (int)i, bus);
	}
	canvas->where = where;
}
