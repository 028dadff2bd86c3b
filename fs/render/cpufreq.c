#include "fs/render/cpufreq.h"

#include "base/text.h"
#include "fs/render/given_files.h"

#define GOVERNOR "scaling_governor"
#define AVAILABLE_GOVERNORS "scaling_available_governors"
/* Every driver offers these two. */
#define USUAL_GOVERNORS "performance powersave"

static bool list_has_word(const char *list, const char *wanted)
{
	AUTO_FREE char *copy = xstrdup(list);
	char *rest = copy;

	for (const char *word; (word = text_next(&rest, SPACES));)
		if (streq(word, wanted))
			return true;
	return false;
}

static void derive_line(struct renderer *renderer, struct tree_node *directory, const char *name,
			const char *line)
{
	if (may_derive(renderer, directory, name))
		renderer_text(renderer, directory, name, line);
}

static void render_governor(struct renderer *renderer, struct tree_node *directory)
{
	derive_line(renderer, directory, GOVERNOR, "performance");

	struct tree_node *governor = tree_child(directory, GOVERNOR);

	if (!governor || governor->kind != TREE_FILE)
		return;
	/* Any other mode is one that the profile chose. */
	renderer_knob(governor, governor->mode == 0444 ? 0644 : governor->mode, KNOB_GOVERNOR, 0);

	AUTO_FREE char *copy = xstrdup(governor->data);
	const char *current = text_trim(copy);

	if (!may_derive(renderer, directory, AVAILABLE_GOVERNORS))
		return;
	if (*current && !list_has_word(USUAL_GOVERNORS, current))
		buf_printf(&renderer->scratch, "%s ", current);
	buf_puts(&renderer->scratch, USUAL_GOVERNORS "\n");
	renderer_file(renderer, directory, AVAILABLE_GOVERNORS);
}

void render_cpufreq(struct renderer *renderer)
{
	struct tree_node *cpus = tree_find(renderer->sys, "devices/system/cpu");

	CPUSET_EACH(cpu, &renderer->machine->topology.present) {
		AUTO_FREE char *path = xasprintf("cpu%d/cpufreq", cpu);
		struct tree_node *directory = tree_find(cpus, path);

		if (!directory || directory->kind != TREE_DIRECTORY)
			continue;

		AUTO_FREE char *number = xasprintf("%d", cpu);
		AUTO_FREE char *policy = xasprintf("cpufreq/policy%d", cpu);
		const bool is_online = cpuset_has(&renderer->state->online, cpu);

		render_governor(renderer, directory);
		/* Readers of the governor want a driver too. Only the profile can know the real
		 * one. */
		derive_line(renderer, directory, "scaling_driver", "pmufs");
		derive_line(renderer, directory, "scaling_setspeed", "<unsupported>");
		derive_line(renderer, directory, "related_cpus", number);
		derive_line(renderer, directory, "affected_cpus", is_online ? number : "");
		if (may_derive(renderer, cpus, policy))
			renderer_link(renderer, renderer_directory(renderer, cpus, "cpufreq"),
				      strchr(policy, '/') + 1, directory);
	}
}

int cpufreq_choose_governor(const struct tree_node *file, const char *text, struct buf *out)
{
	const struct tree_node *available = tree_child(file->parent, AVAILABLE_GOVERNORS);
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;
	const char *word = text_next(&rest, SPACES);

	if (!word || !list_has_word(available ? available->data : USUAL_GOVERNORS, word))
		return -EINVAL;
	buf_printf(out, "%s\n", word);
	return 0;
}
