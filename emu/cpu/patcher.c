#include "emu/cpu/patcher.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#include "base/text.h"
#include "base/zydis.h"
#include "emu/backing/notices.h"
#include "emu/cpu/code_files.h"
#include "emu/cpu/routines.h"
#include "emu/cpu/stubs.h"
#include "emu/machine/cpuid.h"

enum {
	MAX_BORROWED_SIZE = 128,
	/* Areas that lie side by side show as one mapping. A larger one is not ours. */
	MAX_AREAS_SIZE = 1 << 20,
};

#define AREA_MAGIC UINT64_C(0x6275747366756d70)

/* How an area begins that was mapped for the stubs of one segment. */
struct area_header {
	uint64_t magic;
	uint64_t code; /* Where the segment is. */
	uint64_t size;
};

/* A starting program that runs routine_to_map_area(), in bytes borrowed from its own code. */
struct errand {
	struct address_space space;
	uint64_t address;
	uint8_t routine[MAX_BORROWED_SIZE];
	uint8_t borrowed[MAX_BORROWED_SIZE];
	uint64_t code; /* The segment that waits for the area. */
	uint64_t area;
};

struct patcher {
	struct observer observer;
	struct code_files *files;
	pthread_mutex_t lock; /* For the rest. */
	struct notices told;
	VEC(struct errand *) errands;
};

/* One segment of one process. */
struct patch_job {
	struct patcher *patcher;
	struct address_space *space;
	const char *path;
	struct placed_segment placed;
};

DEFINE_VEC(patch_jobs, struct patch_job);

bool patcher_is_needed(const struct machine *machine)
{
	return routines_exist() && !machine->has_host_cpuid && machine->cpuid &&
	       machine_has_cpuid(machine);
}

struct patcher *patcher_new(struct observer observer)
{
	struct patcher *patcher = xcalloc(1, sizeof(*patcher));

	patcher->observer = observer;
	patcher->files = code_files_new();
	pthread_mutex_init(&patcher->lock, NULL);
	return patcher;
}

static void errand_free(struct errand *errand)
{
	address_space_free(&errand->space);
	free(errand);
}

void patcher_free(struct patcher *patcher)
{
	VEC_EACH(errand, &patcher->errands)
		errand_free(*errand);
	free(patcher->errands.at);
	notices_free(&patcher->told);
	code_files_free(patcher->files);
	free(patcher);
}

/* Telling the user. */

static PRINTF_LIKE(3, 4) void tell_once(struct patcher *patcher,
					void (*tell)(void *data, const char *text),
					const char *format, ...)
{
	va_list args;

	if (!tell)
		return;
	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);

	pthread_mutex_lock(&patcher->lock);
	notice_once(&patcher->told, "%s", text);

	const char *news = notices_take(&patcher->told);

	pthread_mutex_unlock(&patcher->lock);
	if (news)
		tell(patcher->observer.data, news);
}

static void explain_site(const struct patch_job *job, enum instruction_kind kind, uint64_t address,
			 const char *why)
{
	if (kind == INSTRUCTION_SYSCALL)
		tell_once(
			job->patcher, job->patcher->observer.explain,
			"libraries that %s loads later keep the host's CPUID: its mmap at %#" PRIx64
			" can't be patched: %s",
			job->path, address, why);
	else
		tell_once(job->patcher, job->patcher->observer.explain,
			  "the %s at %#" PRIx64 " in %s stays the host's: %s", site_name(kind),
			  address, job->path, why);
}

static void explain_detours(const struct patch_job *job, const struct detours *detours,
			    const char *why)
{
	VEC_EACH(detour, detours)
		explain_site(job, detour->kind, detour->site, why);
}

static void warn_of_failure(struct patcher *patcher, int error)
{
	/* A process that was killed meanwhile needs no patches. */
	if (error != -ESRCH && error != -ENOENT)
		tell_once(
			patcher, patcher->observer.notice,
			"a program sees the host's CPUID, since pmufs can't write to its code (%s); --host-cpuid does without that",
			strerror(-error));
}

/* Says whether there is a scan to go by. */
static bool check_scan(struct patcher *patcher, const struct code_file *file, const char *path)
{
	struct error err;

	if (!file)
		tell_once(patcher, patcher->observer.explain,
			  "any CPUID in %s stays the host's: pmufs can't read that file", path);
	else if (file->lacks_decoder && zydis_load(&err) < 0)
		tell_once(patcher, patcher->observer.notice,
			  "programs see the host's CPUID: %s; install Zydis, or use --host-cpuid",
			  err.text);
	return file && !file->lacks_decoder;
}

