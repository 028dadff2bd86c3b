#include "capture/emit/emit.h"

#include "capture/emit/cpu_files.h"
#include "capture/emit/cpuid_leaves.h"
#include "capture/emit/cpuinfo.h"
#include "capture/emit/hypervisor.h"
#include "capture/emit/ini.h"
#include "capture/emit/pmus.h"
#include "capture/emit/round_trip.h"
#include "capture/emit/topology.h"
#include "capture/infer/core_pmus.h"
#include "emu/profile/profile.h"
#include "fs/render/render.h"

static void print_profile(struct dump *dump, const struct profile_text *text, struct buf *out)
{
	const char *model = dump->model;

	if (!model)
		model = dump_cpuinfo_value(dump, "model name");
	if (!model || !*model)
		model = "A captured machine";
	VEC_EACH(note, &dump->notes)
		buf_printf(out, "# %s\n", *note);
	if (dump->notes.n)
		buf_putc(out, '\n');
	buf_printf(out, "[machine]\nversion = %d\ndescription = ", PROFILE_VERSION);
	text_make_safe(out, model);
	buf_puts(
		out,
		"\nsource = pmufs capture. The rules are those of known drivers, and the counts are synthetic\n");
	profile_text_print(text, out);
}

/* Prints what has been written so far, and loads it. */
static int load_text(struct dump *dump, const struct drivers *drivers,
		     const struct profile_text *text, struct machine **ret, struct error *err)
{
	AUTO_BUF struct buf profile = { 0 };

	print_profile(dump, text, &profile);
	if (profile.size > MAX_PROFILE_SIZE)
		return error_set(err, -EFBIG, "it is larger than the limit of %d MiB",
				 MAX_PROFILE_SIZE >> 20);
	return drivers_load_profile(drivers, profile.data, ret, err);
}

/* The settings that no dump shows, but for those that this one contradicts. */
static void put_base_settings(const struct dump *dump, const struct machine *base,
			      const struct machine *defaults, struct buf *out)
{
	struct machine wanted = *base;

	if (dump->kernel && defaults->kernel != base->kernel) {
		wanted.kernel = defaults->kernel;
		wanted.attr_size = defaults->attr_size;
	}
	if (dump->contradicts_base || dump->lacks_core_pmu)
		wanted.libpfm = defaults->libpfm;
	ini_put_differing_keys(out, hidden_setting_keys, &wanted, defaults);
}

/* @defaults is a machine that has none of these keys. */
static void put_settings(const struct dump *dump, const struct machine *base,
			 const struct machine *defaults, struct buf *out)
{
	const struct tree_node *sysctls = dump_find(dump, SYSCTL_PATH);
	int64_t value;

	if (dump->cpuid)
		buf_printf(out, "cpuid = %s\n", dump->cpuid);
	if (dump->had_event_directories)
		buf_puts(out, "layout = event-folders\n");
	if (base)
		put_base_settings(dump, base, defaults, out);
	if (dump_number(sysctls, "perf_event_paranoid", &value) && value == (int32_t)value &&
	    value != defaults->paranoid)
		buf_printf(out, "paranoid = %d\n", (int)value);
	if (dump_number(sysctls, "nmi_watchdog", &value) && value)
		buf_puts(out, "nmi_watchdog = 1\n");
}

/* The topology comes first, since the rest is said in its terms. */
static int write_draft(struct dump_topology *topo, const struct drivers *drivers,
		       const struct machine *base, struct profile_text *text, struct error *err)
{
	AUTO_MACHINE struct machine *only_cpus = NULL;
	int r;

	buf_puts(&text->machine, drivers_kernel_line(drivers));
	emit_topology(topo, text);
	r = load_text(topo->dump, drivers, text, &only_cpus, err);
	if (r < 0)
		return r;
	put_settings(topo->dump, base, only_cpus, &text->machine);
	emit_hypervisor(topo->dump, text);
	emit_cpu_files(topo, text);
	emit_cpuinfo(topo, &only_cpus->topology, text);
	emit_pmus(topo->dump, drivers, &only_cpus->topology, text);

	const bool has_cpu_of_base = base && !topo->dump->contradicts_base && topo->dump->cpuid;

	if (topo->dump->leaves)
		emit_highest_leaves(topo->dump, text);
	else if (has_cpu_of_base)
		emit_base_cpuid(base, &only_cpus->topology, text);
	if (!has_cpu_of_base && dump_has_core_pmu(topo->dump))
		emit_tsc_frequency(topo->dump, text);
	return 0;
}

static int correct_draft(const struct dump_topology *topo, const struct drivers *drivers,
			 struct profile_text *text, struct error *err)
{
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_TREE struct tree *tree = NULL;
	int r = load_text(topo->dump, drivers, text, &machine, err);

	if (r < 0)
		return r;
	r = tree_render(machine, &tree, err);
	if (r < 0)
		return r;
	if (topo->dump->leaves)
		emit_dumped_leaves(topo->dump, machine, text);
	round_trip_warn(topo->dump, machine);
	round_trip_correct(topo, tree, text);
	return 0;
}

int emit_profile(struct dump *dump, const struct drivers *drivers, const struct machine *base,
		 struct buf *out, struct error *err)
{
	AUTO_DUMP_TOPOLOGY struct dump_topology topo = { .dump = dump };
	AUTO_PROFILE_TEXT struct profile_text text = { 0 };
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_TREE struct tree *tree = NULL;
	int r = write_draft(&topo, drivers, base, &text, err);

	if (r < 0)
		return r;
	r = correct_draft(&topo, drivers, &text, err);
	if (r < 0)
		return r;

	/* The corrections may clash with the rest, so the result is tried once more. */
	r = load_text(dump, drivers, &text, &machine, err);
	if (r < 0)
		return r;
	r = tree_render(machine, &tree, err);
	if (r < 0)
		return r;
	print_profile(dump, &text, out);
	return 0;
}
