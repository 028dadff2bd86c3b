#include "capture/emit/pmus.h"

#include "capture/emit/ini.h"
#include "capture/emit/pmu_driver.h"
#include "capture/emit/pmu_place.h"

enum {
	LINES_WORTH_A_TEMPLATE = 4
};

struct shared_files {
	size_t users;
	const char *template; /* Once it is written. */
};

struct pmu_writer {
	struct dump *dump;
	const struct drivers *drivers;
	const struct topology *topology;
	struct arena *arena;
	struct buf *out;
	struct map taken;  /* Names of sections and templates. */
	struct map shared; /* By a family's files. */
	/* PMUs for the notes. */
	struct strings untyped;
	struct strings bare;
	struct strings ruleless;
	struct strings maskless;
};

static const char *free_name(struct pmu_writer *w, const char *wanted)
{
	const char *name = wanted;

	if (map_get(&w->taken, name) || dump_find_pmu(w->dump, name))
		name = arena_printf(w->arena, "%s-%zu", wanted, w->taken.count);
	map_add(&w->taken, name);
	return name;
}

/* The section's name. @keys gets what the names of its instances need besides. */
static const char *name_section(struct pmu_writer *w, const struct pmu_family *family,
				struct buf *keys)
{
	struct arena *arena = w->arena;
	const char *first = family->members.at->pmu->name;
	AUTO_VEC struct numbers numbers = { 0 };

	if (family->members.n == 1 && !strcaseeq(first, EVERY_CORE_PMU))
		return first;
	if (family->members.n == 1) {
		buf_printf(keys, "name = %s\n", first);
		return free_name(w, "core");
	}

	char *stem = arena_strdup(arena, family->prefix);

	if (endswith(stem, "_"))
		stem[strlen(stem) - 1] = '\0';

	const char *wanted = arena_printf(arena, "%s%s", stem, family->suffix);
	const char *name = free_name(w, *wanted ? wanted : "pmu");

	if (*family->suffix || !streq(family->prefix, arena_printf(arena, "%s_", name)))
		buf_printf(keys, "name = %s{n}%s\n", family->prefix, family->suffix);
	VEC_EACH(member, &family->members)
		VEC_PUSH(&numbers, member->number);
	if (numbers.n && (size_t)numbers.at[numbers.n - 1] != numbers.n - 1) {
		buf_puts(keys, "numbers = ");
		numbers_print(numbers.at, numbers.n, keys);
		buf_putc(keys, '\n');
	}
	return name;
}

static void put_type(struct pmu_writer *w, const struct pmu_family *family, const char *name,
		     struct buf *keys)
{
	const struct family_member *first = family->members.at;
	const struct tree_node *file = tree_child(first->pmu->files, "type");
	const struct pmu *builtin = machine_find_pmu(drivers_bare_machine(w->drivers), name);
	AUTO_VEC struct numbers types = { 0 };
	bool counts_up = true;

	VEC_EACH(member, &family->members) {
		counts_up &= member->type == (int64_t)first->type + (int64_t)types.n;
		VEC_PUSH(&types, member->type);
	}
	if (first->type != NO_TYPE && !(builtin && builtin->type == (uint32_t)first->type)) {
		buf_puts(keys, "type = ");
		numbers_print(types.at, counts_up ? 1 : types.n, keys);
		buf_putc(keys, '\n');
	}
	if (file && first->type == NO_TYPE) {
		ini_put_node(keys, "./", "type", file, USUAL_MODE);
	} else if (!file && dump_is_whole(w->dump, first->pmu->files)) {
		buf_puts(keys, "./type = !remove\n");
		if (first->type == NO_TYPE)
			dump_note(w->dump, "warning: %.80s has no type; kept so", name);
	} else if (!file && !builtin) {
		ARENA_PUSH(w->arena, &w->untyped, name);
	}
}

static void put_cpus(const struct pmu_writer *w, const struct pmu_family *family, struct buf *keys)
{
	const struct dump_pmu *pmu = family->members.at->pmu;
	const struct tree_node *file = tree_child(pmu->files, "cpus");
	struct cpuset cpus;

	if (dump_list(pmu->files, "cpus", &cpus) && cpuset_count(&cpus))
		ini_put_cpus(keys, "cpus", &cpus);
	else if (file)
		ini_put_node(keys, "./", "cpus", file, USUAL_MODE);
	else if (streq(pmu->name, "cpu") && dump_pmu_has(pmu, "cpus"))
		ini_put_cpus(keys, "cpus", &w->topology->present);
}

/* In a template, since only there may a count name an event that the PMU lacks. */
static void put_base_keys(struct pmu_writer *w, const struct pmu_family *family, const char *name,
			  struct buf *like)
{
	if (!*family->base_keys || !ini_is_word(name) || strchr(name, ','))
		return;

	const char *template = free_name(w, arena_printf(w->arena, "%s-base", name));

	buf_printf(like, " %s", template);
	buf_printf(w->out, "\n# From the base profile, not from this machine.\n[template %s]\n%s",
		   template, family->base_keys);
}

