#include "fs/render/cpufreq.h"

#include <stdio.h>

#include "base/text.h"
#include "fs/render/deferred.h"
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

/* NULL if the CPU that has @directory has none. */
static struct tree_node *find_cpufreq(const struct tree_node *directory)
{
	struct tree_node *cpufreq = tree_child(directory, "cpufreq");

	if (cpufreq && cpufreq->kind != TREE_DIRECTORY)
		return NULL;
	return cpufreq;
}

void render_cpufreq_of(struct renderer *renderer, struct tree_node *directory, int cpu)
{
	struct tree_node *cpufreq = find_cpufreq(directory);

	if (!cpufreq)
		return;

	AUTO_FREE char *number = xasprintf("%d", cpu);
	const bool is_online = cpuset_has(&renderer->state->online, cpu);

	render_governor(renderer, cpufreq);
	/* Readers of the governor want a driver too. Only the profile can know the real one. */
	derive_line(renderer, cpufreq, "scaling_driver", "pmufs");
	derive_line(renderer, cpufreq, "scaling_setspeed", "<unsupported>");
	derive_line(renderer, cpufreq, "related_cpus", number);
	derive_line(renderer, cpufreq, "affected_cpus", is_online ? number : "");
}

static struct tree_node *find_cpu(const struct tree_node *cpus, int cpu)
{
	char name[sizeof("cpu-2147483648")];

	snprintf(name, sizeof(name), "cpu%d", cpu);
	return tree_child(cpus, name);
}

static void render_policy(struct renderer *renderer, struct tree_node *cpus, int cpu)
{
	const struct tree_node *cpufreq = find_cpufreq(find_cpu(cpus, cpu));
	AUTO_FREE char *policy = xasprintf("cpufreq/policy%d", cpu);

	if (cpufreq && may_derive(renderer, cpus, policy))
		renderer_link(renderer, renderer_directory(renderer, cpus, "cpufreq"),
			      strchr(policy, '/') + 1, cpufreq);
}

static void render_other_policies(struct renderer *renderer, struct tree_node *policies,
				  void *context)
{
	(void)context;
	CPUSET_EACH(cpu, &renderer->machine->topology.present) {
		tree_fill(renderer->tree, find_cpu(policies->parent, cpu));
		render_policy(renderer, policies->parent, cpu);
	}
}

void render_cpufreq(struct renderer *renderer)
{
	struct tree_node *cpus = tree_find(renderer->sys, "devices/system/cpu");
	bool passed_over_any = false;

	CPUSET_EACH(cpu, &renderer->machine->topology.present) {
		struct tree_node *directory = find_cpu(cpus, cpu);

		if (directory && tree_is_unfilled(renderer->tree, directory)) {
			passed_over_any = true;
		} else {
			render_cpufreq_of(renderer, directory, cpu);
			render_policy(renderer, cpus, cpu);
		}
	}
	if (passed_over_any)
		render_deferred(renderer, deferral_new(renderer, render_other_policies, NULL),
				tree_child(cpus, "cpufreq"));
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
