#include "capture/emit/pmu_family.h"

#include <ctype.h>

const char *member_path(const struct member *member)
{
	return member->pmu->path ?: member->pmu->name;
}

bool pmu_file_is_derived(const char *path)
{
	return dump_pattern_fits("@(type|cpumask|cpus|subsystem)", path);
}

/* A copy holds an empty file where the read failed. */
bool node_is_same(const struct tree_node *dumped, const struct tree_node *made)
{
	return made && made->kind == dumped->kind && made->size == dumped->size &&
	       !memcmp(made->data, dumped->data, made->size) &&
	       (!dumped->error || dumped->error == made->error);
}

struct listing {
	struct lift *lift;
	const struct member *member;
	const struct tree_node *plain; /* The directory that pmufs makes for it unasked. */
	bool keeps_modes;
	struct buf *out;
};

static const struct tree_node *plain_directory(const struct lift *lift, const struct member *member)
{
	return tree_child(tree_find(lift->plain->root, "sys/devices"),
			  member->is_builtin ? member->pmu->name : PLAIN_PMU);
}

static size_t count_slashes(const char *path)
{
	return text_count(path, strlen(path), '/');
}

/* A file such as "alias" or "identifier", which may differ between instances that are alike. */
static bool may_vary(const struct listing *l, const struct tree_node *node)
{
	return node->parent == l->member->pmu->files && ini_word_of(node, &l->lift->arena) &&
	       !tree_child(l->plain, node->name);
}

static int mode_of(const struct listing *l, const struct tree_node *node,
		   const struct tree_node *made)
{
	const bool is_usual = node->mode == 0444 || !(node->mode & 0400);

	return l->keeps_modes && node->kind == TREE_FILE && !made && !is_usual ? node->mode : -1;
}

static void list_files(const struct listing *l, const struct tree_node *directory)
{
	const struct tree_node *top = l->member->pmu->files;

	TREE_EACH(node, directory) {
		AUTO_BUF struct buf path = { 0 };

		tree_path(node, top, &path);

		const struct tree_node *made = tree_find(l->plain, path.data);

		if (pmu_file_is_derived(path.data) || may_vary(l, node))
			continue;
		if (node->child_count)
			list_files(l, node);
		else if (node->kind == TREE_LINK &&
			 !link_stays_inside(node->data, 2 + count_slashes(member_path(l->member)) +
								count_slashes(path.data)))
			dump_note(l->lift->dump,
				  "skipped the link %.80s/%.200s: it leads out of the tree",
				  top->name, path.data);
		else if (!node_is_same(node, made))
			ini_put_node(l->out,
				     dump_pattern_fits("@(format|events|caps)/*", path.data) ? ""
											     : "./",
				     path.data, node, mode_of(l, node, made));
	}
}

/* Only a dump that shows "type" as read-only has kept the kernel's modes. */
static struct listing start_listing(struct lift *lift, const struct member *member, struct buf *out)
{
	const struct tree_node *type = tree_child(member->pmu->files, "type");

	return (struct listing){ lift, member, plain_directory(lift, member),
				 type && type->mode == 0444, out };
}

static void put_varying_file(const struct listing *l, const struct fold *fold,
			     const struct tree_node *first)
{
	AUTO_BUF struct buf words = { 0 };
	bool is_same = true;

	VEC_EACH(member, &fold->members) {
		const struct tree_node *file = tree_child(member->pmu->files, first->name);

		is_same &= node_is_same(file, first);
		buf_printf(&words, " %s", ini_word_of(file, &l->lift->arena));
	}
	if (is_same) {
		ini_put_node(l->out, "./", first->name, first, mode_of(l, first, NULL));
		return;
	}
	ini_put_key(l->out, "./", first->name);
	buf_printf(l->out, " !list%s\n", words.data);
}

void fold_put_varying(struct lift *lift, const struct fold *fold, struct buf *out)
{
	const struct listing l = start_listing(lift, fold->members.at, out);

	TREE_EACH(file, l.member->pmu->files)
		if (!pmu_file_is_derived(file->name) && may_vary(&l, file))
			put_varying_file(&l, fold, file);
}

/* Takes "hisi_l3c2_pmu" apart at its last number. */
static void split_name(struct lift *lift, struct member *member, struct fold *fold)
{
	const char *name = member->pmu->name;
	size_t end = strlen(name);

	while (end && !isdigit((unsigned char)name[end - 1]))
		end--;

	size_t start = end;

	while (start && isdigit((unsigned char)name[start - 1]))
		start--;
	member->number = ini_is_word(name)
				 ? name_number(arena_copy(&lift->arena, name + start, end - start),
					       "", INT32_MAX)
				 : -1;
	fold->prefix = member->number < 0 ? name : arena_copy(&lift->arena, name, start);
	fold->suffix = member->number < 0 ? "" : name + end;
}