/* Gives the lines that the section must hold itself. */
static const char *share_files(struct pmu_writer *w, const struct pmu_family *family,
			       const char *name, struct buf *like)
{
	struct shared_files *shared = map_get(&w->shared, family->files);
	const size_t lines = text_count(family->files, strlen(family->files), '\n');

	if (shared->users < 2 || lines < LINES_WORTH_A_TEMPLATE)
		return family->files;
	if (!shared->template) {
		shared->template = free_name(
			w, arena_printf(w->arena, "%s-files",
					ini_is_word(name) && !strchr(name, ',') ? name : "shared"));
		buf_printf(w->out, "\n[template %s]\n%s", shared->template, family->files);
	}
	buf_printf(like, " %s", shared->template);
	return "";
}

static void list_gaps(struct pmu_writer *w, const struct pmu_family *family, const char *name)
{
	const struct family_member *first = family->members.at;
	const struct tree_node *files = first->pmu->files;
	struct arena *arena = w->arena;

	if (first->is_builtin)
		return;
	if (!family->driver)
		ARENA_PUSH(arena, &w->ruleless, name);
	if (!dump_is_whole(w->dump, files) && !tree_child(files, "format"))
		ARENA_PUSH(arena, &w->bare, name);
	if (!dump_pmu_lacks(w->dump, first->pmu, "cpumask") && family->has_cpumask &&
	    !tree_child(files, "cpumask"))
		ARENA_PUSH(arena, &w->maskless, name);
}

static void put_section(struct pmu_writer *w, const struct pmu_family *family, const char *place)
{
	const struct family_member *first = family->members.at;
	struct buf *out = w->out;
	AUTO_BUF struct buf keys = { 0 };
	AUTO_BUF struct buf like = { 0 };
	const char *name = name_section(w, family, &keys);

	if (family->driver)
		buf_printf(&like, " %s", family->driver);
	else if (family->is_core)
		buf_puts(&keys, "context = core\n");
	buf_puts(&keys, place);
	put_type(w, family, name, &keys);
	put_cpus(w, family, &keys);
	buf_puts(&keys, family->counter_keys);
	buf_puts(&keys, family->generic_keys);
	family_put_varying_files(family, w->drivers, &keys);
	buf_puts(&keys, share_files(w, family, name, &like));
	put_base_keys(w, family, name, &like);
	list_gaps(w, family, name);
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
static void remove_builtins(struct pmu_writer *w, const struct pmu_families *families)
{
	bool has_some = false;

	VEC_EACH(family, families)
		has_some |= (*family)->members.at->is_builtin;
	VEC_EACH(pmu, &drivers_bare_machine(w->drivers)->pmus) {
		if (!has_some || !w->dump->lists_all_pmus || dump_find_pmu(w->dump, pmu->name))
			continue;
		buf_printf(w->out, "\n[pmu %s]\nremove = yes\n", pmu->name);
		dump_note(w->dump, "the dump lists no %s PMU, so the profile removes it",
			  pmu->name);
	}
	if (!has_some)
		dump_note(w->dump, "filled in: the PMUs that every kernel has, such as software");
}

struct section_plan {
	const struct pmu_family *family;
	const char *place;
};

DEFINE_VEC(section_plans, struct section_plan);

static void plan(struct pmu_writer *w, const struct pmu_family *family, struct section_plans *plans)
{
	struct arena *arena = w->arena;
	AUTO_BUF struct buf place = { 0 };

	if (!family_put_place(family, w->dump, w->topology, &place) && family->members.n > 1) {
		VEC_EACH(member, &family->members)
			plan(w, family_of_one(family, member, w->arena), plans);
		return;
	}

	struct shared_files *shared = map_get(&w->shared, family->files);

	if (!shared)
		shared = arena_alloc(arena, 1, sizeof(*shared));
	shared->users++;
	map_put(&w->shared, family->files, shared);
	ARENA_PUSH(arena, plans,
		   (struct section_plan){ .family = family,
					  .place = arena_strdup(arena, buf_text(&place)) });
}

void emit_pmus(struct dump *dump, const struct drivers *drivers, const struct topology *topology,
	       struct profile_text *text)
{
	AUTO_ARENA struct arena arena = { 0 };
	const struct pmu_families families = families_find(dump, drivers, &arena);
	struct pmu_writer w = { .dump = dump,
				.drivers = drivers,
				.topology = topology,
				.arena = &arena,
				.out = &text->pmus };
	struct section_plans plans = { 0 };

	VEC_EACH(family, &families) {
		family_choose_driver(*family, dump, drivers, text);
		plan(&w, *family, &plans);
	}
	VEC_EACH(each, &plans)
		put_section(&w, each->family, each->place);
	remove_builtins(&w, &families);
	dump_note_names(dump, "guessed: the type of", &w.untyped);
	dump_note_names(dump, "guessed: the cpumask of", &w.maskless);
	dump_note_names(dump, "guessed: the rules, since no known driver has", &w.ruleless);
	dump_note_names(dump, "no format/ is shown, which --base can fill in, for", &w.bare);
	map_free(&w.taken);
	map_free(&w.shared);
}
