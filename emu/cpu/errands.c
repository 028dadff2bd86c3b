#include "emu/cpu/errands.h"

#include <string.h>

#include "emu/cpu/routines.h"

struct errand {
	struct address_space space;
	uint64_t address;
	struct errand_result result;
	uint8_t borrowed[];
};

struct errands {
	pthread_mutex_t lock;
	VEC(struct errand *) all;
};

struct errands *errands_new(void)
{
	struct errands *errands = xcalloc(1, sizeof(*errands));

	pthread_mutex_init(&errands->lock, NULL);
	return errands;
}

static void errand_free(struct errand *errand)
{
	address_space_free(&errand->space);
	free(errand);
}

void errands_free(struct errands *errands)
{
	VEC_EACH(errand, &errands->all)
		errand_free(*errand);
	free(errands->all.at);
	free(errands);
}

bool errands_send(struct errands *errands, const struct patch_job *job, uint64_t return_address)
{
	const struct routine routine = routine_to_map_area();
	const struct memory_mapping *caller = address_space_find(job->space, return_address);
	const uint64_t size = job_area_size(job);
	const uint64_t area = address_space_gap_below(job->space, job_code_address(job), size);
	const uint64_t request[] = { area, size };
	AUTO_FREE struct errand *errand = xcalloc(1, sizeof(*errand) + routine.size);
	AUTO_FREE uint8_t *code = xcalloc(1, routine.size);

	if (!area || !caller || !caller->is_private ||
	    caller->range.end - return_address < routine.size)
		return false;
	errand->space = ADDRESS_SPACE_OF(job->space->thread);
	errand->address = return_address;
	errand->result = (struct errand_result){ job_code_address(job), area };
	memcpy(code, routine.code, routine.size);
	memcpy(code + routine.size - sizeof(request), request, sizeof(request));
	if (address_space_read(job->space, return_address, errand->borrowed, routine.size) < 0 ||
	    address_space_write(job->space, return_address, code, routine.size) < 0)
		return false;

	/* Giving the bytes back must not depend on another open, which could fail. */
	errand->space.memory = TAKE_FD(job->space->memory);
	pthread_mutex_lock(&errands->lock);
	VEC_PUSH(&errands->all, TAKE(errand));
	pthread_mutex_unlock(&errands->lock);
	return true;
}

static struct errand *take(struct errands *errands, pid_t thread)
{
	struct errand *found = NULL;

	pthread_mutex_lock(&errands->lock);
	VEC_EACH(errand, &errands->all)
		if ((*errand)->space.thread == thread)
			found = *errand;
	if (found)
		VEC_REMOVE(&errands->all, found);
	pthread_mutex_unlock(&errands->lock);
	return found;
}

bool errands_receive(struct errands *errands, pid_t thread, struct errand_result *ret)
{
	struct errand *errand = take(errands, thread);

	if (!errand)
		return false;

	/* This fails if the errand was that of an earlier thread with this id, which was killed. */
	const int r = address_space_write(&errand->space, errand->address, errand->borrowed,
					  routine_to_map_area().size);

	*ret = errand->result;
	errand_free(errand);
	return r == 0;
}
