#include "fs/render/pmus.h"

#include <inttypes.h>

#include "base/text.h"
#include "fs/render/deferred.h"
#include "fs/render/given_files.h"

enum {
	/* About as many as pmufs adds to those that the profile gives a PMU. */
	DERIVED_ENTRIES = 12
};

/* Files that a profile may give, and that the kernel lets root write. */
static const struct {
	const char *name;
	uint16_t mode;
	enum knob_kind kind;
} writable_files[] = {
	{ .name = "rdpmc", .mode = 0600, .kind = KNOB_RDPMC },
	{ .name = "freeze_on_smi", .mode = 0644, .kind = KNOB_ZERO_OR_ONE },
	{ .name = "allow_tsx_force_abort", .mode = 0644, .kind = KNOB_BOOLEAN },
};

static void render_device(struct renderer *renderer, struct tree_node *directory,
			  const struct tree_node *bus)
{
	renderer_knob(renderer_file(renderer, directory, "uevent"), 0644, KNOB_UEVENT, 0);
	renderer_link(renderer, directory, "subsystem", bus);
	renderer_knob(renderer_text(renderer, directory, "power/control", "auto"), 0644, KNOB_NONE,
		      0);
	renderer_text(renderer, directory, "power/runtime_status", "unsupported");
	renderer_text(renderer, directory, "power/runtime_active_time", "0");
	renderer_text(renderer, directory, "power/runtime_suspended_time", "0");

	struct tree_node *delay = renderer_file(renderer, directory, "power/autosuspend_delay_ms");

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

		if (!file || !node || node->kind != TREE_FILE)
			continue;
		if (file->mode < 0)
			node->mode = writable_files[i].mode;
		renderer_knob(node, node->mode, writable_files[i].kind, index);
	}
}

/* Turns events/NAME into a directory of its config words and of what NAME.scale and so on held. */
static void make_event_directory(struct renderer *renderer, struct tree_node *events,
				 const struct named_event *event)
{
	static const char *const notes[] = { "scale", "unit", "per-pkg", "snapshot" };
	struct tree_node *directory = tree_child(events, event->name);

	if (!directory || event->state != EVENT_COMPLETE)
		return;
	directory->kind = TREE_DIRECTORY;
	directory->mode = events->mode;
	tree_set_data(renderer->tree, directory, "", 0);
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (word == 0 || event->config.words[word])
			renderer_line(renderer, directory, config_names[word], "0x%" PRIx64,
				      event->config.words[word]);
	for (size_t i = 0; i < ARRAY_SIZE(notes); i++) {
		AUTO_FREE char *name = xasprintf("%s.%s", event->name, notes[i]);
		struct tree_node *note = tree_child(events, name);

		renderer_copy(renderer, directory, notes[i], note);
		if (note)
			tree_remove(note);
	}
}

static void make_event_directories(struct renderer *renderer, struct tree_node *directory,
				   const struct pmu *pmu)
{
	const struct pmu *first = &renderer->machine->pmus.at[pmu->def->first];
	struct tree_node *events = tree_child(directory, "events");

	if (!events || events->kind != TREE_DIRECTORY)
		return;
	if (pmu == first) {
		VEC_EACH(event, &pmu->def->catalog.events)
			make_event_directory(renderer, events, event);
		return;
	}
	tree_remove(events);
	renderer_link(
		renderer, directory, "events",
		tree_child(tree_find(tree_child(renderer->sys, "devices"), first->path), "events"));
}

static void render_pmu(struct renderer *renderer, struct tree_node *directory, int index,
		       const struct tree_node *bus)
{
	const struct machine *machine = renderer->machine;
	const struct pmu *pmu = &machine->pmus.at[index];
	const struct pmu_place place = { .topology = &machine->topology, .pmu = pmu };
	const struct placeholders placeholders = pmu_placeholders(&place);
	const bool has_event_directories = machine->layout == LAYOUT_EVENT_DIRECTORIES;
	struct cpuset cpus;

	render_device(renderer, directory, bus);
	renderer_number(renderer, directory, has_event_directories ? "event_source_id" : "type",
			pmu->type);
	renderer_knob(renderer_number(renderer, directory, "perf_event_mux_interval_ms",
				      machine_state_of_pmu(renderer->state, pmu)->mux_interval_ms),
		      0644, KNOB_MUX_INTERVAL, index);
	if (pmu_cpumask(&machine->topology, pmu, &renderer->state->online, &cpus))
		renderer_list(renderer, directory, "cpumask", &cpus);
	if (pmu_cpus(&machine->topology, pmu, &renderer->state->online, &cpus))
		renderer_list(renderer, directory, "cpus", &cpus);
	render_given_files(renderer, directory, &pmu->def->files, &placeholders);
	mark_writable(directory, pmu, index);
	if (has_event_directories)
		make_event_directories(renderer, directory, pmu);
}

