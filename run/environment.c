#include "run/environment.h"

#include "base/host_cpus.h"
#include "base/text.h"
#include "base/zydis.h"
#include "emu/cpu/patcher.h"
#include "emu/machine/architecture.h"

/* With each variable NAME, a run sets this prefix and NAME to the same value. */
#define MARK_PREFIX "PMUFS_SET_"

/* A forced libpfm4 has no other PMU, such as an uncore or the generic events. So it is a last
 * resort. */
static const char *forced_libpfm_pmu(const struct machine *machine, bool tree_only)
{
	struct error ignored;

	if (*machine->libpfm && !tree_only && patcher_is_needed(machine) &&
	    zydis_load(&ignored) == 0)
		return NULL;
	return machine->libpfm;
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

void environment_set(const struct machine *machine, bool tree_only)
{
	AUTO_FREE char *cpuid = machine_perf_cpuid(machine, host_architecture());

	set_unless_users("PERF_CPUID", cpuid);
	set_unless_users("LIBPFM_FORCE_PMU", forced_libpfm_pmu(machine, tree_only));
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
