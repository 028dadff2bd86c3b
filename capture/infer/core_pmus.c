#include "capture/infer/core_pmus.h"

#include "capture/cpu_ids.h"
#include "capture/cpu_tree.h"
#include "capture/infer/architecture.h"
#include "capture/infer/cpu_kinds.h"
#include "capture/infer/cpu_lists.h"
#include "capture/infer/stanzas.h"

bool is_core_pmu(const struct dump_pmu *pmu)
{
	return is_core_pmu_name(pmu->name) || dump_pmu_has(pmu, "cpus");
}

bool dump_has_core_pmu(const struct dump *dump)
{
	VEC_EACH(pmu, &dump->pmus)
		if (is_core_pmu(*pmu))
			return true;
	return false;
}

void infer_core_types(struct dump *dump)
{
	struct dump_pmu *first = dump_find_pmu(dump, "cpu_core");
	int64_t type;

	if (!first)
		first = dump_find_pmu(dump, "cpu");
	if (!first || tree_child(first->files, "type") || dump_pmu_lacks(dump, first, "type"))
		return;
	VEC_EACH(pmu, &dump->pmus)
		if (dump_number((*pmu)->files, "type", &type) && type == PERF_TYPE_RAW)
			return;
	dump_put_line(dump, first->files, "type", "4");
}

/* The present CPUs that no core PMU has, if every core PMU's are shown. */
static bool find_uncovered(const struct dump *dump, struct cpuset *ret)
{
	struct cpuset cpus;

	if (!dump_online_cpus(dump, ret))
		*ret = cpus_up_to(dump_last_pmu_cpu(dump) + 1);
	VEC_EACH(pmu, &dump->pmus) {
		if (!is_core_pmu(*pmu))
			continue;
		if (!dump_list((*pmu)->files, "cpus", &cpus))
			return false;
		cpuset_subtract(ret, &cpus);
	}
	return cpuset_count(ret) > 0;
}

static bool has_word(const char *list, const char *word)
{
	AUTO_FREE char *padded = xasprintf(" %s ", text_or_empty(list));
	AUTO_FREE char *wanted = xasprintf(" %s ", word);

	return strstr(padded, wanted);
}

static bool has_name(const struct strings *names, const char *wanted)
{
	VEC_EACH(name, names)
		if (streq(*name, wanted))
			return true;
	return false;
}

static struct dump_pmu *add(struct dump *dump, const char *name, struct strings *added)
{
	if (dump_find_pmu(dump, name) || dump_pmu_is_ruled_out(dump, name))
		return NULL;

	struct dump_pmu *pmu = dump_add_pmu(dump, name);

	if (pmu)
		VEC_PUSH(added, pmu->name);
	return pmu;
}

/* Says whether the cores are of a kind that has a driver of its own, and no PMUv3. */
static bool add_cores_by_part(struct dump *dump, struct strings *added)
{
	AUTO_VEC struct cpu_stanzas stanzas = stanzas_parse(dump);
	const char *implementer = text_or_empty(dump_cpuinfo_value(dump, "CPU implementer"));
	bool found = false;

	VEC_EACH(stanza, &stanzas) {
		const char *name = arm_pmu_name_of(arm_implementer_of(implementer), stanza->part);

		if (name)
			add(dump, name, added);
		found |= name != NULL;
	}
	return found;
}

/* These are the names under ACPI. A device tree would name each PMU after its core. */
static void add_arm_cores(struct dump *dump, struct strings *added)
{
	AUTO_VEC struct cpu_kinds kinds = find_cpu_kinds(dump);
	struct cpuset uncovered;
	size_t wanted = MAX(kinds.n, (size_t)1);
	size_t known = 0;

	VEC_EACH(pmu, &dump->pmus)
		if (is_core_pmu(*pmu))
			known++;
	if (!known && add_cores_by_part(dump, added))
		return;
	if (known && find_uncovered(dump, &uncovered))
		wanted = MAX(wanted, known + 1);
	for (size_t n = 0; known < wanted && n < 2 * (size_t)MAX_CPU_KINDS; n++) {
		AUTO_FREE char *name = xasprintf("armv8_pmuv3_%zu", n);

		if (add(dump, name, added))
			known++;
	}
}

static void add_hybrid_cores(struct dump *dump, const struct strings *of_model,
			     struct strings *added)
{
	AUTO_VEC struct cpu_kinds kinds = find_cpu_kinds(dump);
	struct cpuset uncovered;
	struct cpuset present;
	const bool is_covered = dump_present_cpus(dump, &present) && dump_has_core_pmu(dump) &&
				!find_uncovered(dump, &uncovered) &&
				dump_last_pmu_cpu(dump) >= cpuset_last(&present);

	add(dump, "cpu_core", added);
	if (kinds.n == 1 || is_covered)
		return;

	struct dump_pmu *atom = add(dump, "cpu_atom", added);
	const struct dump_pmu *core = dump_find_pmu(dump, "cpu_core");
	const char *model = core ? dump_line(dump, core->files, "caps/pmu_name") : NULL;

	/* The PMUs of a hybrid share this name, by which their drivers are known. */
	if (atom && model)
		dump_put_line(dump, atom->files, "caps/pmu_name", model);
	if (has_name(of_model, "cpu_lowpower"))
		add(dump, "cpu_lowpower", added);
}