/* Patching one segment. */

/* The segment that a mapping of @size bytes from @offset holds; its .segment is NULL if none. */
static struct placed_segment place(const struct code_file *file, uint64_t address, uint64_t size,
				   uint64_t offset)
{
	VEC_EACH(segment, &file->segments) {
		const uint64_t first_page = page_start(segment->code.start);

		if (page_start(segment->offset) == offset &&
		    (segment->code.start - segment->offset) % X86_PAGE_SIZE == 0 &&
		    segment->code.end - first_page <= page_end(size))
			return (struct placed_segment){ segment, address - first_page };
	}
	return (struct placed_segment){ 0 };
}

static uint64_t code_address(const struct patch_job *job)
{
	return job->placed.bias + job->placed.segment->code.start;
}

static size_t area_size(const struct patch_job *job)
{
	return page_end(sizeof(struct area_header) + stubs_size(job->placed.segment));
}

static void give_up(const struct patch_job *job)
{
	explain_detours(job, &job->placed.segment->detours, "there is no free memory near it");
}

static void install(const struct patch_job *job, uint64_t stubs)
{
	AUTO_VEC struct detours skipped = { 0 };
	const int r = stubs_install(job->space, job->placed, stubs, &skipped);

	explain_detours(job, &skipped, "its code is not as in the file; is there a breakpoint?");
	if (r == -ERANGE)
		give_up(job);
	else if (r < 0)
		warn_of_failure(job->patcher, r);
}

static void install_in_area(const struct patch_job *job, uint64_t area)
{
	const struct area_header header = { AREA_MAGIC, code_address(job), area_size(job) };
	const int r = address_space_write(job->space, area, &header, sizeof(header));

	if (r < 0)
		warn_of_failure(job->patcher, r);
	else
		install(job, area + sizeof(header));
}

static bool is_patched(const struct patch_job *job)
{
	VEC_EACH(detour, &job->placed.segment->detours) {
		const enum site_state state = stubs_site_state(job->space, job->placed, detour);

		if (state != SITE_CHANGED)
			return state == SITE_PATCHED;
	}
	return false;
}

/* Does all that can be done without a new area, and says whether the job is finished. */
static bool patch_in_place(const struct patch_job *job)
{
	const struct code_segment *segment = job->placed.segment;

	VEC_EACH(site, &segment->left)
		explain_site(job, site->kind, site->address, site->why);
	if (segment->detours.n == 0)
		return true;

	const int r = address_space_open_memory(job->space);

	if (r < 0) {
		warn_of_failure(job->patcher, r);
		return true;
	}
	if (is_patched(job))
		return true;
	if (stubs_size(segment) > segment->spare.end - segment->spare.start)
		return false;
	install(job, job->placed.bias + segment->spare.start);
	return true;
}

static bool may_hold_areas(const struct memory_mapping *mapping)
{
	return mapping && mapping->is_executable && mapping->is_private && !mapping->is_writable &&
	       !*mapping->path && mapping->range.end - mapping->range.start <= MAX_AREAS_SIZE;
}

/* A program's start. */

/* Has the thread map an area for @job as it returns from its call, and then call again. */
static bool send_on_errand(const struct patch_job *job, uint64_t return_address)
{
	const struct routine routine = routine_to_map_area();
	const struct memory_mapping *caller = address_space_find(job->space, return_address);
	const uint64_t size = area_size(job);
	const uint64_t area = address_space_gap_below(job->space, code_address(job), size);
	const uint64_t request[] = { area, size };
	AUTO_FREE struct errand *errand = xcalloc(1, sizeof(*errand));

	if (!area || !caller || !caller->is_private ||
	    caller->range.end - return_address < routine.size)
		return false;
	*errand = (struct errand){ .space = ADDRESS_SPACE_OF(job->space->thread),
				   .address = return_address,
				   .code = code_address(job),
				   .area = area };
	memcpy(errand->routine, routine.code, routine.size);
	memcpy(errand->routine + routine.size - sizeof(request), request, sizeof(request));
	if (address_space_read(job->space, return_address, errand->borrowed, routine.size) < 0 ||
	    address_space_write(job->space, return_address, errand->routine, routine.size) < 0)
		return false;

	/* Giving the bytes back must not depend on another open, which could fail. */
	errand->space.memory = TAKE_FD(job->space->memory);
	pthread_mutex_lock(&job->patcher->lock);
	VEC_PUSH(&job->patcher->errands, TAKE(errand));
	pthread_mutex_unlock(&job->patcher->lock);
	return true;
}

