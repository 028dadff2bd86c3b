#include "emu/machine/cpuid.h"

#include <stdio.h>

#include "base/text.h"

struct identity {
	char vendor[13];
	unsigned int family;
	unsigned int model;
	unsigned int stepping;
};

static bool read_identity(const struct machine *machine, struct identity *ret)
{
	*ret = (struct identity){ 0 };
	return sscanf(machine->cpuid, "%12[A-Za-z]-%u-%x-%x", ret->vendor, &ret->family,
		      &ret->model, &ret->stepping) >= 3 &&
	       strlen(ret->vendor) == 12;
}

bool machine_has_cpuid(const struct machine *machine)
{
	struct identity identity;

	return read_identity(machine, &identity);
}

static uint32_t signature(const struct identity *identity)
{
	const uint32_t base_family = MIN(identity->family, 0xfU);

	return (identity->family - base_family) << 20 | (identity->model >> 4) << 16 |
	       base_family << 8 | (identity->model & 0xf) << 4 | identity->stepping;
}

void cpuid_answer(const struct machine *machine, int cpu, uint32_t leaf, uint32_t subleaf,
		  const struct cpuid_registers *host, struct cpuid_registers *answer)
{
	struct identity identity;

	(void)subleaf;
	*answer = *host;
	if (!read_identity(machine, &identity))
		return;
	if (leaf == 0) {
		memcpy(&answer->ebx, identity.vendor, 4);
		memcpy(&answer->edx, identity.vendor + 4, 4);
		memcpy(&answer->ecx, identity.vendor + 8, 4);
	} else if (leaf == 1) {
		answer->eax = signature(&identity);
		answer->ebx = (host->ebx & 0xffffff) | (uint32_t)cpu << 24;
	}
}
