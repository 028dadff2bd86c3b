#include "emu/cpu/patch_job.h"

#include <inttypes.h>

enum {
	/* Areas that lie side by side show as one mapping. A larger one is not ours. */
	MAX_AREAS_SIZE = 1 << 20
};

#define AREA_MAGIC UINT64_C(0x6275747366756d70)

/* How an area begins that was mapped for the stubs of one segment. */
struct area_header {
	uint64_t magic;
	uint64_t code; /* Where the segment is. */
	uint64_t size;
};

static void explain_site(const struct patch_job *job, enum instruction_kind kind, uint64_t address,
			 const char *why)
{
	if (kind == INSTRUCTION_SYSCALL)
		patch_log_explain(
			job->log,
			"libraries that %s loads later keep the host's CPUID: its mmap at %#" PRIx64
			" can't be patched: %s",
			job->path, address, why);
	else
		patch_log_explain(job->log, "the %s at %#" PRIx64 " in %s stays the host's: %s",
				  site_name(kind), address, job->path, why);
}

static void explain_detours(const struct patch_job *job, const struct detours *detours,
			    const char *why)
{
	VEC_EACH(detour, detours)
		explain_site(job, detour->kind, detour->site, why);
}

struct placed_segment place_segment(const struct code_file *file, uint64_t address, uint64_t size,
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

uint64_t job_code_address(const struct patch_job *job)
{
	return job->placed.bias + job->placed.segment->code.start;
}

size_t job_area_size(const struct patch_job *job)
{
	return page_end(sizeof(struct area_header) + stubs_size(job->placed.segment));
}

void job_give_up(const struct patch_job *job)
{
	explain_detours(job, &job->placed.segment->detours, "there is no free memory near it");
}

static void install(const struct patch_job *job, uint64_t stubs)
{
	AUTO_VEC struct detours skipped = { 0 };
	const int r = stubs_install(job->space, job->placed, stubs, &skipped);

	explain_detours(job, &skipped, "its code is not as in the file; is there a breakpoint?");
	if (r == -ERANGE)
		job_give_up(job);
	else if (r < 0)
		patch_log_failure(job->log, r);
}

void job_patch_with_area(const struct patch_job *job, uint64_t area)
{
	const struct area_header header = { AREA_MAGIC, job_code_address(job), job_area_size(job) };
	int r = address_space_open_memory(job->space);

	if (r == 0)
		r = address_space_write(job->space, area, &header, sizeof(header));
	if (r < 0)
		patch_log_failure(job->log, r);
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

bool job_patch_in_place(const struct patch_job *job)
{
	const struct code_segment *segment = job->placed.segment;

	VEC_EACH(site, &segment->left)
		explain_site(job, site->kind, site->address, site->why);
	if (segment->detours.n == 0)
		return true;

	const int r = address_space_open_memory(job->space);

	if (r < 0) {
		patch_log_failure(job->log, r);
		return true;
	}
	if (is_patched(job))
		return true;
	if (stubs_size(segment) > segment->spare.end - segment->spare.start)
		return false;
	install(job, job->placed.bias + segment->spare.start);
	return true;
}

bool may_hold_areas(const struct memory_mapping *mapping)
{
	return mapping && mapping->is_executable && mapping->is_private && !mapping->is_writable &&
	       !*mapping->path && mapping->range.end - mapping->range.start <= MAX_AREAS_SIZE;
}

/* An area outlives its library, so one that is loaded again and again must find the same one. */
uint64_t job_find_old_area(const struct patch_job *job)
{
	const size_t size = job_area_size(job);
	struct area_header header;

	VEC_EACH(mapping, &job->space->mappings) {
		if (!may_hold_areas(mapping))
			continue;
		for (uint64_t at = mapping->range.start; at < mapping->range.end;
		     at += X86_PAGE_SIZE)
			if (address_space_read(job->space, at, &header, sizeof(header)) == 0 &&
			    header.magic == AREA_MAGIC && header.code == job_code_address(job) &&
			    header.size >= size)
				return at;
	}
	return 0;
}

bool job_covers_rdpmc(const struct patch_job *job)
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

bool holds_areas(const struct address_space *space, const struct memory_mapping *mapping)
{
	struct area_header header;

	return may_hold_areas(mapping) &&
	       address_space_read(space, mapping->range.start, &header, sizeof(header)) == 0 &&
	       header.magic == AREA_MAGIC;
}