static struct errand *take_errand(struct patcher *patcher, pid_t thread)
{
	struct errand *found = NULL;

	pthread_mutex_lock(&patcher->lock);
	VEC_EACH(errand, &patcher->errands)
		if ((*errand)->space.thread == thread)
			found = *errand;
	if (found)
		VEC_REMOVE(&patcher->errands, found);
	pthread_mutex_unlock(&patcher->lock);
	return found;
}

/* Gives the borrowed bytes back, and tells for which @code which @area was asked for. */
static bool end_errand(struct patcher *patcher, pid_t thread, uint64_t *code, uint64_t *area)
{
	struct errand *errand = take_errand(patcher, thread);

	if (!errand)
		return false;

	/* This fails if the errand was that of an earlier thread with this id, which was killed. */
	const int r = address_space_write(&errand->space, errand->address, errand->borrowed,
					  routine_to_map_area().size);

	if (r == 0) {
		*code = errand->code;
		*area = errand->area;
	}
	errand_free(errand);
	return r == 0;
}

static bool holds_code_of_file(const struct memory_mapping *mapping)
{
	return mapping->is_executable && mapping->is_private && mapping->inode != 0;
}

/*
 * Appends a job for each segment that has sites. Most programs never load a library themselves, and
 * start sooner if their loader is left alone. Says whether every file could be scanned.
 */
static bool list_jobs(struct patcher *patcher, struct address_space *space, struct patch_jobs *jobs)
{
	struct patch_job loader = { 0 };
	bool has_glibc = false;
	bool calls_dlopen = false;
	bool knows_all = true;

	VEC_EACH(mapping, &space->mappings) {
		if (!holds_code_of_file(mapping))
			continue;

		const struct code_file *file =
			code_files_of_mapping(patcher->files, space->thread, mapping);

		if (!check_scan(patcher, file, mapping->path)) {
			knows_all = false;
			continue;
		}

		const struct patch_job job = { patcher, space, mapping->path,
					       place(file, mapping->range.start,
						     mapping->range.end - mapping->range.start,
						     mapping->offset) };

		has_glibc |= file->role == CODE_GLIBC;
		calls_dlopen |= file->calls_dlopen;
		if (file->role == CODE_LOADER)
			loader = job;
		else if (job.placed.segment)
			VEC_PUSH(jobs, job);
	}
	/* musl's loader, and glibc's under LD_AUDIT, has yet to map the libraries. */
	if (loader.placed.segment && (calls_dlopen || !has_glibc))
		VEC_PUSH(jobs, loader);
	return knows_all;
}

void patcher_start_program(struct patcher *patcher, pid_t thread, uint64_t return_address)
{
	AUTO_ADDRESS_SPACE struct address_space space = ADDRESS_SPACE_OF(thread);
	AUTO_VEC struct patch_jobs jobs = { 0 };
	uint64_t waiting_code = 0;
	uint64_t area = 0;
	bool is_resuming = end_errand(patcher, thread, &waiting_code, &area);
	const int r = address_space_list(&space);

	if (r < 0) {
		warn_of_failure(patcher, r);
		return;
	}
	list_jobs(patcher, &space, &jobs);
	/* Another thread could be in the middle of the bytes that a patch overwrites. */
	if (jobs.n == 0 || !address_space_has_one_thread(&space))
		return;
	VEC_EACH(job, &jobs) {
		if (!is_resuming) {
			if (patch_in_place(job))
				continue;
			if (send_on_errand(job, return_address))
				return;
			give_up(job);
		} else if (code_address(job) == waiting_code) {
			is_resuming = false;
			if (may_hold_areas(address_space_find(&space, area)) &&
			    address_space_open_memory(&space) == 0)
				install_in_area(job, area);
			else
				give_up(job);
		}
	}
}

/* A library that is loaded later. */

