#include "run/environment.h"

#include "base/host_cpus.h"
#include "base/text.h"

/* With each variable NAME, a run sets this prefix and NAME to the same value. */
#define MARK_PREFIX "PMUFS_SET_"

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

static bool cpus_share_a_host_cpu(const struct machine *machine)
{
	struct cpuset used = { 0 };
	struct host_cpus host;

	host_cpus_init(&host);
	CPUSET_EACH(cpu, &machine->topology.online) {
		const int host_cpu = host_cpu_for(&host, cpu);

		if (cpuset_has(&used, host_cpu))
			return true;
		cpuset_add(&used, host_cpu);
	}
	return false;
}

bool environment_is_users(const char *name)
{
	AUTO_FREE char *mark = xasprintf(MARK_PREFIX "%s", name);
	const char *outer_value = getenv(mark);
	const char *value = getenv(name);

	if (!value)
		return false;
	return !outer_value || !streq(value, outer_value);
}

/* A @value of NULL or "" leaves the variable unset. */
static void set_unless_users(const char *name, const char *value)
{
	AUTO_FREE char *mark = xasprintf(MARK_PREFIX "%s", name);

	if (environment_is_users(name))
		return;
	if (value && *value) {
		setenv(name, value, 1);
		setenv(mark, value, 1);
	} else {
		unsetenv(name);
		unsetenv(mark);
	}
}

void environment_set(const struct machine *machine)
{
	AUTO_FREE char *cpuid = perf_cpuid(machine);

	set_unless_users("PERF_CPUID", cpuid);
	set_unless_users("LIBPFM_FORCE_PMU", machine->libpfm);
	/* hwloc would cut the machine down to the host's cpuset. */
	set_unless_users("HWLOC_ALLOW", "all");
	/* libudev refuses a device whose directory is not on a real sysfs. */
	set_unless_users("SYSTEMD_DEVICE_VERIFY_SYSFS", "0");

	/*
	 * These runtimes spin while they wait if they believe that each thread has a CPU of its
	 * own. The thread that they wait for would then get the host's CPU only once in a time
	 * slice.
	 */
	if (cpus_share_a_host_cpu(machine)) {
		set_unless_users("OMP_WAIT_POLICY", "passive");
		set_unless_users("OMPI_MCA_mpi_yield_when_idle", "1");
	}
}
