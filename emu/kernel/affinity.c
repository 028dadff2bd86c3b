/*
 * Forks are not trapped. A task that never set a mask has the one that its parent had when it
 * was born, and since process ids count up, the last id given out at each change tells which.
 */
#include "emu/kernel/affinity.h"

#include <sched.h>

#include "base/io.h"
#include "base/text.h"
#include "emu/trap/tracee.h"

enum {
	LONGEST_HISTORY = 64,
	START_TIME_FIELD = 20, /* Of /proc/PID/stat, after the command's name. */
};

struct change {
	pid_t last_born;
	struct cpuset mask;
};

struct task_history {
	pid_t thread;
	uint64_t start_time; /* Tells it from a later task with the same id. */
	VEC(struct change) changes;
};

static void free_history(struct affinities *affinities, struct task_history *history)
{
	map_remove_bytes(&affinities->by_thread, &history->thread, sizeof(history->thread));
	free(history->changes.at);
	free(history);
}

void affinities_free(struct affinities *affinities)
{
	VEC_EACH(history, &affinities->all)
		free_history(affinities, *history);
	free(affinities->all.at);
	map_free(&affinities->by_thread);
}

/* The Nth word after the last @mark in a file of /proc, or 0. */
static uint64_t read_field(const char *path, char mark, int field)
{
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;
	uint64_t value = 0;
	char *rest = io_read_file(path, MAX_FILE_SIZE, &text, &ignored) < 0
			     ? NULL
			     : strrchr(text.data, mark);

	while (field--)
		text_next(&rest, SPACES);
	return parse_u64(text_next(&rest, SPACES) ?: "", &value) ? value : 0;
}

static uint64_t start_time(pid_t thread)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/stat", thread);

	return read_field(path, ')', START_TIME_FIELD);
}

static const struct task_history *find_history(const struct affinities *affinities, pid_t thread)
{
	const struct task_history *history =
		map_get_bytes(&affinities->by_thread, &thread, sizeof(thread));

	return history && history->start_time == start_time(thread) ? history : NULL;
}

static const struct cpuset *find_mask(const struct affinities *affinities, pid_t thread)
{
	pid_t child = INT32_MAX;

	while (affinities->all.n && thread) {
		const struct task_history *history = find_history(affinities, thread);

		/* An id below the parent's means that the ids have wrapped around since. */
		for (size_t i = history ? history->changes.n : 0; i--;)
			if (history->changes.at[i].last_born < child || child < thread)
				return &history->changes.at[i].mask;
		child = thread;
		thread = task_origin(thread);
	}
	return NULL;
}

void affinity_get(struct affinities *affinities, const struct cpuset *online, pid_t thread,
		  struct cpuset *ret)
{
	*ret = *(find_mask(affinities, thread) ?: online);
	cpuset_intersect(ret, online);
	if (cpuset_next(ret, 0) < 0)
		*ret = *online;
}

static void forget_the_dead(struct affinities *affinities)
{
	size_t kept = 0;

	VEC_EACH(history, &affinities->all)
		if ((*history)->start_time == start_time((*history)->thread))
			affinities->all.at[kept++] = *history;
		else
			free_history(affinities, *history);
	affinities->all.n = kept;
}

void affinity_set(struct affinities *affinities, pid_t thread, const struct cpuset *mask)
{
	const struct change change = { (pid_t)read_field("/proc/loadavg", '/', 1), *mask };
	struct task_history *history =
		map_get_bytes(&affinities->by_thread, &thread, sizeof(thread));
	const uint64_t started = start_time(thread);

	if (!history) {
		if (affinities->all.n == affinities->all.room)
			forget_the_dead(affinities);
		history = *VEC_PUSH(&affinities->all, xcalloc(1, sizeof(*history)));
		history->thread = thread;
		map_put_bytes(&affinities->by_thread, &history->thread, sizeof(thread), history);
	}
	if (history->start_time != started)
		history->changes.n = 0;
	history->start_time = started;
	if (history->changes.n &&
	    history->changes.at[history->changes.n - 1].last_born == change.last_born)
		history->changes.n--;
	if (history->changes.n == LONGEST_HISTORY)
		memmove(history->changes.at, history->changes.at + 1,
			--history->changes.n * sizeof(change));
	VEC_PUSH(&history->changes, change);
}

int affinity_pin(const struct host *host, pid_t thread, const struct cpuset *mask)
{
	const size_t size = CPU_ALLOC_SIZE(MAX_CPUS);
	AUTO_FREE cpu_set_t *real = xcalloc(1, size);

	CPUSET_EACH(cpu, mask)
		CPU_SET_S((size_t)host_cpu(host, cpu), size, real);
	return sched_setaffinity(thread, size, real) < 0 ? -errno : 0;
}
