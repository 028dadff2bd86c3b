#include "capture/drivers.h"

#include <fnmatch.h>

#include "emu/machine/load.h"
#include "emu/profile/kernel_version.h"
#include "emu/profile/search_path.h"
#include "fs/render/render.h"

#define TRIED_PMU "tried"

enum {
	MAX_RANK = 9,
	WEIGHT_OF_A_CONDITION = 1 << 16,
	WEIGHT_OF_A_RANK = 1 << 24,
};

struct drivers {
	const char *bundled;
	char *kernel_line;     /* The key that names the kernel, or "". */
	struct machine *bare;  /* It includes every template. */
	struct tree *defaults; /* Of a machine with TRIED_PMU, which has no keys. */
	struct arena arena;
	VEC(struct tree *) trees; /* Those that hold the driver_files. */
	struct map files_by_template;
};

void drivers_release(struct drivers **drivers)
{
	if (!*drivers)
		return;
	free((*drivers)->kernel_line);
	machine_release(&(*drivers)->bare);
	tree_release(&(*drivers)->defaults);
	VEC_EACH(tree, &(*drivers)->trees)
		tree_release(tree);
	map_free(&(*drivers)->files_by_template);
	arena_free(&(*drivers)->arena);
	free(*drivers);
	*drivers = NULL;
}

int drivers_load_profile(const struct drivers *drivers, const char *text, struct machine **ret,
			 struct error *err)
{
	/* No directory has this name, so an include is never found in the working directory. */
	const struct profile_request request = { .name = "(capture)/profile",
						 .text = text,
						 .bundled = drivers->bundled };

	return machine_load(&request, ret, err);
}

static int load_templates(struct drivers *drivers, struct error *err)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_BUF struct buf text = { 0 };
	struct strings names = { 0 };

	profile_list(drivers->bundled, "drivers", &arena, &names);
	buf_printf(&text, "[machine]\n%s", drivers->kernel_line);
	VEC_EACH(name, &names)
		buf_printf(&text, "include = %s\n", *name);
	return drivers_load_profile(drivers, text.data, &drivers->bare, err);
}

static int render_defaults(struct drivers *drivers, struct error *err)
{
	AUTO_FREE char *text =
		xasprintf("[machine]\n%s[pmu " TRIED_PMU "]\n", drivers->kernel_line);
	AUTO_MACHINE struct machine *machine = NULL;
	const int r = drivers_load_profile(drivers, text, &machine, err);

	if (r < 0)
		return r;
	return tree_render(machine, &drivers->defaults, err);
}

int drivers_load(const char *bundled, const char *kernel, struct drivers **ret, struct error *err)
{
	AUTO_DRIVERS struct drivers *drivers = xcalloc(1, sizeof(*drivers));
	int r;

	drivers->bundled = bundled;
	drivers->kernel_line = kernel ? xasprintf("kernel = %s\n", kernel) : xstrdup("");
	r = load_templates(drivers, err);
	if (r < 0)
		return r;
	r = render_defaults(drivers, err);
	if (r < 0)
		return r;
	*ret = TAKE(drivers);
	return 0;
}

const char *drivers_kernel_line(const struct drivers *drivers)
{
	return drivers->kernel_line;
}

const struct machine *drivers_bare_machine(const struct drivers *drivers)
{
	return drivers->bare;
}

const struct tree_node *drivers_default_files(const struct drivers *drivers, const char *name)
{
	const struct tree_node *devices = tree_find(drivers->defaults->root, "sys/devices");

	if (machine_find_pmu(drivers->bare, name))
		return tree_child(devices, name);
	return tree_child(devices, TRIED_PMU);
}

static bool fits(const char *pattern, const char *text)
{
	return text && fnmatch(pattern, text, 0) == 0;
}

/* An enterprise distribution gives its old kernel the drivers of newer ones. */
static bool names_kernel_until(const struct dump *dump, const char *version)
{
	struct error ignored;
	int last;

	return dump->kernel && !dump->has_backports &&
	       kernel_version_parse(version, &last, &ignored) == 0 && dump->kernel <= last;
}

/* @condition is FILE, FILE=PATTERN, cpuid=PATTERN or until=VERSION. */
static bool holds(struct dump *dump, const struct dump_pmu *pmu, char *condition)
{
	const char *path = strsep(&condition, "=");

	if (condition && streq(path, "until"))
		return names_kernel_until(dump, condition);
	if (condition && streq(path, "cpuid"))
		return fits(condition, dump->cpuid ? dump->cpuid : dump->likely_cpuid);
	if (condition)
		return fits(condition, dump_line(dump, pmu->files, path));
	if (dump_pmu_has(pmu, path))
		return true;
	/* Where only a part of the PMU was seen, it may well have these. */
	return !dump_pmu_lacks(dump, pmu, path) && pmu_file_is_derived(path);
}

