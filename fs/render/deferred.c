#include "fs/render/deferred.h"

struct deferral {
	const struct machine *machine;
	struct tree *tree;
	struct tree_node *sys;
	directory_renderer render;
	void *context;
	uint8_t generator;
	struct machine_state boot_state; /* Whoever changes the state fills the tree first. */
};

static void fill(void *data, struct tree_node *directory)
{
	const struct deferral *deferral = data;
	struct error ignored;
	struct renderer renderer = { .machine = deferral->machine,
				     .state = &deferral->boot_state,
				     .tree = deferral->tree,
				     .sys = deferral->sys,
				     .err = &ignored };

	deferral->render(&renderer, directory, deferral->context);
	buf_free(&renderer.scratch);
	map_free(&renderer.removed);
}

struct deferral *deferral_new(const struct renderer *renderer, directory_renderer render,
			      void *context)
{
	struct tree *tree = renderer->tree;
	struct deferral *deferral = arena_alloc(&tree->arena, 1, sizeof(*deferral));

	deferral->render = render;
	deferral->context = context;
	if (!renderer->is_lazy)
		return deferral;

	deferral->machine = renderer->machine;
	deferral->tree = tree;
	deferral->sys = renderer->sys;
	deferral->boot_state = *renderer->state;
	deferral->boot_state.pmus =
		arena_alloc(&tree->arena, renderer->machine->pmus.n, sizeof(struct pmu_state));
	for (size_t i = 0; i < renderer->machine->pmus.n; i++)
		deferral->boot_state.pmus[i] = renderer->state->pmus[i];
	deferral->generator =
		tree_add_generator(tree, (struct tree_generator){ .fill = fill, .data = deferral });
	return deferral;
}

void render_deferred(struct renderer *renderer, const struct deferral *deferral,
		     struct tree_node *directory)
{
	if (!directory)
		return;
	if (renderer->is_lazy)
		directory->generator = deferral->generator;
	else
		deferral->render(renderer, directory, deferral->context);
}
