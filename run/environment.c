#include "run/environment.h"

#include <string.h>

#if defined(__x86_64__) || defined(__i386__)
#define HOST_IS_X86 true
#else
#define HOST_IS_X86 false
#endif

/* The value for PERF_CPUID, on the heap, or NULL for none. */
static char *perf_cpuid(const struct machine *machine)
{
	/*
	 * A perf built for x86 complains of an id that lacks its four parts, once for each model
	 * that it knows. With no id at all, it would add the host's vendor events to the machine.
	 */
	if (HOST_IS_X86 && !*machine->cpuid)
		return xstrdup("none-0-0-0");
	if (HOST_IS_X86 && !strchr(machine->cpuid, '-'))
		return xasprintf("%s-0-0-0", machine->cpuid);
	if (*machine->cpuid)
		return xstrdup(machine->cpuid);
	return NULL;
}

void environment_set(const struct machine *machine)
{
	AUTO_FREE char *cpuid = perf_cpuid(machine);

	if (cpuid)
		setenv("PERF_CPUID", cpuid, 0);
	if (*machine->libpfm)
		setenv("LIBPFM_FORCE_PMU", machine->libpfm, 0);
	/* hwloc would cut the machine down to the host's cpuset. */
	setenv("HWLOC_ALLOW", "all", 0);
	/* libudev refuses a device whose directory is not on a real sysfs. */
	setenv("SYSTEMD_DEVICE_VERIFY_SYSFS", "0", 0);
}
