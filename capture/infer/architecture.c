#include "capture/infer/architecture.h"

#include "capture/cpu_ids.h"

static const struct {
	enum architecture architecture;
	const char *cpuinfo_key;
	const char *cpuids; /* These three are patterns. */
	const char *pmus;
	const char *names;
} signs[] = {
	{ .architecture = ARCH_S390,
	  .cpuinfo_key = "# processors",
	  .cpuids = "IBM,*",
	  .pmus = "cpum_* pai_*",
	  .names = "s390*" },
	{ .architecture = ARCH_X86,
	  .cpuinfo_key = "cpu family",
	  .cpuids = "[A-Z]*-*-*",
	  .pmus = "cpu_core cpu_atom msr ibs_* amd_* intel_pt cstate_* uncore_imc* uncore_cbox_* uncore_cha_*",
	  .names = "x86_64 i[3-6]86" },
	{ .architecture = ARCH_ARM,
	  .cpuinfo_key = "CPU part",
	  .cpuids = "0x0000000????f????",
	  .pmus = "armv[6-9]_* arm_* apple_*",
	  .names = "aarch64 arm*" },
	{ .architecture = ARCH_RISCV,
	  .cpuinfo_key = "isa",
	  .cpuids = "0x*-0x*-0x*",
	  .pmus = "",
	  .names = "riscv*" },
	{ .architecture = ARCH_POWER,
	  .cpuinfo_key = "revision",
	  .cpuids = "???????? 0x????????",
	  .pmus = "hv_24x7 hv_gpci nest_*_imc core_imc vpa_*",
	  .names = "ppc*" },
};

static bool has_pmu(const struct dump *dump, const char *patterns)
{
	VEC_EACH(pmu, &dump->pmus)
		if (fits_any(patterns, (*pmu)->name))
			return true;
	return false;
}

static bool has_file(const struct dump *dump, const char *name, const char *path)
{
	const struct dump_pmu *pmu = dump_find_pmu(dump, name);

	return pmu && dump_pmu_has(pmu, path);
}

enum architecture summary_architecture(const struct cpu_summary *summary)
{
	const char *vendor = text_or_empty(summary->values[0][SUMMARY_VENDOR]);
	const char *name = text_or_empty(summary->values[0][SUMMARY_NAME]);

	if (streq(vendor, "IBM/S390"))
		return ARCH_S390;
	if (arm_implementer_of(vendor) || arm_midr_of(name))
		return ARCH_ARM;
	if (strstr(text_or_empty(summary->values[0][SUMMARY_MODEL]), "(pvr ") ||
	    startswith(name, "POWER"))
		return ARCH_POWER;
	if (summary->values[0][SUMMARY_FAMILY])
		return ARCH_X86;
	return ARCH_UNKNOWN;
}

/* What lscpu and uname call the architecture comes last: under an emulator, it is the host's. */
enum architecture dump_architecture(struct dump *dump)
{
	const enum architecture summarised = summary_architecture(&dump->summary);
	const char *name = text_or_empty(dump->summary.values[0][SUMMARY_ARCHITECTURE]);

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (dump_cpuinfo_value(dump, signs[i].cpuinfo_key) ||
		    fits_any(signs[i].cpuids, text_or_empty(dump->cpuid)))
			return signs[i].architecture;
	if (summarised != ARCH_UNKNOWN)
		return summarised;
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (has_pmu(dump, signs[i].pmus))
			return signs[i].architecture;
	if (dump_x86_vendor(dump))
		return ARCH_X86;
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (fits_any(signs[i].names, name))
			return signs[i].architecture;
	return ARCH_UNKNOWN;
}

const char *dump_x86_vendor(struct dump *dump)
{
	const char *const texts[] = {
		dump->cpuid,
		dump_cpuinfo_value(dump, "vendor_id"),
		dump->summary.values[0][SUMMARY_VENDOR],
		dump->likely_cpuid,
		dump_cpuinfo_value(dump, "model name"),
		dump->summary.values[0][SUMMARY_NAME],
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (strstr(text_or_empty(texts[i]), "Intel"))
			return "GenuineIntel";
		if (strstr(text_or_empty(texts[i]), "AMD"))
			return "AuthenticAMD";
	}
	if (has_pmu(dump,
		    "cpu_core cpu_atom intel_pt intel_bts cstate_* uncore_cbox_* uncore_cha_* uncore_imc*") ||
	    has_file(dump, "msr", "events/smi") || has_file(dump, "cpu", "events/mem-loads") ||
	    has_file(dump, "cpu", "events/topdown-total-slots"))
		return "GenuineIntel";
	if (has_pmu(dump, "ibs_op ibs_fetch amd_df amd_l3 amd_nb amd_iommu* amd_umc_*") ||
	    has_file(dump, "msr", "events/irperf"))
		return "AuthenticAMD";
	return NULL;
}
