#include "fs/render/proc_cpuinfo.h"

#include "base/text.h"
#include "emu/machine/cpuinfo.h"
#include "fs/render/cpus.h"
#include "fs/render/deferred.h"

static size_t longest_content(const struct file *file)
{
	size_t longest = file->size;

	if (file->kind == FILE_LIST)
		VEC_EACH(word, file->words)
			longest = MAX(longest, strlen(*word));
	return longest;
}

static size_t longest_placeholder(const struct topology *topology)
{
	size_t longest = strlen("-2147483648");

	VEC_EACH(class, &topology->classes)
		VEC_EACH(info, &class->info)
			longest = MAX(longest, longest_content(info));
	return longest;
}

static bool stays_within_limits(const struct machine *machine, size_t cpus)
{
	size_t placeholders = 0;
	size_t bytes = 0;

	VEC_EACH(line, &machine->cpuinfo) {
		bytes += strlen(line->text) + 1;
		placeholders += text_count(line->text, strlen(line->text), '{');
	}
	bytes += placeholders * longest_placeholder(&machine->topology);
	return bytes <= MAX_FILE_SIZE && bytes * cpus <= MAX_PROFILE_SIZE &&
	       placeholders * cpus <= MAX_PLACEHOLDERS;
}

/* CPUs that are alike have the same placeholders, so one of them stands for all. */
static bool cannot_fail(const struct machine *machine, const struct cpuset *online)
{
	AUTO_BUF struct buf text = { 0 };
	struct cpuset samples = { 0 };
	struct error ignored;
	int previous = -1;

	if (!stays_within_limits(machine, (size_t)cpuset_count(online)))
		return false;
	CPUSET_EACH(cpu, online) {
		if (previous < 0 || !cpus_are_alike(&machine->topology, previous, cpu))
			cpuset_add(&samples, cpu);
		previous = cpu;
	}
	return cpuinfo_print(machine, &samples, &text, &ignored) == 0;
}

static void render_content(struct renderer *renderer, struct tree_node *file, void *context)
{
	(void)context;
	renderer->failure = cpuinfo_print(renderer->machine, &renderer->state->online,
					  &renderer->scratch, renderer->err);
	renderer_file(renderer, file->parent, file->name);
}

void render_proc_cpuinfo(struct renderer *renderer, struct tree_node *proc)
{
	struct tree_node *file = renderer_file(renderer, proc, "cpuinfo");

	if (!file)
		return;
	if (renderer->is_lazy && cannot_fail(renderer->machine, &renderer->state->online))
		render_deferred(renderer, deferral_new(renderer, render_content, NULL), file);
	else
		render_content(renderer, file, NULL);
}
