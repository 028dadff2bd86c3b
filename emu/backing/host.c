#include "emu/backing/host.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "emu/event/catalog_build.h"
#include "emu/event/terms.h"
#include "emu/machine/event_rate.h"

enum {
	USUAL_MAX_SAMPLE_RATE = 100000
};

struct host_pmu {
	bool exists;
	uint32_t type;
	struct pmu_def def;
};

void host_init(struct host *host)
{
	cpu_set_t *mask = CPU_ALLOC(MAX_CPUS);

	sched_getaffinity(0, CPU_ALLOC_SIZE(MAX_CPUS), mask);
	for (size_t cpu = 0; cpu < MAX_CPUS; cpu++)
		if (CPU_ISSET_S(cpu, CPU_ALLOC_SIZE(MAX_CPUS), mask)) {
			cpuset_add(&host->cpus, (int)cpu);
			ARENA_PUSH(&host->arena, &host->list, (int)cpu);
		}
	CPU_FREE(mask);
}

void host_free(struct host *host)
{
	map_free(&host->pmus);
	arena_free(&host->arena);
}

int host_cpu(const struct host *host, int cpu)
{
	return cpuset_has(&host->cpus, cpu) ? cpu : host->list.at[(size_t)cpu % host->list.n];
}

static bool read_number(const char *path, uint64_t *ret)
{
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;

	return io_read_file(path, MAX_FILE_SIZE, &text, &ignored) == 0 &&
	       parse_u64(text_trim(text.data), ret);
}

uint64_t host_max_sample_rate(void)
{
	uint64_t rate;

	return read_number("/proc/sys/kernel/perf_event_max_sample_rate", &rate)
		       ? rate
		       : USUAL_MAX_SAMPLE_RATE;
}

uint64_t host_buffer_allowance_kb(int cpus)
{
	const uint64_t smallest = 2 * (uint64_t)sysconf(_SC_PAGESIZE) / 1024;
	struct rlimit locked = { 0 };
	uint64_t each = 0;

	if (geteuid() == 0 || !read_number("/proc/sys/kernel/perf_event_mlock_kb", &each))
		return 0;
	getrlimit(RLIMIT_MEMLOCK, &locked);

	const uint64_t total =
		each * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) + locked.rlim_cur / 1024;

	return total / (uint64_t)cpus < each ? MAX(total / (uint64_t)cpus, smallest) : 0;
}

static void read_directory(struct arena *arena, const char *pmu, const char *directory,
			   struct entries *files)
{
	struct strings names = { 0 };

	io_list_directory(arena_printf(arena, HOST_PMUS "/%s/%s", pmu, directory), arena, &names);
	VEC_EACH(name, &names) {
		const char *key = arena_printf(arena, "%s/%s", directory, *name);
		AUTO_BUF struct buf text = { 0 };
		struct error ignored;

		if (io_read_file(arena_printf(arena, HOST_PMUS "/%s/%s", pmu, key), MAX_FILE_SIZE,
				 &text, &ignored) == 0)
			VEC_PUSH(files, (struct entry){ .key = key,
							.value = arena_strdup(
								arena, text_trim(text.data)) });
	}
}

static const struct host_pmu *find_pmu(struct host *host, const char *name)
{
	struct host_pmu *pmu = map_get(&host->pmus, name);
	AUTO_VEC struct entries files = { 0 };
	struct error ignored;
	uint64_t type = 0;

	if (pmu)
		return pmu;
	pmu = arena_alloc(&host->arena, 1, sizeof(*pmu));
	map_put(&host->pmus, arena_strdup(&host->arena, name), pmu);
	read_directory(&host->arena, name, "format", &files);
	read_directory(&host->arena, name, "events", &files);
	pmu->exists = read_number(arena_printf(&host->arena, HOST_PMUS "/%s/type", name), &type) &&
		      files_build(&files, &host->arena, &pmu->def.files, &ignored) == 0;
	pmu->type = (uint32_t)type;
	if (pmu->exists)
		catalog_read_files(&pmu->def.files, &host->arena, &pmu->def.catalog);
	return pmu;
}

/* A CPU has no task whose clock could run. */
static struct source clock_source(const struct event_spec *event, long double factor)
{
	return (struct source){
		.type = PERF_TYPE_SOFTWARE,
		.config = { { event->task == NO_TASK ? PERF_COUNT_SW_CPU_CLOCK
						     : PERF_COUNT_SW_TASK_CLOCK } },
		.factor = factor,
	};
}

struct source source_default(const struct event_spec *event)
{
	/* From 1 to 50 million a second. */
	const uint64_t hash = text_hash(&event->config, sizeof(event->config));

	return clock_source(event, (long double)(1000 + hash % 49000) / 1e6L);
}

bool source_is_clock(const struct source *source)
{
	return source->type == PERF_TYPE_SOFTWARE &&
	       source->config.words[0] <= PERF_COUNT_SW_TASK_CLOCK;
}

uint64_t source_scale(const struct source *source, long double counted)
{
	const long double scaled = counted * source->factor + 0.5L;

	if (source->is_fixed)
		return source->fixed;
	return scaled >= (long double)UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

static int find_on_pmu(struct host *host, const char *name, const char *terms, struct source *ret,
		       struct error *err)
{
	const struct host_pmu *pmu = find_pmu(host, name);
	struct encoded_terms encoded = { .config = ret->config };

	if (!pmu->exists)
		return error_set(err, -ENOENT, "the host has no PMU '%.80s'", name);
	if (terms && terms_encode(&pmu->def.catalog, terms, &encoded, err) < 0)
		return error_set(err, -ENOENT, "the host's %.80s: %s", name, err->text);
	ret->type = pmu->type;
	ret->config = encoded.config;
	ret->is_probe = !terms && catalog_find_field(&pmu->def.catalog, "retprobe");
	ret->probes_file = catalog_find_field(&pmu->def.catalog, "ref_ctr_offset");
	return 0;
}

int source_find(struct host *host, const struct event_spec *event, struct source *ret,
		struct error *err)
{
	const struct driver *driver = &event->pmu->def->driver;
	const struct rate *count = event_own_count(event->pmu->def, &event->config);
	struct generic_id id;
	double factor;

	if (driver->host) {
		*ret = (struct source){ .config = event->config, .factor = 1 };
		return find_on_pmu(host, driver->host, NULL, ret, err);
	}
	if (!count && event_mean_rate(event->pmu->def, &event->config, &factor)) {
		*ret = clock_source(event, factor);
		return 0;
	}
	*ret = count ? clock_source(event, count->factor) : source_default(event);
	if (!count)
		return 0;
	ret->is_fixed = !count->host_event;
	ret->fixed = count->fixed;
	if (ret->is_fixed)
		return 0;
	if (generic_by_name(count->host_event, &id)) {
		const struct source named = { .type = id.type,
					      .config = { { id.config } },
					      .factor = count->factor };

		*ret = source_is_clock(&named) ? *ret : named;
		return 0;
	}

	AUTO_FREE char *name = xstrndup(count->host_event, strlen(count->host_event) - 1);
	char *terms = name;

	strsep(&terms, "/");
	return find_on_pmu(host, name, terms, ret, err);
}

int host_open(union attr *attr, pid_t task, int cpu, int group_fd, uint64_t flags)
{
	attr->perf.size = sizeof(*attr);

	const long fd = syscall(SYS_perf_event_open, attr, task, cpu, group_fd,
				flags | PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

bool host_denies(int result)
{
	return result == -EACCES || result == -EPERM || result == -ENOSYS;
}
