#include "emu/machine/architecture.h"

#include <inttypes.h>

#include "base/text.h"

#define MIDR_PATH "regs/identification/midr_el1"

/* The variant and the revision in an Arm core's MIDR_EL1. */
static const uint64_t midr_steppings = 0x00f0000f;

static bool parse_midr(const char *cpuid, uint64_t *ret)
{
	return strlen(cpuid) == strlen("0x00000000410fd0c0") && startswith(cpuid, "0x") &&
	       parse_u64(cpuid, ret);
}

static bool cpuinfo_has(const struct machine *machine, const char *name)
{
	VEC_EACH(line, &machine->cpuinfo)
		if (startswith(line->text, name))
			return true;
	return false;
}

const char *machine_architecture(const struct machine *machine)
{
	uint64_t midr;

	if (machine->cpuid_model)
		return ARCHITECTURE_X86;
	if (parse_midr(machine->cpuid, &midr) || cpuinfo_has(machine, "CPU implementer"))
		return ARCHITECTURE_ARM;
	if (startswith(machine->cpuid, "IBM,"))
		return ARCHITECTURE_S390;
	if (cpuinfo_has(machine, "hart"))
		return ARCHITECTURE_RISCV;
	if (cpuinfo_has(machine, "timebase") || cpuinfo_has(machine, "revision"))
		return ARCHITECTURE_POWER;
	return NULL;
}

const char *host_architecture(void)
{
#if defined(__x86_64__) || defined(__i386__)
	return ARCHITECTURE_X86;
#elif defined(__aarch64__) || defined(__arm__)
	return ARCHITECTURE_ARM;
#elif defined(__powerpc__)
	return ARCHITECTURE_POWER;
#elif defined(__s390__)
	return ARCHITECTURE_S390;
#elif defined(__riscv)
	return ARCHITECTURE_RISCV;
#else
	return "";
#endif
}

static bool has_several_midrs(const struct topology *topology)
{
	const struct file *first = NULL;

	VEC_EACH(class, &topology->classes) {
		const struct file *file = files_find(&class->files, MIDR_PATH);

		if (!file)
			continue;
		if (file->kind != FILE_BYTES || (first && !streq(first->data, file->data)))
			return true;
		first = file;
	}
	return false;
}

/*
 * A perf built for x86 complains of an id that lacks its four parts, once for each model that it
 * knows. With no id at all, it would add the host's vendor events to the machine.
 */
static char *cpuid_for_x86(const char *cpuid)
{
	if (!*cpuid)
		return xstrdup("none-0-0-0");
	if (!strchr(cpuid, '-'))
		return xasprintf("%s-0-0-0", cpuid);
	return xstrdup(cpuid);
}

char *machine_perf_cpuid(const struct machine *machine, const char *architecture)
{
	uint64_t midr;

	if (streq(architecture, ARCHITECTURE_X86))
		return cpuid_for_x86(machine->cpuid);
	if (!*machine->cpuid)
		return NULL;
	if (!streq(architecture, ARCHITECTURE_ARM) || !parse_midr(machine->cpuid, &midr))
		return xstrdup(machine->cpuid);
	/* One id would hold for every type of core. Without it, perf reads each CPU's own file. */
	if (has_several_midrs(&machine->topology))
		return NULL;
	/* Older versions compare the id as text with those of their tables, which lack these. */
	return xasprintf("0x%016" PRIx64, midr & ~midr_steppings);
}
