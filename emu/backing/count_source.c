#include "emu/backing/count_source.h"

#include "base/io.h"
#include "base/text.h"
#include "emu/event/catalog_build.h"
#include "emu/event/terms.h"
#include "emu/machine/event_rate.h"

struct host_pmu {
	bool exists;
	uint32_t type;
	struct files files;
	struct event_catalog catalog;
};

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
	if (!io_read_number(arena_printf(&host->arena, HOST_PMUS "/%s/type", name), &type))
		return pmu;
	read_directory(&host->arena, name, "format", &files);
	read_directory(&host->arena, name, "events", &files);
	if (files_build(&files, &host->arena, &pmu->files, &ignored) < 0)
		return pmu;
	catalog_read_files(&pmu->files, &host->arena, &pmu->catalog);
	pmu->type = (uint32_t)type;
	pmu->exists = true;
	return pmu;
}

/* A CPU has no task whose clock could run. */
static struct count_source clock_source(bool of_task, long double factor)
{
	return (struct count_source){
		.type = PERF_TYPE_SOFTWARE,
		.config.words[0] = of_task ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_CPU_CLOCK,
		.factor = factor,
	};
}

struct count_source count_source_default(const struct config *config, bool of_task)
{
	/* Only the first four words are hashed, so that a later word changes no event's rate. */
	const uint64_t hash = text_hash(config->words, 4 * sizeof(config->words[0]));

	/* From 1 to 50 million a second. */
	struct count_source source =
		clock_source(of_task, (long double)(1000 + hash % 49000) / 1e6L);

	source.origin = RATE_BY_DEFAULT;
	return source;
}

struct count_source count_source_on_clock(const struct pmu *pmu, const struct config *config,
					  bool of_task)
{
	double factor;

	if (!event_mean_rate(pmu->def, config, &factor))
		return count_source_default(config, of_task);

	struct count_source source = clock_source(of_task, factor);

	source.origin = RATE_FROM_WORKLOAD;
	return source;
}

bool count_source_is_clock(const struct count_source *source)
{
	return source->type == PERF_TYPE_SOFTWARE &&
	       source->config.words[0] <= PERF_COUNT_SW_TASK_CLOCK;
}

long double count_source_scale(const struct count_source *source, long double amount)
{
	return amount * source->factor;
}

uint64_t count_round(long double count)
{
	if (count <= 0)
		return 0;
	if (count + 0.5L >= (long double)UINT64_MAX)
		return UINT64_MAX;
	return (uint64_t)(count + 0.5L);
}

/* The event passes to the host's PMU of that name as it is. */
static int find_same_event(struct host *host, const char *name, const struct config *config,
			   struct count_source *ret, struct error *err)
{
	const struct host_pmu *pmu = find_pmu(host, name);

	if (!pmu->exists)
		return error_set(err, -ENOENT, "the host has no PMU '%.80s'", name);
	*ret = (struct count_source){ .type = pmu->type, .config = *config, .factor = 1 };
	if (catalog_find_field(&pmu->catalog, "ref_ctr_offset"))
		ret->probe = PROBE_FILE;
	else if (catalog_find_field(&pmu->catalog, "retprobe"))
		ret->probe = PROBE_FUNCTION;
	return 0;
}

/* The rate names a host's event as "pmu/terms/". */
static int find_by_terms(struct host *host, const struct rate *rate, struct count_source *ret,
			 struct error *err)
{
	AUTO_FREE char *name = xstrndup(rate->host_event, strlen(rate->host_event) - 1);
	struct encoded_terms encoded = { 0 };
	char *terms = name;

	strsep(&terms, "/");

	const struct host_pmu *pmu = find_pmu(host, name);

	if (!pmu->exists)
		return error_set(err, -ENOENT, "the host has no PMU '%.80s'", name);
	if (terms_encode(&pmu->catalog, terms, &encoded, err) < 0)
		return error_set(err, -ENOENT, "the host's %.80s: %s", name, err->text);
	*ret = (struct count_source){ .type = pmu->type,
				      .config = encoded.config,
				      .factor = rate->factor };
	return 0;
}

int count_source_find(struct host *host, const struct pmu *pmu, const struct config *config,
		      bool of_task, struct count_source *ret, struct error *err)
{
	const struct driver *driver = &pmu->def->driver;
	const struct rate *rate = event_own_count(pmu->def, config);
	struct generic_id id;

	if (driver->host)
		return find_same_event(host, driver->host, config, ret, err);
	if (!rate) {
		*ret = count_source_on_clock(pmu, config, of_task);
		return 0;
	}
	if (!rate->host_event) {
		*ret = clock_source(of_task, 1);
		ret->is_fixed = true;
		ret->fixed = rate->fixed;
		return 0;
	}
	if (!generic_by_name(rate->host_event, &id))
		return find_by_terms(host, rate, ret, err);
	*ret = (struct count_source){ .type = id.type,
				      .config.words[0] = id.config,
				      .factor = rate->factor };
	if (count_source_is_clock(ret))
		*ret = clock_source(of_task, rate->factor);
	return 0;
}
