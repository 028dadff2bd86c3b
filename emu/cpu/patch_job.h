/*
 * Patching one segment of one process. Its stubs go in the spare end of its last page if they fit
 * there, and otherwise in an area that the process maps for them.
 */
#pragma once

#include "emu/cpu/patch_log.h"
#include "emu/cpu/stubs.h"

struct patch_job {
	struct patch_log *log;
	struct address_space *space;
	const char *path;
	struct placed_segment placed;
};

DEFINE_VEC(patch_jobs, struct patch_job);

/* The segment that a mapping of @size bytes from @offset holds; its .segment is NULL if none. */
struct placed_segment place_segment(const struct code_file *file, uint64_t address, uint64_t size,
				    uint64_t offset);

uint64_t job_code_address(const struct patch_job *job);
size_t job_area_size(const struct patch_job *job);

/* Does all that can be done without an area, and says whether the job is finished. */
bool job_patch_in_place(const struct patch_job *job);
/* One of these two finishes it otherwise. */
void job_patch_with_area(const struct patch_job *job, uint64_t area);
void job_give_up(const struct patch_job *job);
/* The area of a library that was at the same address before, or 0. The mappings must be listed. */
uint64_t job_find_old_area(const struct patch_job *job);

/* Whether no RDPMC of the segment reaches the real CPU, nor one of a library that it loads. */
bool job_covers_rdpmc(const struct patch_job *job);

/* Whether @mapping, which may be NULL, is of the kind that an area is. */
bool may_hold_areas(const struct memory_mapping *mapping);
bool holds_areas(const struct address_space *space, const struct memory_mapping *mapping);
