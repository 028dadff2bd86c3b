/* Writes the profile: the topology first, since the rest is said in its terms. */
#include "capture/emit/round_trip.h"
#include "emu/machine/load.h"
#include "emu/profile/search_path.h"
#include "fs/render/render.h"

static void lift_free(struct lift *lift)
{
	VEC_EACH(section, &lift->sections)
		buf_free(&(*section)->keys);
	map_free(&lift->section_by_list);
	buf_free(&lift->machine);
	buf_free(&lift->topology);
	buf_free(&lift->parts);
	buf_free(&lift->cpuinfo);
	buf_free(&lift->pmus);
	buf_free(&lift->sys);
	machine_free(lift->shape);
	tree_release(&lift->plain);
	arena_free(&lift->arena);
}

int lift_load(const struct lift *lift, const char *text, struct machine **ret, struct error *err)
{
	/* No directory has this name, so an include is never found in the working directory. */
	const struct profile_request request = { .name = "(capture)/profile",
						 .text = text,
						 .bundled = lift->bundled };

	return machine_load(&request, ret, err);
}

void lift_sys_file(struct lift *lift, const struct tree_node *node)
{
	const struct tree_node *sys = tree_child(lift->dump->tree->root, "sys");
	AUTO_BUF struct buf path = { 0 };

	tree_path(node, sys, &path);
	if (node->kind == TREE_LINK &&
	    !link_stays_inside(node->data, tree_depth(node->parent, sys)))
		dump_note(lift->dump, "skipped the link %.200s: it leads out of the tree",
			  path.data);
	else
		ini_put_node(&lift->sys, "", path.data, node, -1);
}

static void put_section(struct buf *out, const char *name, const struct buf *keys)
{
	if (keys->size)
		buf_printf(out, "\n[%s]\n%s", name, keys->data);
}

static void put_shape(const struct lift *lift, const struct strings *includes, struct buf *out)
{
	VEC_EACH(name, includes)
		buf_printf(out, "include = %s\n", *name);
	buf_puts(out, buf_text(&lift->machine));
	put_section(out, "topology", &lift->topology);
	buf_puts(out, buf_text(&lift->parts));
}

static void put_profile(struct lift *lift, struct buf *out)
{
	const char *model = lift->dump->model ?: lift_cpuinfo_value(lift, "model name");
	AUTO_BUF struct buf description = { 0 };

	text_make_safe(&description, model && *model ? model : "A captured machine");
	VEC_EACH(note, &lift->dump->notes)
		buf_printf(out, "# %s\n", *note);
	buf_printf(out, "%s[machine]\nversion = %d\ndescription = %s\n",
		   lift->dump->notes.n ? "\n" : "", PROFILE_VERSION, description.data);
	buf_puts(
		out,
		"source = pmufs capture. The rules are those of known drivers, and the counts are synthetic\n");
	put_shape(lift, &lift->includes, out);
	VEC_EACH(section, &lift->sections)
		put_section(out, arena_printf(&lift->arena, "cpus %s", (*section)->list),
			    &(*section)->keys);
	put_section(out, "cpuinfo", &lift->cpuinfo);
	buf_puts(out, buf_text(&lift->pmus));
	put_section(out, "sys", &lift->sys);
}

static int load_shape(struct lift *lift, struct error *err)
{
	struct strings drivers = { 0 };
	AUTO_BUF struct buf text = { 0 };
	AUTO_MACHINE struct machine *plain = NULL;

	profile_list(lift->bundled, "drivers", &lift->arena, &drivers);
	buf_puts(&text, "[pmu " PLAIN_PMU "]\ntype = 2147483647\n");

	const int r =
		lift_load(lift, text.data, &plain, err) ?: tree_render(plain, &lift->plain, err);

	buf_puts(&text, "[machine]\n");
	put_shape(lift, &drivers, &text);
	return r ?: lift_load(lift, text.data, &lift->shape, err);
}

static void put_settings(struct lift *lift, const struct machine *base)
{
	const struct tree_node *kernel = tree_find(lift->dump->tree->root, "proc/sys/kernel");
	int64_t value;

	if (*lift->cpuid)
		buf_printf(&lift->machine, "cpuid = %s\n", lift->cpuid);
	if (lift->dump->had_event_directories)
		buf_puts(&lift->machine, "layout = event-folders\n");
	if (base && base->attr_size != lift->shape->attr_size)
		buf_printf(&lift->machine, "attr_size = %d\n", base->attr_size);
	if (base && *base->libpfm)
		buf_printf(&lift->machine, "libpfm = %s\n", base->libpfm);
	if (dump_number(kernel, "perf_event_paranoid", &value) && value == (int32_t)value &&
	    value != lift->shape->paranoid)
		buf_printf(&lift->machine, "paranoid = %d\n", (int)value);
	if (dump_number(kernel, "nmi_watchdog", &value) && value)
		buf_puts(&lift->machine, "nmi_watchdog = 1\n");
}

static int prove(struct lift *lift, bool reviews, struct buf *out, struct error *err)
{
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_TREE struct tree *tree = NULL;

	put_profile(lift, out);
	if (out->size > MAX_PROFILE_SIZE)
		return error_set(err, -EFBIG, "it is larger than the limit of %d MiB",
				 MAX_PROFILE_SIZE >> 20);

	const int r = lift_load(lift, out->data, &machine, err) ?: tree_render(machine, &tree, err);

	if (r == 0 && reviews)
		lift_review(lift, machine, tree);
	return r;
}

static int lift_all(struct lift *lift, const struct machine *base, struct buf *out,
		    struct error *err)
{
	AUTO_BUF struct buf draft = { 0 };

	lift->cpus = tree_find(lift->dump->tree->root, CPU_PATH);
	lift->nodes = tree_find(lift->dump->tree->root, NODE_PATH);
	lift_topology(lift);
	lift->cpuid = lift_find_cpuid(lift);

	const int r = load_shape(lift, err);

	if (r < 0)
		return r;
	put_settings(lift, base);
	lift_cpu_files(lift);
	lift_cpuinfo(lift);
	lift_pmus(lift);
	if (!base)
		lift_suggest_base(lift);
	return prove(lift, true, &draft, err) ?: prove(lift, false, out, err);
}

int capture_write(struct dump *dump, const struct machine *base, const char *bundled,
		  struct buf *out, struct error *err)
{
	AUTO(lift_free) struct lift lift = { .dump = dump, .bundled = bundled };
	AUTO_TREE struct tree *base_tree = NULL;
	AUTO_BUF struct buf text = { 0 };
	int r = base ? tree_render(base, &base_tree, err) : 0;

	if (r < 0)
		return r;
	dump->had_event_directories = dump_unfold_layout(dump);
	if (base)
		dump_fill(dump, base, base_tree, &lift.borrows_cpuinfo);
	r = lift_all(&lift, base, &text, err);
	if (r < 0)
		return error_set(err, r, "no profile can hold this dump: %s", err->text);
	buf_add(out, text.data, text.size);
	return 0;
}