/* An area outlives its library, so one that is loaded again and again must find the same one. */
static uint64_t find_old_area(const struct patch_job *job)
{
	const size_t size = area_size(job);
	struct area_header header;

	VEC_EACH(mapping, &job->space->mappings) {
		if (!may_hold_areas(mapping))
			continue;
		for (uint64_t at = mapping->range.start; at < mapping->range.end;
		     at += X86_PAGE_SIZE)
			if (address_space_read(job->space, at, &header, sizeof(header)) == 0 &&
			    header.magic == AREA_MAGIC && header.code == code_address(job) &&
			    header.size >= size)
				return at;
	}
	return 0;
}

static int64_t find_area(const struct patch_job *job)
{
	const size_t size = area_size(job);

	if (address_space_list(job->space) < 0 || size / X86_PAGE_SIZE >= X86_PAGE_SIZE) {
		give_up(job);
		return 0;
	}

	const uint64_t old = find_old_area(job);

	if (old) {
		install_in_area(job, old);
		return 0;
	}
	return (int64_t)(BIT(AREA_WANTED_BIT) |
			 address_space_gap_below(job->space, code_address(job), size) |
			 size / X86_PAGE_SIZE);
}

int64_t patcher_add_library(struct patcher *patcher, pid_t thread,
			    const struct mapped_library *library)
{
	AUTO_ADDRESS_SPACE struct address_space space = ADDRESS_SPACE_OF(thread);
	AUTO_FREE char *link = xasprintf("/proc/%d/fd/%d", thread, library->fd);
	const struct code_file *file = code_files_of_fd(patcher->files, thread, library->fd);
	char path[PATH_MAX] = "";

	if (readlink(link, path, sizeof(path) - 1) < 0)
		strcpy(path, "a library");
	if (!check_scan(patcher, file, path))
		return 0;

	const struct patch_job job = {
		patcher, &space, path, place(file, library->address, library->size, library->offset)
	};

	if (!job.placed.segment)
		return 0;
	if (library->area == 0)
		return patch_in_place(&job) ? 0 : find_area(&job);
	if ((int64_t)library->area > 0 && address_space_open_memory(&space) == 0)
		install_in_area(&job, library->area);
	else
		give_up(&job);
	return 0;
}

/* RDPMC. */

/* The loader's site counts too, since a later library may hold an RDPMC. */
static bool job_covers_rdpmc(const struct patch_job *job)
{
	VEC_EACH(site, &job->placed.segment->left)
		if (site->kind != INSTRUCTION_CPUID)
			return false;
	VEC_EACH(detour, &job->placed.segment->detours)
		if (detour->kind != INSTRUCTION_CPUID &&
		    stubs_site_state(job->space, job->placed, detour) != SITE_PATCHED)
			return false;
	return true;
}

static bool may_be_generated_code(const struct address_space *space,
				  const struct memory_mapping *mapping)
{
	struct area_header header;

	if (!mapping->is_executable || streq(mapping->path, "[vdso]") ||
	    streq(mapping->path, "[vsyscall]") || streq(mapping->path, "[stack]") ||
	    streq(mapping->path, "[uprobes]"))
		return false;
	if (holds_code_of_file(mapping))
		return false;
	return !may_hold_areas(mapping) ||
	       address_space_read(space, mapping->range.start, &header, sizeof(header)) < 0 ||
	       header.magic != AREA_MAGIC;
}

/* NULL if there is none. */
static const char *find_doubtful_code(struct patcher *patcher, struct address_space *space)
{
	AUTO_VEC struct patch_jobs jobs = { 0 };

	if (address_space_list(space) < 0 || address_space_open_memory(space) < 0 ||
	    !list_jobs(patcher, space, &jobs))
		return "a file that pmufs can't read";
	VEC_EACH(job, &jobs)
		if (!job_covers_rdpmc(job))
			return job->path;
	VEC_EACH(mapping, &space->mappings)
		if (may_be_generated_code(space, mapping))
			return "code that it generates";
	return NULL;
}

bool patcher_covers_rdpmc(struct patcher *patcher, pid_t thread)
{
	AUTO_ADDRESS_SPACE struct address_space space = ADDRESS_SPACE_OF(thread);
	const char *doubtful = find_doubtful_code(patcher, &space);

	if (doubtful)
		tell_once(
			patcher, patcher->observer.explain,
			"a program is not offered RDPMC, since it could run one that is not patched, in %s",
			doubtful);
	return !doubtful;
}
