/*
 * Having a starting program map an area. Only the program can do that, so the bytes to which its
 * arch_prctl() returns are borrowed for code that maps the area and then repeats the call.
 */
#pragma once

#include "emu/cpu/patch_job.h"

struct errand_result {
	uint64_t code; /* The job_code_address() of the job that waits. */
	uint64_t area; /* What the program has tried to map. */
};

struct errands *errands_new(void);
void errands_free(struct errands *errands);

/* Says whether the thread will go on one. If so, the job's memory is closed. All the
 * mappings must be listed. */
bool errands_send(struct errands *errands, const struct patch_job *job, uint64_t return_address);
/* Says whether @thread has come back from one, and then gives it its bytes back. */
bool errands_receive(struct errands *errands, pid_t thread, struct errand_result *ret);
