#include "emu/trap/workers.h"

#include <signal.h>
#include <unistd.h>

#define STOP_SIGNAL SIGRTMAX

enum {
	STOP_RETRY_US = 50
};

struct workers {
	const struct worker_ops *ops;
	void *data;
	pthread_mutex_t lock;
	VEC(pthread_t) threads;
	VEC(pthread_t) ended;
	size_t busy;
	size_t most_idle;
	uint64_t jobs_done;
	uint64_t jobs_at_last_tick;
	bool was_all_busy;
	bool is_stopping;
};

int thread_start(pthread_t *thread, void *(*body)(void *data), void *data)
{
	sigset_t all;
	sigset_t before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	const int error = pthread_create(thread, NULL, body, data);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return -error;
}

/* Serves one job, if there is one, and says whether the thread is still wanted. */
static bool work_once(struct workers *workers, void *job)
{
	const enum receipt receipt = workers->ops->receive(workers->data, job);

	pthread_mutex_lock(&workers->lock);
	if (receipt == RECEIVED_JOB) {
		workers->busy++;
		pthread_mutex_unlock(&workers->lock);
		workers->ops->serve(workers->data, job);
		pthread_mutex_lock(&workers->lock);
		workers->busy--;
		workers->jobs_done++;
	}

	const bool is_wanted = receipt != RECEIVED_END && !workers->is_stopping &&
			       workers->threads.n - workers->busy <= workers->most_idle;

	if (!is_wanted) {
		VEC_REMOVE(&workers->threads, pthread_self());
		VEC_PUSH(&workers->ended, pthread_self());
	}
	pthread_mutex_unlock(&workers->lock);
	return is_wanted;
}

static void *work(void *data)
{
	struct workers *workers = data;
	AUTO_FREE void *job = xrealloc(NULL, 1, workers->ops->job_size);
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, STOP_SIGNAL);
	pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
	while (work_once(workers, job))
		continue;
	return NULL;
}

static void join_ended(struct workers *workers)
{
	while (workers->ended.n > 0)
		pthread_join(workers->ended.at[--workers->ended.n], NULL);
}

static void add_thread(struct workers *workers)
{
	pthread_t thread;

	join_ended(workers);
	if (thread_start(&thread, work, workers) == 0)
		VEC_PUSH(&workers->threads, thread);
}

static void ignore_signal(int signal)
{
	(void)signal;
}

struct workers *workers_start(const struct worker_ops *ops, void *data)
{
	struct workers *workers = xcalloc(1, sizeof(*workers));

	workers->ops = ops;
	workers->data = data;
	workers->most_idle = 1;
	pthread_mutex_init(&workers->lock, NULL);
	sigaction(STOP_SIGNAL, &(struct sigaction){ .sa_handler = ignore_signal }, NULL);
	pthread_mutex_lock(&workers->lock);
	add_thread(workers);
	pthread_mutex_unlock(&workers->lock);
	return workers;
}

void workers_stop(struct workers *workers)
{
	if (!workers)
		return;
	pthread_mutex_lock(&workers->lock);
	workers->is_stopping = true;
	/* A signal is lost on a thread that is just about to wait, so it is sent again. */
	while (workers->threads.n > 0) {
		for (size_t i = 0; workers->busy < workers->threads.n && i < workers->threads.n;
		     i++)
			pthread_kill(workers->threads.at[i], STOP_SIGNAL);
		pthread_mutex_unlock(&workers->lock);
		usleep(STOP_RETRY_US);
		pthread_mutex_lock(&workers->lock);
	}
	pthread_mutex_unlock(&workers->lock);
	join_ended(workers);
	free(workers->threads.at);
	free(workers->ended.at);
	free(workers);
}

bool workers_watch(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);

	const bool has_progressed = workers->jobs_done != workers->jobs_at_last_tick;
	const bool is_active = has_progressed || workers->busy > 0;
	const bool is_all_busy = workers->busy > 0 && workers->busy == workers->threads.n;

	if (is_all_busy && workers->was_all_busy && !has_progressed && !workers->is_stopping)
		add_thread(workers);
	workers->was_all_busy = is_all_busy;
	workers->jobs_at_last_tick = workers->jobs_done;
	pthread_mutex_unlock(&workers->lock);
	return is_active;
}

bool workers_are_idle(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);

	const bool is_idle = workers->busy == 0 && workers->jobs_done == workers->jobs_at_last_tick;

	pthread_mutex_unlock(&workers->lock);
	return is_idle;
}

void workers_keep_spare(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);
	workers->most_idle = 2;
	if (workers->busy == workers->threads.n && !workers->is_stopping)
		add_thread(workers);
	pthread_mutex_unlock(&workers->lock);
}