/* 0 if the line does not match. The rank weighs most, then more conditions, then the pattern. */
static size_t weigh(struct dump *dump, const struct dump_pmu *pmu, const struct driver_match *match)
{
	AUTO_FREE char *copy = xstrdup(match->text);
	char *rest = copy;
	const char *pattern = text_next_word(&rest);
	size_t weight = strlen(pattern);

	if (!fits(pattern, pmu->name))
		return 0;
	for (char *condition; (condition = text_next(&rest, SPACES));) {
		const int rank = name_number(condition, "rank=", MAX_RANK + 1);

		if (rank >= 0)
			weight += (size_t)rank * WEIGHT_OF_A_RANK;
		else if (holds(dump, pmu, condition))
			weight += WEIGHT_OF_A_CONDITION;
		else
			return 0;
	}
	return weight;
}

const struct driver_match *drivers_match(const struct drivers *drivers, struct dump *dump,
					 const struct dump_pmu *pmu)
{
	const struct driver_match *best = NULL;
	size_t most = 0;

	VEC_EACH(match, &drivers->bare->matches) {
		const size_t weight = weigh(dump, pmu, match);

		if (weight > most) {
			most = weight;
			best = match;
		}
	}
	return best;
}

bool drivers_predate_model(const struct drivers *drivers, struct dump *dump)
{
	const struct dump_pmu unseen = { .name = "cpu" };
	const struct driver_match *match = drivers_match(drivers, dump, &unseen);

	return match && strstr(match->text, " until=");
}

struct strings drivers_pmus_of_model(const struct drivers *drivers, struct dump *dump,
				     struct arena *arena)
{
	AUTO_MAP struct map seen = { 0 };
	struct strings names = { 0 };

	VEC_EACH(match, &drivers->bare->matches) {
		const struct dump_pmu unseen = { .name = arena_copy(arena, match->text,
								    strcspn(match->text, SPACES)) };

		if (strstr(match->text, " cpuid=") && !strpbrk(unseen.name, "*?[") &&
		    weigh(dump, &unseen, match) && map_add(&seen, unseen.name))
			ARENA_PUSH(arena, &names, unseen.name);
	}
	return names;
}

static struct driver_files *render_files(struct drivers *drivers, const struct driver_match *match)
{
	struct driver_files *files = arena_alloc(&drivers->arena, 1, sizeof(*files));
	struct tree *tree = NULL;
	struct error ignored;

	/* A NAME-files may have only files, and no "like". */
	files->match = *match;
	files->match.template_name = arena_printf(&drivers->arena, "%s %s-files",
						  match->template_name, match->template_name);

	AUTO_MACHINE struct machine *machine = drivers_try(drivers, &files->match, "", "");

	if (machine && tree_render(machine, &tree, &ignored) == 0) {
		ARENA_PUSH(&drivers->arena, &drivers->trees, tree);
		files->directory = tree_find(tree->root, "sys/devices/" TRIED_PMU);
	}
	return files;
}

const struct driver_files *drivers_files(struct drivers *drivers, const struct driver_match *match)
{
	struct driver_files *files = map_get(&drivers->files_by_template, match->template_name);

	if (!files) {
		files = render_files(drivers, match);
		map_put(&drivers->files_by_template, match->template_name, files);
	}
	return files->directory ? files : NULL;
}

char *drivers_include_of(const struct driver_match *match)
{
	char *name = xasprintf("drivers/%s", last_name(match->where.file));

	if (endswith(name, ".ini"))
		name[strlen(name) - strlen(".ini")] = '\0';
	return name;
}

struct machine *drivers_try(const struct drivers *drivers, const struct driver_match *match,
			    const char *keys, const char *files)
{
	AUTO_BUF struct buf text = { 0 };
	struct machine *machine = NULL;
	const char *template_name = "";
	struct error ignored;

	buf_printf(&text, "[machine]\n%s", drivers->kernel_line);
	if (match) {
		AUTO_FREE char *include = drivers_include_of(match);

		buf_printf(&text, "include = %s\n", include);
		template_name = match->template_name;
	}
	buf_printf(&text, "[template keys]\n%s[pmu " TRIED_PMU "]\nlike = %s keys\n%s", keys,
		   template_name, files);
	if (drivers_load_profile(drivers, text.data, &machine, &ignored) < 0)
		return NULL;
	return machine;
}

const struct pmu_def *drivers_tried_pmu(const struct machine *tried)
{
	return machine_find_pmu(tried, TRIED_PMU)->def;
}
