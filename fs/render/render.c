#include "fs/render/render.h"

#include "emu/machine/cpuinfo.h"
#include "fs/render/renderer.h"

static void render_proc(struct canvas *canvas)
{
	const struct machine *machine = canvas->machine;
	struct tree_node *proc = canvas_directory(canvas, canvas->tree->root, "proc");

	canvas->failure = canvas->failure ?: cpuinfo_print(machine, &canvas->scratch, canvas->err);
	canvas_file(canvas, proc, "cpuinfo");
	canvas_knob(canvas_line(canvas, proc, "sys/kernel/perf_event_paranoid", "%d",
				machine->paranoid),
		    0644, KNOB_PARANOID, 0);
	canvas_knob(
		canvas_line(canvas, proc, "sys/kernel/nmi_watchdog", "%d", machine->nmi_watchdog),
		0644, KNOB_NMI_WATCHDOG, 0);
}

int tree_render(const struct machine *machine, struct tree **ret, struct error *err)
{
	AUTO_TREE struct tree *tree = tree_new();
	struct canvas canvas = {
		.machine = machine, .tree = tree, .where.file = machine->name, .err = err
	};

	canvas.sys = canvas_directory(&canvas, tree->root, "sys");
	render_cpus(&canvas);
	render_nodes(&canvas);
	render_pmus(&canvas);
	canvas_files(&canvas, canvas.sys, &machine->sys, &(struct placeholders){ 0 });
	render_proc(&canvas);
	buf_free(&canvas.scratch);
	if (canvas.failure)
		return canvas.failure;
	*ret = TAKE(tree);
	return 0;
}