/* PMUs fold if this text is the same for them. */
static const char *signature(const struct listing *l, const struct fold *fold)
{
	const struct tree_node *files = l->member->pmu->files;
	AUTO_BUF struct buf text = { 0 };

	buf_printf(&text, "%s/%s/%d%d%d\n%s", fold->prefix, fold->suffix, l->member->number < 0,
		   l->member->type == NO_TYPE, files->is_opaque, fold->files);
	TREE_EACH(file, files)
		if (streq(file->name, "cpus") ||
		    (streq(file->name, "type") && l->member->type == NO_TYPE))
			ini_put_node(&text, "", file->name, file, -1);
		else if (pmu_file_is_derived(file->name) || may_vary(l, file))
			buf_printf(&text, "%s/", file->name);
	return arena_strdup(&l->lift->arena, text.data);
}

static void add_member(struct lift *lift, struct member member, struct folds *folds,
		       struct map *by_signature)
{
	AUTO_BUF struct buf files = { 0 };
	const struct listing l = start_listing(lift, &member, &files);
	struct fold own = { 0 };

	split_name(lift, &member, &own);
	list_files(&l, member.pmu->files);
	own.files = arena_strdup(&lift->arena, buf_text(&files));

	const char *key = signature(&l, &own);
	struct fold *fold = map_get(by_signature, key);

	if (!fold) {
		fold = memcpy(arena_alloc(&lift->arena, 1, sizeof(own)), &own, sizeof(own));
		map_put(by_signature, key, fold);
		ARENA_PUSH(&lift->arena, folds, fold);
	}
	ARENA_PUSH(&lift->arena, &fold->members, member);
}

/* The first PMU to have a type keeps it. A PMU that every machine has keeps its own. */
static int32_t claim_type(struct lift *lift, const struct dump_pmu *pmu, struct map *owners)
{
	const char *name = tree_child(pmu->files, "type") ? "type" : "event_source_id";
	int64_t type;

	if (!dump_number(pmu->files, name, &type) || type < 0 || type > INT32_MAX) {
		if (tree_child(pmu->files, name))
			dump_note(lift->dump,
				  "warning: %.80s/%s is no usable number; kept as it is", pmu->name,
				  name);
		return NO_TYPE;
	}

	const char *key = arena_printf(&lift->arena, "%d", (int)type);
	const struct pmu *builtin = machine_find_type(lift->shape, (uint32_t)type);
	const struct dump_pmu *other = map_get(owners, key);
	const char *owner = other ? other->name : builtin ? builtin->name : pmu->name;

	if (!streq(owner, pmu->name) && (other || !streq(owner, PLAIN_PMU))) {
		dump_note(
			lift->dump,
			"warning: %.80s has the type of %.80s; the file is kept, and its events open there",
			pmu->name, owner);
		return NO_TYPE;
	}
	map_put(owners, key, (void *)pmu);
	return (int32_t)type;
}

static int compare_members(const void *a, const void *b)
{
	return ((const struct member *)a)->number - ((const struct member *)b)->number;
}

static int compare_folds(const void *a, const void *b)
{
	const struct member *x = (*(struct fold *const *)a)->members.at;
	const struct member *y = (*(struct fold *const *)b)->members.at;

	if (x->type != y->type)
		return (uint32_t)x->type < (uint32_t)y->type ? -1 : 1;
	return text_compare_naturally(&x->pmu->name, &y->pmu->name);
}

/* A path is a plain value, and no two PMUs share one. */
static void check_path(struct lift *lift, struct dump_pmu *pmu, struct map *paths)
{
	const char *path = pmu->path;

	if (!path || streq(path, pmu->name))
		return;
	if (!ini_is_word(path) || map_get(paths, path) || map_get(&lift->dump->by_name, path) ||
	    streq(path, "system")) {
		dump_note(lift->dump, "moved %.80s to devices/: a profile can't have it at %.200s",
			  pmu->name, path);
		pmu->path = NULL;
	}
	map_put(paths, path, pmu);
}

struct folds folds_find(struct lift *lift)
{
	AUTO_MAP struct map by_signature = { 0 };
	AUTO_MAP struct map owners = { 0 };
	AUTO_MAP struct map paths = { 0 };
	struct folds folds = { 0 };

	VEC_EACH(pmu, &lift->dump->pmus) {
		const char *name = (*pmu)->name;
		const struct member member = {
			.pmu = *pmu,
			.type = claim_type(lift, *pmu, &owners),
			.is_builtin =
				machine_find_pmu(lift->shape, name) && !streq(name, PLAIN_PMU),
		};

		check_path(lift, *pmu, &paths);
		add_member(lift, member, &folds, &by_signature);
	}
	VEC_EACH(fold, &folds)
		VEC_SORT(&(*fold)->members, compare_members);
	VEC_SORT(&folds, compare_folds);
	return folds;
}

struct fold *fold_single(struct lift *lift, const struct fold *fold, const struct member *member)
{
	struct fold *single =
		memcpy(arena_alloc(&lift->arena, 1, sizeof(*fold)), fold, sizeof(*fold));

	memset(&single->members, 0, sizeof(single->members));
	ARENA_PUSH(&lift->arena, &single->members, *member);
	return single;
}
