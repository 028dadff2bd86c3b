#include "fs/render/deferred.h"

struct deferral {
	const struct machine *machine;
	struct tree *tree;
	struct tree_node *sys;
	node_renderer render;
	void *context;
	uint8_t generator;
	const struct machine_state
		*boot_state; /* Whoever changes the state fills the tree first. */
};

static void fill(void *data, struct tree_node *node)
{
	const struct deferral *deferral = data;
	struct error ignored;
	struct renderer renderer = { .machine = deferral->machine,
				     .state = deferral->boot_state,
				     .tree = deferral->tree,
				     .sys = deferral->sys,
				     .is_lazy = true,
				     .err = &ignored };

	deferral->render(&renderer, node, deferral->context);
	buf_free(&renderer.scratch);
	map_free(&renderer.removed);
}

struct deferral *deferral_new(const struct renderer *renderer, node_renderer render, void *context)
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
	deferral->boot_state = renderer->state;
	deferral->generator =
		tree_add_generator(tree, (struct tree_generator){ .fill = fill, .data = deferral });
	return deferral;
}

void render_deferred(struct renderer *renderer, const struct deferral *deferral,
		     struct tree_node *node)
{
	if (!node)
		return;
	if (renderer->is_lazy)
		node->generator = deferral->generator;
	else
		deferral->render(renderer, node, deferral->context);
}

struct render_cost render_cost_since(const struct renderer *renderer, struct render_cost start)
{
	return (struct render_cost){ .entries = renderer->entries - start.entries,
				     .bytes = renderer->bytes - start.bytes };
}

void render_cost_add(struct renderer *renderer, struct render_cost cost)
{
	renderer->entries += cost.entries;
	renderer_has_room(renderer, cost.bytes);
}
