/* The [pmu NAME] sections. */
#include "capture/emit/pmu_family.h"

enum {
	LINES_WORTH_A_TEMPLATE = 4
};

struct shared_files {
	size_t users;
	const char *template; /* Once it is written. */
};

struct writer {
	struct lift *lift;
	struct map taken;  /* Names of sections and templates. */
	struct map shared; /* By a fold's files. */
	size_t cores;      /* Core PMUs. */
	size_t cores_seen;
	/* PMUs for the notes. */
	struct strings untyped;
	struct strings bare;
	struct strings ruleless;
	struct strings maskless;
};

static const char *free_name(struct writer *w, const char *wish)
{
	const char *name = wish;

	if (map_get(&w->taken, name) || map_get(&w->lift->dump->by_name, name))
		name = arena_printf(&w->lift->arena, "%s-%zu", wish, w->taken.count);
	map_put(&w->taken, name, w);
	return name;
}

/* The section's name. @keys gets what the names of its instances need besides. */
static const char *name_section(struct writer *w, const struct fold *fold, struct buf *keys)
{
	struct arena *arena = &w->lift->arena;
	const char *first = fold->members.at->pmu->name;
	AUTO_VEC struct numbers numbers = { 0 };

	if (fold->members.n == 1 && !strcaseeq(first, EVERY_CORE_PMU))
		return first;
	if (fold->members.n == 1) {
		buf_printf(keys, "name = %s\n", first);
		return free_name(w, "core");
	}

	const char *stem =
		arena_copy(arena, fold->prefix, strlen(fold->prefix) - endswith(fold->prefix, "_"));
	const char *wish = arena_printf(arena, "%s%s", stem, fold->suffix);
	const char *name = free_name(w, *wish ? wish : "pmu");

	if (*fold->suffix || !streq(fold->prefix, arena_printf(arena, "%s_", name)))
		buf_printf(keys, "name = %s{n}%s\n", fold->prefix, fold->suffix);
	VEC_EACH(member, &fold->members)
		VEC_PUSH(&numbers, member->number);
	if (numbers.n && (size_t)numbers.at[numbers.n - 1] != numbers.n - 1) {
		buf_puts(keys, "numbers = ");
		numbers_print(numbers.at, numbers.n, keys);
		buf_putc(keys, '\n');
	}
	return name;
}

static void put_type(struct writer *w, const struct fold *fold, const char *name, struct buf *keys)
{
	const struct member *first = fold->members.at;
	const struct tree_node *file = tree_child(first->pmu->files, "type");
	const struct pmu *builtin =
		first->is_builtin ? machine_find_pmu(w->lift->shape, name) : NULL;
	AUTO_VEC struct numbers types = { 0 };
	bool counts_up = true;

	VEC_EACH(member, &fold->members) {
		counts_up &= member->type == (int64_t)first->type + (int64_t)types.n;
		VEC_PUSH(&types, member->type);
	}
	if (first->type != NO_TYPE && !(builtin && builtin->type == (uint32_t)first->type)) {
		buf_puts(keys, "type = ");
		numbers_print(types.at, counts_up ? 1 : types.n, keys);
		buf_putc(keys, '\n');
	}
	if (file && first->type == NO_TYPE) {
		ini_put_node(keys, "./", "type", file, -1);
	} else if (!file && first->pmu->files->is_opaque) {
		buf_puts(keys, "./type = !remove\n");
		if (first->type == NO_TYPE)
			dump_note(w->lift->dump, "warning: %.80s has no type; kept so", name);
	} else if (!file && !builtin) {
		ARENA_PUSH(&w->lift->arena, &w->untyped, name);
	}
}

/* Core PMUs whose "cpus" nobody showed get equal shares of the cores. */
static void guess_cpus(struct writer *w, const char *name, struct buf *keys)
{
	const struct cpu_partition *cores = &w->lift->levels[LEVEL_CORE];
	struct cpuset cpus = { 0 };

	CPUSET_EACH(cpu, &w->lift->present)
		if ((size_t)cores->of[cpu] * w->cores / (size_t)cores->count == w->cores_seen)
			cpuset_add(&cpus, cpu);
	ini_put_cpus(keys, "cpus", cpuset_count(&cpus) ? &cpus : &w->lift->present);
	dump_note(w->lift->dump, "guessed: the CPUs of %.80s", name);
}

static void put_cpus(struct writer *w, const struct fold *fold, const char *name, struct buf *keys)
{
	const struct member *first = fold->members.at;
	const struct tree_node *files = first->pmu->files;
	const bool is_raw = first->type == PERF_TYPE_RAW || first->type == NO_TYPE;
	struct cpuset cpus;

	if (dump_list(files, "cpus", &cpus) && cpuset_count(&cpus))
		ini_put_cpus(keys, "cpus", &cpus);
	else if (tree_child(files, "cpus"))
		ini_put_node(keys, "./", "cpus", tree_child(files, "cpus"), -1);
	else if (fold->is_core && !files->is_opaque &&
		 (first->pmu->base ? first->pmu->base->cpus != NULL : w->cores > 1 || !is_raw))
		guess_cpus(w, name, keys);
	w->cores_seen += fold->is_core;
}

/* In a template, since only there may a count name an event that the PMU lacks. */
static void put_base_keys(struct writer *w, const struct fold *fold, const char *name,
			  struct buf *like)
{
	if (!*fold->base_keys || !ini_is_word(name) || strchr(name, ','))
		return;

