#include "emu/cpu/patcher.h"

#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "base/zydis.h"
#include "emu/cpu/code_files.h"
#include "emu/cpu/errands.h"
#include "emu/cpu/routines.h"
#include "emu/machine/cpuid.h"

struct patcher {
	struct patch_log log;
	struct code_files *files;
	struct errands *errands;
};

bool patcher_is_needed(const struct machine *machine)
{
	return routines_exist() && !machine->has_host_cpuid && machine->cpuid &&
	       machine_has_cpuid(machine);
}

struct patcher *patcher_new(struct observer observer)
{
	struct patcher *patcher = xcalloc(1, sizeof(*patcher));

	patch_log_init(&patcher->log, observer);
	patcher->files = code_files_new();
	patcher->errands = errands_new();
	return patcher;
}

void patcher_free(struct patcher *patcher)
{
	patch_log_free(&patcher->log);
	errands_free(patcher->errands);
	code_files_free(patcher->files);
	free(patcher);
}

/* Says whether there is a scan to go by. */
static bool check_scan(struct patcher *patcher, const struct code_file *file, const char *path)
{
	struct error err;

	if (!file)
		patch_log_explain(&patcher->log,
				  "any CPUID in %s stays the host's: pmufs can't read that file",
				  path);
	else if (file->lacks_decoder && zydis_load(&err) < 0)
		patch_log_warn(
			&patcher->log,
			"programs see the host's CPUID: %s; install Zydis, or use --host-cpuid",
			err.text);
	return file && !file->lacks_decoder;
}

/* A program's start. */

static bool holds_code_of_file(const struct memory_mapping *mapping)
{
	return mapping->is_executable && mapping->is_private && mapping->inode != 0;
}

/* Appends the mapping's job, if it has sites. Gives its file; NULL if that can't be scanned. */
static const struct code_file *add_job(struct patcher *patcher, struct address_space *space,
				       const struct memory_mapping *mapping, enum scan_goal goal,
				       struct patch_jobs *jobs)
{
	const struct code_file *file =
		code_files_of_mapping(patcher->files, space->thread, mapping, goal);

	if (!check_scan(patcher, file, mapping->path))
		return NULL;

	const struct placed_segment placed =
		place_segment(file, mapping->range.start, mapping->range.end - mapping->range.start,
			      mapping->offset);

	if (placed.segment)
		VEC_PUSH(jobs, (struct patch_job){ &patcher->log, space, mapping->path, placed });
	return file;
}

/* Says whether every file could be scanned. */
static bool list_jobs(struct patcher *patcher, struct address_space *space, struct patch_jobs *jobs)
{
	const struct memory_mapping *loader = NULL;
	bool has_glibc = false;
	bool calls_dlopen = false;
	bool knows_all = true;

	VEC_EACH(mapping, &space->mappings) {
		if (!holds_code_of_file(mapping))
			continue;

		const struct code_file *file =
			add_job(patcher, space, mapping, FIND_INSTRUCTIONS, jobs);

		if (!file) {
			knows_all = false;
			continue;
		}
		has_glibc |= file->role == CODE_GLIBC;
		calls_dlopen |= file->calls_dlopen;
		if (file->role == CODE_LOADER)
			loader = mapping;
	}
	/*
	 * Most programs never load a library themselves, and start sooner if their loader is left
	 * alone. But musl's, and glibc's under LD_AUDIT, has yet to map the first one.
	 */
	if (loader && (calls_dlopen || !has_glibc))
		knows_all &= add_job(patcher, space, loader, FIND_MMAP_CALLS, jobs) != NULL;
	return knows_all;
}

/* Finishes the job that has waited for the errand, and gives the number of the next. */
static size_t resume(const struct patch_jobs *jobs, const struct errand_result *errand)
{
	for (size_t i = 0; i < jobs->n; i++) {
		const struct patch_job *job = &jobs->at[i];

		if (job_code_address(job) != errand->code)
			continue;
		if (may_hold_areas(address_space_find(job->space, errand->area)))
			job_patch_with_area(job, errand->area);
		else
			job_give_up(job);
		return i + 1;
	}
	return jobs->n;
}

void patcher_start_program(struct patcher *patcher, pid_t thread, uint64_t return_address)
{
	AUTO_ADDRESS_SPACE struct address_space space = ADDRESS_SPACE_OF(thread);
	AUTO_VEC struct patch_jobs jobs = { 0 };
	struct errand_result errand;
	const bool is_back = errands_receive(patcher->errands, thread, &errand);
	const int r = is_back ? address_space_list(&space) : address_space_list_code(&space);

	if (r < 0) {
		patch_log_failure(&patcher->log, r);
		return;
	}
	list_jobs(patcher, &space, &jobs);
	/* Another thread could be in the middle of the bytes that a patch overwrites. */
	if (jobs.n == 0 || !address_space_has_one_thread(&space))
		return;
	for (size_t i = is_back ? resume(&jobs, &errand) : 0; i < jobs.n; i++) {
		if (job_patch_in_place(&jobs.at[i]))
			continue;
		if (address_space_list(&space) == 0 &&
		    errands_send(patcher->errands, &jobs.at[i], return_address))
			return;
		job_give_up(&jobs.at[i]);
	}
}

/* A library that is loaded later. */

static int64_t find_area(const struct patch_job *job)
{
	const size_t size = job_area_size(job);

	if (address_space_list(job->space) < 0 || size / X86_PAGE_SIZE >= X86_PAGE_SIZE) {
		job_give_up(job);
		return 0;
	}

	const uint64_t old = job_find_old_area(job);

	if (old) {
		job_patch_with_area(job, old);
		return 0;
	}
	return (int64_t)(BIT(AREA_WANTED_BIT) |
			 address_space_gap_below(job->space, job_code_address(job), size) |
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

	const struct patch_job job = { &patcher->log, &space, path,
				       place_segment(file, library->address, library->size,
						     library->offset) };

	if (!job.placed.segment)
		return 0;
	if (library->area == 0)
		return job_patch_in_place(&job) ? 0 : find_area(&job);
	if ((int64_t)library->area > 0)
		job_patch_with_area(&job, library->area);
	else
		job_give_up(&job);
	return 0;
}

/* RDPMC. */

static bool may_be_generated_code(const struct address_space *space,
				  const struct memory_mapping *mapping)
{
	if (!mapping->is_executable || streq(mapping->path, "[vdso]") ||
	    streq(mapping->path, "[vsyscall]") || streq(mapping->path, "[stack]") ||
	    streq(mapping->path, "[uprobes]"))
		return false;
	return !holds_code_of_file(mapping) && !holds_areas(space, mapping);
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
		patch_log_explain(
			&patcher->log,
			"a program is not offered RDPMC, since it could run one that is not patched, in %s",
			doubtful);
	return !doubtful;
}
