#include "capture/emit/pmu_family.h"

#include <ctype.h>

#include "capture/emit/ini.h"
#include "capture/emit/pmu_files.h"

struct family_finder {
	struct dump *dump;
	const struct drivers *drivers;
	struct arena *arena;
	struct pmu_families families;
	struct map by_signature;
	struct map type_owners; /* By the type in decimal. */
	struct map paths;       /* Those that are taken. */
};

static void put_varying_file(const struct pmu_family *family, const struct drivers *drivers,
			     const struct tree_node *first, struct buf *out)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_BUF struct buf words = { 0 };
	bool is_same = true;

	VEC_EACH(member, &family->members) {
		const struct tree_node *file = tree_child(member->pmu->files, first->name);

		is_same &= dump_node_equals(file, first);
		buf_printf(&words, " %s", ini_word_of(file, &arena));
	}
	if (is_same) {
		pmu_file_put(drivers, family->members.at->pmu, first, out);
		return;
	}
	ini_put_key(out, "./", first->name);
	buf_printf(out, " !list%s\n", words.data);
}

void family_put_varying_files(const struct pmu_family *family, const struct drivers *drivers,
			      struct buf *out)
{
	const struct dump_pmu *pmu = family->members.at->pmu;

	TREE_EACH(file, pmu->files)
		if (!pmu_file_is_derived(file->name) && pmu_file_may_vary(drivers, pmu, file))
			put_varying_file(family, drivers, file, out);
}

/* Takes "hisi_l3c2_pmu" apart at its last number. */
static void split_name(struct family_member *member, struct pmu_family *family, struct arena *arena)
{
	const char *name = member->pmu->name;
	size_t end = strlen(name);

	while (end && !isdigit((unsigned char)name[end - 1]))
		end--;

	size_t start = end;

	while (start && isdigit((unsigned char)name[start - 1]))
		start--;
	member->number = name_number(arena_copy(arena, name + start, end - start), "", INT32_MAX);
	if (member->number >= 0 && ini_is_word(name)) {
		family->prefix = arena_copy(arena, name, start);
		family->suffix = name + end;
	} else {
		member->number = -1;
		family->prefix = name;
		family->suffix = "";
	}
}

/* PMUs are of one family if this text is the same for them. */
static const char *signature(const struct family_finder *finder, const struct family_member *member,
			     const struct pmu_family *family)
{
	const struct dump_pmu *pmu = member->pmu;
	AUTO_BUF struct buf text = { 0 };

	buf_printf(&text, "%s/%s/%d%d%d\n%s", family->prefix, family->suffix, member->number < 0,
		   member->type == NO_TYPE, dump_is_whole(finder->dump, pmu->files), family->files);
	buf_printf(&text, "%p %d %d %d %d\n", (const void *)pmu->template, pmu->counters,
		   pmu->fixed_counters, pmu->all_counters,
		   dump_pmu_lacks(finder->dump, pmu, "cpumask"));
	TREE_EACH(file, pmu->files)
		if (streq(file->name, "cpus") ||
		    (streq(file->name, "type") && member->type == NO_TYPE))
			ini_put_node(&text, "", file->name, file, USUAL_MODE);
		else if (pmu_file_is_derived(file->name) ||
			 pmu_file_may_vary(finder->drivers, pmu, file))
			buf_printf(&text, "%s/", file->name);
	return arena_strdup(finder->arena, text.data);
}

static void add_member(struct family_finder *finder, struct family_member member)
{
	AUTO_BUF struct buf files = { 0 };
	struct pmu_family own = { 0 };

	split_name(&member, &own, finder->arena);
	pmu_files_put(finder->dump, finder->drivers, member.pmu, &files);
	own.files = arena_strdup(finder->arena, buf_text(&files));

	const char *key = signature(finder, &member, &own);
	struct pmu_family *family = map_get(&finder->by_signature, key);

	if (!family) {
		family = arena_alloc(finder->arena, 1, sizeof(*family));
		*family = own;
		map_put(&finder->by_signature, key, family);
		ARENA_PUSH(finder->arena, &finder->families, family);
	}
	ARENA_PUSH(finder->arena, &family->members, member);
}

