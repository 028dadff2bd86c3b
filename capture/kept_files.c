#include "capture/kept_files.h"

#include <fnmatch.h>

#include "capture/dump.h"

#define EACH_CPU CPU_PATH "/cpu[0-9]*"

/* Naming what is kept leaves out all that tells one machine from its twin, such as "ppin". */
const struct kept_files kept_files[] = {
	{ .directory = CPU_PATH,
	  .names = "online offline present possible kernel_max isolated dispatching smt/control" },
	{ .directory = EACH_CPU,
	  .names = "online node[0-9]* cpu_capacity address configure dedicated polarization" },
	{ .directory = EACH_CPU "/topology", .names = "*_id *_list *_cpus *_siblings" },
	{ .directory = EACH_CPU "/cache/index[0-9]*",
	  .names = "id level type *size ways_* number_* shared_* physical_* *_policy" },
	{ .directory = EACH_CPU "/regs/identification", .names = "midr_el1 revidr_el1" },
	{ .directory = EACH_CPU "/cpufreq",
	  .names = "*_freq base_frequency scaling_driver scaling_governor" },
	{ .directory = NODE_PATH, .names = "online possible has_memory has_normal_memory" },
	{ .directory = NODE_PATH "/node[0-9]*", .names = "cpulist cpumap distance meminfo" },
	{ .directory = SYSCTL_PATH, .names = "perf_event_paranoid nmi_watchdog osrelease" },
	{ .directory = "proc", .names = "cpuinfo" },
	{ 0 }
};

const char kept_device_files[] = "vendor device class numa_node local_cpulist local_cpus";

bool file_is_kept(const char *path)
{
	for (const struct kept_files *kept = kept_files; kept->directory; kept++) {
		const size_t depth = text_count(kept->directory, strlen(kept->directory), '/') + 1;
		const char *name = path;

		for (size_t i = 0; name && i < depth; i++)
			name = startswith(name + strcspn(name, "/"), "/");
		if (!name)
			continue;

		AUTO_FREE char *directory = xstrndup(path, (size_t)(name - 1 - path));

		if (fnmatch(kept->directory, directory, FNM_PATHNAME) == 0 &&
		    fits_any(kept->names, name))
			return true;
	}
	return false;
}
