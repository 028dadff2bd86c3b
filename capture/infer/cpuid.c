/* Which CPU it is, spelt as perf does on each architecture. */
#include <inttypes.h>

#include "capture/emit/emit.h"
#include "emu/machine/load.h"
#include "emu/profile/search_path.h"

/* perf leaves out the variant and the revision of an Arm core's MIDR_EL1. */
static const uint64_t midr_steppings = 0x00f0000f;

const char *lift_cpuinfo_value(struct lift *lift, const char *key)
{
	const struct tree_node *file = tree_find(lift->dump->tree->root, "proc/cpuinfo");

	for (const char *at = file ? file->data : NULL; at; at = strchr(at, '\n')) {
		at += *at == '\n';

		const char *rest = startswith(at, key);

		rest = rest ? startswith(rest + strspn(rest, " \t"), ":") : NULL;
		if (rest)
			return text_trim(arena_copy(&lift->arena, rest, strcspn(rest, "\n")));
	}
	return NULL;
}

static bool number_of(struct lift *lift, const char *key, uint64_t *ret)
{
	return parse_u64(lift_cpuinfo_value(lift, key) ?: "", ret);
}

static const char *by_family(struct lift *lift)
{
	const char *vendor = lift_cpuinfo_value(lift, "vendor_id");
	uint64_t family;
	uint64_t model;
	uint64_t stepping;

	if (!vendor || !number_of(lift, "cpu family", &family) ||
	    !number_of(lift, "model", &model) || !number_of(lift, "stepping", &stepping))
		return NULL;
	return arena_printf(&lift->arena, "%s-%" PRIu64 "-%" PRIX64 "-%" PRIX64, vendor, family,
			    model, stepping);
}

static const char *by_midr(struct lift *lift)
{
	const struct tree_node *cpu = lift->cpu_directories[cpuset_next(&lift->online, 0)];
	uint64_t implementer;
	uint64_t part;
	uint64_t midr;

	if (!parse_u64(dump_line(lift->dump, cpu, "regs/identification/midr_el1") ?: "", &midr)) {
		if (!number_of(lift, "CPU implementer", &implementer) ||
		    !number_of(lift, "CPU part", &part))
			return NULL;
		midr = implementer << 24 | 0xf << 16 | part << 4;
	}
	return arena_printf(&lift->arena, "0x%016" PRIx64, midr & ~midr_steppings);
}

/* "2.3 (pvr 004e 1203)" */
static const char *by_pvr(struct lift *lift)
{
	const char *pvr = strstr(lift_cpuinfo_value(lift, "revision") ?: "", "(pvr ");

	if (!pvr || strlen(pvr) != strlen("(pvr 0000 0000)"))
		return NULL;
	return arena_printf(&lift->arena, "%.4s%.4s", pvr + 5, pvr + 10);
}

static const char *by_implementation(struct lift *lift)
{
	const char *vendor = lift_cpuinfo_value(lift, "mvendorid");
	const char *architecture = lift_cpuinfo_value(lift, "marchid");
	const char *implementation = lift_cpuinfo_value(lift, "mimpid");

	if (!vendor || !architecture || !implementation)
		return NULL;
	return arena_printf(&lift->arena, "%s-%s-%s", vendor, architecture, implementation);
}

const char *lift_find_cpuid(struct lift *lift)
{
	const char *cpuid = lift->dump->cpuid;

	cpuid = cpuid ?: by_family(lift);
	cpuid = cpuid ?: by_midr(lift);
	cpuid = cpuid ?: by_pvr(lift);
	cpuid = cpuid ?: by_implementation(lift);
	return cpuid && strlen(cpuid) <= 128 && dump_pattern_fits("+([-0-9A-Za-z_.,])", cpuid)
		       ? cpuid
		       : "";
}

/* All but the stepping, where the id ends in one. */
static size_t model_length(const char *cpuid)
{
	return dump_pattern_fits("*-*-*-*", cpuid) ? (size_t)(strrchr(cpuid, '-') - cpuid)
						   : strlen(cpuid);
}

void lift_suggest_base(struct lift *lift)
{
	const size_t length = model_length(lift->cpuid);
	struct strings names = { 0 };
	const char *best = NULL;

	if (length)
		profile_list(lift->bundled, "", &lift->arena, &names);
	VEC_EACH(name, &names) {
		const struct profile_request request = { .name = *name,
							 .by_name_only = true,
							 .bundled = lift->bundled };
		AUTO_MACHINE struct machine *machine = NULL;
		struct error ignored;

		if (machine_load(&request, &machine, &ignored) == 0 &&
		    machine_first_core_pmu(machine) && model_length(machine->cpuid) == length &&
		    !strncasecmp(machine->cpuid, lift->cpuid, length) &&
		    (!best || strlen(*name) < strlen(best)))
			best = *name;
	}
	if (best)
		dump_note(
			lift->dump,
			"the profile %.80s has this CPU; '--base %.80s' fills what the dump lacks from it",
			best, best);
}
