#include "base/host_cpus.h"

#include <sched.h>

static void allow(struct host_cpus *host, int cpu)
{
	cpuset_add(&host->allowed, cpu);
	host->list[host->count++] = (uint16_t)cpu;
}

void host_cpus_init(struct host_cpus *host)
{
	cpu_set_t mask[MAX_CPUS / CPU_SETSIZE] = { 0 };

	host->allowed = (struct cpuset){ 0 };
	host->count = 0;
	sched_getaffinity(0, sizeof(mask), mask);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (CPU_ISSET_S((size_t)cpu, sizeof(mask), mask))
			allow(host, cpu);

	/* A seccomp filter may have refused the call, and the mapping needs one CPU at least. */
	if (host->count == 0)
		allow(host, 0);
}

int host_cpu_for(const struct host_cpus *host, int cpu)
{
	if (cpuset_has(&host->allowed, cpu))
		return cpu;
	return host->list[cpu % host->count];
}