	const char *template = free_name(w, arena_printf(&w->lift->arena, "%s-base", name));

	buf_printf(like, " %s", template);
	buf_printf(&w->lift->pmus,
		   "\n# From the base profile, not from this machine.\n[template %s]\n%s", template,
		   fold->base_keys);
}

/* Gives the lines that the section must hold itself. */
static const char *share_files(struct writer *w, const struct fold *fold, const char *name,
			       struct buf *like)
{
	struct shared_files *shared = map_get(&w->shared, fold->files);
	const size_t lines = text_count(fold->files, strlen(fold->files), '\n');

	if (shared->users < 2 || lines < LINES_WORTH_A_TEMPLATE)
		return fold->files;
	if (!shared->template) {
		shared->template = free_name(
			w, arena_printf(&w->lift->arena, "%s-files",
					ini_is_word(name) && !strchr(name, ',') ? name : "shared"));
		buf_printf(&w->lift->pmus, "\n[template %s]\n%s", shared->template, fold->files);
	}
	buf_printf(like, " %s", shared->template);
	return "";
}

static void list_gaps(struct writer *w, const struct fold *fold, const char *name)
{
	const struct member *first = fold->members.at;
	const struct tree_node *files = first->pmu->files;
	struct arena *arena = &w->lift->arena;

	if (first->is_builtin)
		return;
	if (!fold->driver)
		ARENA_PUSH(arena, &w->ruleless, name);
	if (!files->is_opaque && !tree_child(files, "format"))
		ARENA_PUSH(arena, &w->bare, name);
	if (!files->is_opaque && fold->has_cpumask && !tree_child(files, "cpumask"))
		ARENA_PUSH(arena, &w->maskless, name);
}

static void put_section(struct writer *w, const struct fold *fold, const char *place)
{
	const struct member *first = fold->members.at;
	struct buf *out = &w->lift->pmus;
	AUTO_BUF struct buf keys = { 0 };
	AUTO_BUF struct buf like = { 0 };
	const char *name = name_section(w, fold, &keys);

	if (fold->driver)
		buf_printf(&like, " %s", fold->driver);
	else if (fold->is_core)
		buf_puts(&keys, "context = core\n");
	buf_puts(&keys, place);
	put_type(w, fold, name, &keys);
	put_cpus(w, fold, name, &keys);
	fold_put_varying(w->lift, fold, &keys);
	buf_puts(&keys, share_files(w, fold, name, &like));
	put_base_keys(w, fold, name, &like);
	list_gaps(w, fold, name);
	if (first->is_builtin && !keys.size && !like.size)
		return;
	buf_puts(out, "\n[pmu ");
	ini_put_name(out, name);
	buf_puts(out, "]\n");
	if (like.size)
		buf_printf(out, "like =%s\n", like.data);
	buf_puts(out, buf_text(&keys));
}

/* A dump that lists the PMUs of every kernel, but for one, is of a kernel that lacks it. */
static void remove_builtins(struct lift *lift, const struct folds *folds)
{
	bool has_some = false;

	VEC_EACH(fold, folds)
		has_some |= (*fold)->members.at->is_builtin;
	VEC_EACH(pmu, &lift->shape->pmus) {
		if (!has_some || !lift->dump->lists_all_pmus || streq(pmu->name, PLAIN_PMU) ||
		    map_get(&lift->dump->by_name, pmu->name))
			continue;
		buf_printf(&lift->pmus, "\n[pmu %s]\nremove = yes\n", pmu->name);
		dump_note(lift->dump, "the dump lists no %s PMU, so the profile removes it",
			  pmu->name);
	}
	if (!has_some)
		dump_note(lift->dump,
			  "filled in: the PMUs that every kernel has, such as software");
}

struct section_plan {
	const struct fold *fold;
	const char *place;
};

struct plans {
	struct section_plan *at;
	size_t n;
	size_t room;
};

static void plan(struct writer *w, const struct fold *fold, struct plans *plans)
{
	struct arena *arena = &w->lift->arena;
	AUTO_BUF struct buf place = { 0 };

	if (!fold_put_place(w->lift, fold, &place) && fold->members.n > 1) {
		VEC_EACH(member, &fold->members)
			plan(w, fold_single(w->lift, fold, member), plans);
		return;
	}

	struct shared_files *shared =
		map_get(&w->shared, fold->files) ?: arena_alloc(arena, 1, sizeof(*shared));

	shared->users++;
	map_put(&w->shared, fold->files, shared);
	w->cores += fold->is_core;
	ARENA_PUSH(arena, plans,
		   (struct section_plan){ fold, arena_strdup(arena, buf_text(&place)) });
}

void lift_pmus(struct lift *lift)
{
	const struct folds folds = folds_find(lift);
	struct writer w = { .lift = lift };
	struct plans plans = { 0 };

	VEC_EACH(fold, &folds) {
		fold_choose_driver(lift, *fold);
		plan(&w, *fold, &plans);
	}
	VEC_EACH(each, &plans)
		put_section(&w, each->fold, each->place);
	remove_builtins(lift, &folds);
	dump_note_names(lift->dump, "guessed: the type of", &w.untyped);
	dump_note_names(lift->dump, "guessed: the cpumask of", &w.maskless);
	dump_note_names(lift->dump, "guessed: the rules, since no known driver has", &w.ruleless);
	dump_note_names(lift->dump, "no format/ is shown, which --base can fill in, for", &w.bare);
	map_free(&w.taken);
	map_free(&w.shared);
}