/* The first PMU to have a type keeps it. A PMU that every machine has keeps its own. */
static int32_t claim_type(struct family_finder *finder, struct dump_pmu *pmu)
{
	const char *name = tree_child(pmu->files, "type") ? "type" : "event_source_id";
	int64_t type;

	if (!dump_number(pmu->files, name, &type) || type < 0 || type > INT32_MAX) {
		if (tree_child(pmu->files, name))
			dump_note(finder->dump,
				  "warning: %.80s/%s is no usable number; kept as it is", pmu->name,
				  name);
		return NO_TYPE;
	}

	const char *key = arena_printf(finder->arena, "%d", (int)type);
	const struct pmu *builtin =
		machine_find_type(drivers_bare_machine(finder->drivers), (uint32_t)type);
	const struct dump_pmu *earlier = map_get(&finder->type_owners, key);
	const char *owner = pmu->name;

	if (earlier)
		owner = earlier->name;
	else if (builtin)
		owner = builtin->name;
	if (!streq(owner, pmu->name)) {
		dump_note(
			finder->dump,
			"warning: %.80s has the type of %.80s; the file is kept, and its events open there",
			pmu->name, owner);
		return NO_TYPE;
	}
	map_put(&finder->type_owners, key, pmu);
	return (int32_t)type;
}

static int compare_members(const void *a, const void *b)
{
	const struct family_member *x = a;
	const struct family_member *y = b;

	return x->number - y->number;
}

/* As an unsigned number, NO_TYPE comes last. */
static int compare_families(const void *a, const void *b)
{
	const struct family_member *x = (*(struct pmu_family *const *)a)->members.at;
	const struct family_member *y = (*(struct pmu_family *const *)b)->members.at;

	if (x->type != y->type)
		return (uint32_t)x->type < (uint32_t)y->type ? -1 : 1;
	return text_compare_naturally(&x->pmu->name, &y->pmu->name);
}

/* A profile's "path" is a plain word, and no two PMUs share one. */
static void check_path(struct family_finder *finder, struct dump_pmu *pmu)
{
	const char *path = pmu->path;

	if (!path || streq(path, pmu->name))
		return;
	if (!map_add(&finder->paths, path) || !ini_is_word(path) ||
	    dump_find_pmu(finder->dump, path) || streq(path, "system")) {
		dump_note(finder->dump,
			  "moved %.80s to devices/: a profile can't have it at %.200s", pmu->name,
			  path);
		pmu->path = NULL;
	}
}

struct pmu_families families_find(struct dump *dump, const struct drivers *drivers,
				  struct arena *arena)
{
	struct family_finder finder = { .dump = dump, .drivers = drivers, .arena = arena };

	VEC_EACH(pmu, &dump->pmus) {
		const struct family_member member = {
			.pmu = *pmu,
			.type = claim_type(&finder, *pmu),
			.is_builtin = machine_find_pmu(drivers_bare_machine(drivers), (*pmu)->name),
		};

		check_path(&finder, *pmu);
		add_member(&finder, member);
	}
	VEC_EACH(family, &finder.families)
		VEC_SORT(&(*family)->members, compare_members);
	VEC_SORT(&finder.families, compare_families);
	map_free(&finder.by_signature);
	map_free(&finder.type_owners);
	map_free(&finder.paths);
	return finder.families;
}

struct pmu_family *family_of_one(const struct pmu_family *family,
				 const struct family_member *member, struct arena *arena)
{
	struct pmu_family *single = arena_alloc(arena, 1, sizeof(*single));

	*single = *family;
	memset(&single->members, 0, sizeof(single->members));
	ARENA_PUSH(arena, &single->members, *member);
	return single;
}