/* The drivers of these two are known by a field that only they have. */
static void add_cpu_with_field(struct dump *dump, const char *path, struct strings *added)
{
	struct dump_pmu *pmu = dump_find_pmu(dump, "cpu");

	if (!pmu && !dump_has_core_pmu(dump))
		pmu = add(dump, "cpu", added);
	if (pmu && !dump_pmu_lacks(dump, pmu, path))
		dump_list_name(dump, pmu, path, TREE_FILE);
}

static bool names_cpu(struct dump *dump)
{
	return dump->cpuid || dump->model || dump_cpuinfo_value(dump, "model name") ||
	       dump_cpuinfo_value(dump, "vendor_id");
}

static void add_cores(struct dump *dump, const struct strings *of_model, struct strings *added)
{
	const enum architecture architecture = dump_architecture(dump);
	const bool is_hybrid = dump_find_pmu(dump, "cpu_core") || dump_find_pmu(dump, "cpu_atom") ||
			       (has_name(of_model, "cpu_core") && !dump_has_core_pmu(dump));

	if (architecture == ARCH_ARM)
		add_arm_cores(dump, added);
	else if (is_hybrid)
		add_hybrid_cores(dump, of_model, added);
	else if (architecture == ARCH_RISCV)
		add_cpu_with_field(dump, "format/firmware", added);
	else if (architecture == ARCH_POWER && !has_name(of_model, "cpu"))
		add_cpu_with_field(dump, "format/pmcxsel", added);
	else if (architecture == ARCH_S390)
		add(dump, "cpum_cf", added);
	else if (!dump_has_core_pmu(dump) && (names_cpu(dump) || dump->has_core_pmu))
		add(dump, "cpu", added);
}

/* Only those whose files are known are worth having. */
static void add_others(struct dump *dump, struct drivers *drivers, const struct strings *of_model,
		       struct strings *added)
{
	VEC_EACH(name, of_model) {
		const struct dump_pmu unseen = { .name = *name };
		const struct driver_match *match = drivers_match(drivers, dump, &unseen);
		const struct driver_files *files = match ? drivers_files(drivers, match) : NULL;

		if (files && !is_core_pmu_name(*name) &&
		    !(dump->lists_all_events && tree_child(files->directory, "events")))
			add(dump, *name, added);
	}
}

static bool is_guest(struct dump *dump)
{
	return has_word(dump_cpuinfo_value(dump, "flags"), "hypervisor") ||
	       (dump->summary.values[0][SUMMARY_HYPERVISOR] && dump_architecture(dump) == ARCH_X86);
}

static bool lists_core_pmus(struct dump *dump)
{
	return dump->lists_all_pmus ||
	       (dump->lists_top_pmus && dump_architecture(dump) == ARCH_X86);
}

void infer_lack_of_core_pmu(struct dump *dump)
{
	const char *flags = dump_cpuinfo_value(dump, "flags");

	if (dump->lacks_core_pmu || dump->has_core_pmu || dump_has_core_pmu(dump) ||
	    lists_core_pmus(dump))
		return;
	/* Somebody may have shortened the list. */
	if (!has_word(flags, "hypervisor") || has_word(flags, "arch_perfmon") ||
	    strstr(flags, "..") || !startswith(text_or_empty(dump->cpuid), "GenuineIntel"))
		return;
	dump->lacks_core_pmu = true;
	dump_note(dump,
		  "inferred: no core PMU, since this guest's CPU lacks the flag arch_perfmon");
}

static void note_doubts(struct dump *dump)
{
	if (dump_architecture(dump) != ARCH_X86)
		return;
	if (!dump->cpuid && names_cpu(dump))
		dump_note(
			dump,
			"guessed: the CPU has its vendor's usual core PMU; its family and model numbers would tell");
	if (is_guest(dump) && !has_word(dump_cpuinfo_value(dump, "flags"), "arch_perfmon"))
		dump_note(dump,
			  "guessed: this guest has a core PMU; 'ls /" BUS_PATH "' would tell");
}

void infer_model_pmus(struct dump *dump, struct drivers *drivers)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_VEC struct strings added = { 0 };
	const struct strings of_model = drivers_pmus_of_model(drivers, dump, &arena);
	const bool is_shown = dump->has_core_pmu || dump_has_core_pmu(dump);

	if (lists_core_pmus(dump) || dump->lacks_core_pmu)
		return;
	if (!dump_has_core_pmu(dump) && drivers_predate_model(drivers, dump) &&
	    add(dump, "cpu", &added))
		dump_note(
			dump,
			"inferred: Linux's generic core PMU, since the kernel is older than the CPU");
	add_cores(dump, &of_model, &added);
	if (added.n && !is_shown)
		note_doubts(dump);
	/* A hypervisor seldom passes on any but the core PMU. */
	if (!is_guest(dump) && (dump->cpuid || dump_architecture(dump) == ARCH_S390))
		add_others(dump, drivers, &of_model, &added);
	dump_note_names(dump, "inferred from the CPU: the PMUs", &added);
}

void infer_remaining_core_pmus(struct dump *dump)
{
	AUTO_VEC struct strings added = { 0 };
	const struct strings none = { 0 };
	struct cpuset uncovered;

	if (lists_core_pmus(dump) || !dump_has_core_pmu(dump) || !find_uncovered(dump, &uncovered))
		return;
	add_cores(dump, &none, &added);
	dump_note_names(dump, "inferred from the CPUs that have no core PMU", &added);
}