static struct tree_node *make_directory(struct renderer *renderer, const struct pmu *pmu)
{
	struct tree_node *devices = tree_child(renderer->sys, "devices");
	const struct tree_node *taken = tree_fill_and_find(renderer->tree, devices, pmu->path);

	renderer->where = pmu->def->where;
	if (taken && !renderer->failure &&
	    (taken->kind != TREE_DIRECTORY || startswith(pmu->path, "system")))
		renderer->failure =
			error_at(renderer->err, renderer->where, -EEXIST,
				 "devices/%.200s is already in use; give %.80s another path",
				 pmu->path, pmu->name);
	return renderer_directory(renderer, devices, pmu->path);
}

/* It lives in the tree's arena, since a lazy tree needs it later. */
struct pmu_directories {
	const struct tree_node *bus;
	struct tree_node **by_index; /* In the order of machine->pmus. */
	struct deferral *deferral;
	struct render_cost cost; /* Of each instance of the present definition. */
};

static void render_deferred_pmu(struct renderer *renderer, struct tree_node *directory,
				void *context)
{
	const struct pmu_directories *directories = context;
	int index = 0;

	while (directories->by_index[index] != directory)
		index++;
	render_pmu(renderer, directory, index, directories->bus);
}

/* A run checks each link, and warns of each file that fails, so those must exist from the start. */
static bool has_link_or_failing_file(const struct pmu_def *def)
{
	VEC_EACH(file, &def->files)
		if (file->kind == FILE_LINK || file->kind == FILE_ERROR)
			return true;
	return false;
}

/* One path can't be in the way of another, if only these hold further files. */
static bool is_in_a_usual_place(const struct file *file)
{
	static const char *const directories[] = { "events", "format", "caps" };

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
		const char *rest = startswith(file->path, directories[i]);

		if (rest && *rest == '/')
			return !strchr(rest + 1, '/');
		if (rest && *rest == '\0')
			return !file_has_content(file);
	}
	return !strchr(file->path, '/');
}

/* Says whether rendering @def is sure to succeed, and then what it costs. */
static bool foresee(const struct pmu_def *def, struct render_cost *ret)
{
	*ret = (struct render_cost){ .entries = DERIVED_ENTRIES + def->files.n };
	VEC_EACH(file, &def->files) {
		if (!file_is_plain(file) || !is_in_a_usual_place(file))
			return false;
		ret->bytes += file->size;
	}
	return true;
}

/* A later instance succeeds if the first did. With event directories, it links to the first's. */
static bool may_defer(const struct machine *machine, size_t index, struct render_cost *cost)
{
	const struct pmu_def *def = machine->pmus.at[index].def;

	if (index > def->first)
		return !has_link_or_failing_file(def);
	return machine->layout != LAYOUT_EVENT_DIRECTORIES && foresee(def, cost);
}

static void render_instance(struct renderer *renderer, struct pmu_directories *directories,
			    size_t index)
{
	struct tree_node *directory = directories->by_index[index];
	const struct render_cost start = render_cost_since(renderer, (struct render_cost){ 0 });

	if (renderer->is_lazy && directory->child_count == 0 && !directory->generator &&
	    may_defer(renderer->machine, index, &directories->cost)) {
		render_deferred(renderer, directories->deferral, directory);
		render_cost_add(renderer, directories->cost);
		return;
	}
	tree_fill(renderer->tree, directory);
	render_pmu(renderer, directory, (int)index, directories->bus);
	directories->cost = render_cost_since(renderer, start);
}

void render_pmus(struct renderer *renderer)
{
	const struct machine *machine = renderer->machine;
	struct arena *arena = &renderer->tree->arena;
	struct pmu_directories *directories = arena_alloc(arena, 1, sizeof(*directories));
	struct tree_node *bus = renderer_directory(renderer, renderer->sys, "bus/event_source");
	const struct where where = renderer->where;

	if (!bus)
		return;
	directories->bus = bus;
	directories->by_index = arena_alloc(arena, machine->pmus.n, sizeof(void *));
	directories->deferral = deferral_new(renderer, render_deferred_pmu, directories);
	bus->is_complete = true;
	renderer_directory(renderer, bus, "devices");
	renderer_directory(renderer, bus, "drivers");
	renderer_knob(renderer_text(renderer, bus, "drivers_autoprobe", "1"), 0644, KNOB_NONE, 0);
	renderer_knob(renderer_file(renderer, bus, "drivers_probe"), 0200, KNOB_NONE, 0);
	renderer_knob(renderer_file(renderer, bus, "uevent"), 0200, KNOB_UEVENT, 0);
	for (size_t i = 0; i < machine->pmus.n; i++) {
		struct tree_node *directory = make_directory(renderer, &machine->pmus.at[i]);

		if (!directory)
			return;
		directory->is_complete = true;
		directories->by_index[i] = directory;
		renderer_link(renderer, tree_child(bus, "devices"), machine->pmus.at[i].name,
			      directory);
		render_instance(renderer, directories, i);
	}
	renderer->where = where;
}
