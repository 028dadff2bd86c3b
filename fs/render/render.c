#include "fs/render/render.h"

#include "fs/render/cpufreq.h"
#include "fs/render/cpus.h"
#include "fs/render/given_files.h"
#include "fs/render/memory.h"
#include "fs/render/numa.h"
#include "fs/render/pmus.h"
#include "fs/render/powercap.h"
#include "fs/render/proc_cpuinfo.h"

static void render_proc(struct renderer *renderer)
{
	const struct machine *machine = renderer->machine;
	const struct machine_state *state = renderer->state;
	struct tree_node *proc = renderer_directory(renderer, renderer->tree->root, "proc");

	render_proc_cpuinfo(renderer, proc);
	renderer_knob(
		renderer_number(renderer, proc, "sys/kernel/perf_event_paranoid", state->paranoid),
		0644, KNOB_PARANOID, 0);
	renderer_knob(
		renderer_number(renderer, proc, "sys/kernel/nmi_watchdog", state->nmi_watchdog),
		0644, KNOB_NMI_WATCHDOG, 0);
	if (machine->release)
		renderer_text(renderer, proc, "sys/kernel/osrelease", machine->release);
}

/* A lazy tree needs the state for as long as it lives. */
static const struct machine_state *copy_state(const struct machine_state *state,
					      struct arena *arena)
{
	struct machine_state *copy = arena_alloc(arena, 1, sizeof(*copy));

	*copy = *state;
	copy->pmus = arena_alloc(arena, state->machine->pmus.n, sizeof(*copy->pmus));
	for (size_t i = 0; i < state->machine->pmus.n; i++)
		copy->pmus[i] = state->pmus[i];
	return copy;
}

static int render(const struct machine_state *state, bool is_lazy, struct tree **ret,
		  struct error *err)
{
	const struct machine *machine = state->machine;
	AUTO_TREE struct tree *tree = tree_new();
	struct renderer renderer = { .machine = machine,
				     .state = copy_state(state, &tree->arena),
				     .tree = tree,
				     .is_lazy = is_lazy,
				     .where.file = machine->name,
				     .err = err };

	renderer.sys = renderer_directory(&renderer, tree->root, "sys");
	render_cpus(&renderer);
	render_nodes(&renderer);
	render_pmus(&renderer);
	render_given_files(&renderer, renderer.sys, &machine->sys, &(struct placeholders){ 0 });
	/* These only fill in what the profile has neither given nor removed, so they come last. */
	render_cpufreq(&renderer);
	render_memory(&renderer);
	render_powercap(&renderer);
	render_proc(&renderer);
	map_free(&renderer.removed);
	buf_free(&renderer.scratch);
	if (renderer.failure)
		return renderer.failure;
	*ret = TAKE(tree);
	return 0;
}

int tree_render(const struct machine *machine, struct tree **ret, struct error *err)
{
	AUTO_MACHINE_STATE struct machine_state state = machine_state_at_boot(machine);

	return render(&state, false, ret, err);
}

int tree_render_lazily(const struct machine *machine, struct tree **ret, struct error *err)
{
	AUTO_MACHINE_STATE struct machine_state state = machine_state_at_boot(machine);

	return render(&state, true, ret, err);
}

int tree_render_state(const struct machine_state *state, struct tree **ret, struct error *err)
{
	return render(state, false, ret, err);
}
