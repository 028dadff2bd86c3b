#include "capture/infer/cpuid.h"

#include <inttypes.h>

#include "capture/infer/architecture.h"
#include "emu/machine/load.h"
#include "emu/profile/search_path.h"

/* perf leaves out the variant and the revision of an Arm core's MIDR_EL1. */
static const uint64_t midr_steppings = 0x00f0000f;

static bool number_of(struct dump *dump, const char *key, uint64_t *ret)
{
	return parse_u64(text_or_empty(dump_cpuinfo_value(dump, key)), ret);
}

static const char *by_family(struct dump *dump)
{
	const char *vendor = dump_cpuinfo_value(dump, "vendor_id");
	uint64_t family;
	uint64_t model;
	uint64_t stepping;

	if (!vendor || !number_of(dump, "cpu family", &family) || !number_of(dump, "model", &model))
		return NULL;
	if (!number_of(dump, "stepping", &stepping))
		stepping = 0;
	return arena_printf(&dump->tree->arena, "%s-%" PRIu64 "-%" PRIX64 "-%" PRIX64, vendor,
			    family, model, stepping);
}

/* That of the lowest CPU whose register the dump shows, or "". */
static const char *first_midr(struct dump *dump)
{
	const char *midr = "";
	int lowest = MAX_CPUS;

	TREE_EACH(directory, dump_directory(dump, CPU_PATH)) {
		const int cpu = name_number(directory->name, "cpu", lowest);
		const char *shown = dump_line(dump, directory, "regs/identification/midr_el1");

		if (cpu >= 0 && shown) {
			midr = shown;
			lowest = cpu;
		}
	}
	return midr;
}

static const char *by_midr(struct dump *dump)
{
	uint64_t implementer;
	uint64_t part;
	uint64_t midr;

	if (!parse_u64(first_midr(dump), &midr)) {
		if (!number_of(dump, "CPU implementer", &implementer) ||
		    !number_of(dump, "CPU part", &part))
			return NULL;
		midr = implementer << 24 | 0xf << 16 | part << 4;
	}
	return arena_printf(&dump->tree->arena, "0x%016" PRIx64, midr & ~midr_steppings);
}

/* "2.3 (pvr 004e 1203)" */
static const char *by_pvr(struct dump *dump)
{
	const char *pvr = strstr(text_or_empty(dump_cpuinfo_value(dump, "revision")), "(pvr ");

	if (!pvr || strlen(pvr) != strlen("(pvr 0000 0000)"))
		return NULL;
	return arena_printf(&dump->tree->arena, "%.4s%.4s", pvr + 5, pvr + 10);
}

static const char *by_implementation(struct dump *dump)
{
	const char *vendor = dump_cpuinfo_value(dump, "mvendorid");
	const char *architecture = dump_cpuinfo_value(dump, "marchid");
	const char *implementation = dump_cpuinfo_value(dump, "mimpid");

	if (!vendor || !architecture || !implementation)
		return NULL;
	return arena_printf(&dump->tree->arena, "%s-%s-%s", vendor, architecture, implementation);
}

/* An id that finds the vendor's usual driver, where the model is not known. */
static const char *find_likely_cpuid(struct dump *dump)
{
	const char *vendor = text_or_empty(dump_x86_vendor(dump));

	if (dump_architecture(dump) == ARCH_S390)
		return "IBM,0";
	if (streq(vendor, "GenuineIntel"))
		return "GenuineIntel-6-0-0";
	if (streq(vendor, "AuthenticAMD"))
		return "AuthenticAMD-23-0-0";
	if (dump_architecture(dump) == ARCH_X86)
		return "x86";
	return NULL;
}

void infer_cpuid(struct dump *dump)
{
	static const char *(*const ways[])(struct dump *) = { by_family, by_midr, by_pvr,
							      by_implementation };
	const char *cpuid = dump->cpuid;

	for (size_t i = 0; !cpuid && i < ARRAY_SIZE(ways); i++)
		cpuid = ways[i](dump);
	if (cpuid &&
	    (!*cpuid || strlen(cpuid) > 128 || cpuid[strspn(cpuid, LETTERS DIGITS "-_.,")]))
		cpuid = NULL;
	dump->cpuid = cpuid;
	if (!cpuid && !dump->likely_cpuid)
		dump->likely_cpuid = find_likely_cpuid(dump);
}

/* All but the stepping, where the id ends in one. */
static size_t model_length(const char *cpuid)
{
	if (fits_any("*-*-*-*", cpuid))
		return (size_t)(strrchr(cpuid, '-') - cpuid);
	return strlen(cpuid);
}

/*
 * Arm's MIDR or POWER's PVR, without its stepping. Older versions of perf put no "0x" before a PVR.
 */
static bool parse_hex_id(const char *cpuid, uint64_t *ret)
{
	const char *digits = startswith(cpuid, "0x") ? cpuid + strlen("0x") : cpuid;

	if (!parse_digits(digits, 16, ret))
		return false;
	if (strlen(digits) == 16)
		*ret &= ~midr_steppings;
	else
		*ret >>= 16;
	return true;
}

bool cpuid_is_same_model(const char *a, const char *b)
{
	uint64_t x;
	uint64_t y;

	if (parse_hex_id(a, &x) && parse_hex_id(b, &y))
		return x == y;
	return model_length(a) == model_length(b) && strncasecmp(a, b, model_length(a)) == 0;
}

/*
 * A guest has few of a CPU's PMUs. A variant, with one or two more, is no better than the plain
 * one.
 */
static bool is_fuller(const struct machine *machine, const struct machine *other)
{
	if (machine->pmus.n > 2 * other->pmus.n)
		return true;
	return startswith(other->name, machine->name) != NULL;
}

struct machine *find_bundled_twin(const struct dump *dump, const char *bundled)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };
	struct machine *best = NULL;

	if (dump->cpuid)
		profile_list(bundled, "", &arena, &names);
	VEC_EACH(name, &names) {
		const struct profile_request request = { .name = *name,
							 .by_name_only = true,
							 .bundled = bundled };
		AUTO_MACHINE struct machine *machine = NULL;
		struct error ignored;

		if (machine_load(&request, &machine, &ignored) == 0 &&
		    machine_first_core_pmu(machine) &&
		    cpuid_is_same_model(machine->cpuid, dump->cpuid) &&
		    (!best || is_fuller(machine, best))) {
			machine_release(&best);
			best = TAKE(machine);
		}
	}
	return best;
}
