#include "verify/pool.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/musl.h"
#include "run/session.h"
#include "verify/run_case.h"

struct worker_message {
	size_t index;
	int result; /* If negative, there is only @err. */
	union {
		struct outcome outcome;
		struct error err;
	};
};

/* What the workers share with each other, and each with its child on the machine. */
struct pool_memory {
	atomic_size_t next;     /* The first case that no worker has taken. */
	struct seen observed[]; /* One for each worker. */
};

struct worker {
	const struct suite *suite;
	const struct cases *cases;
	struct pool_memory *shared;
	struct case_runner runner; /* Its lifeline is the socket for messages. */
};

static bool send_message(const struct worker *worker, const struct worker_message *message)
{
	return send(worker->runner.lifeline, message, sizeof(*message), MSG_NOSIGNAL) > 0;
}

/* A signal that ends verify closes the lifeline; this process stays to end the program. */
static void block_endings(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		sigaddset(&set, endings[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

static int run_cases(void *data)
{
	struct worker *worker = data;
	const struct cases *cases = worker->cases;
	struct worker_message refusal = { 0 };

	block_endings();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	refusal.result = case_runner_check(&worker->runner, &refusal.err);
	if (refusal.result < 0) {
		send_message(worker, &refusal);
		return 0;
	}
	for (size_t i; (i = atomic_fetch_add(&worker->shared->next, 1)) < cases->n;) {
		struct worker_message message;
		struct error err;

		memset(&message, 0, sizeof(message));
		message.index = i;
		message.result =
			case_runner_run(&worker->runner, &cases->at[i], &message.outcome, &err);
		if (message.result < 0)
			message.err = err;
		if (!send_message(worker, &message) || message.result < 0)
			break;
	}
	return 0;
}

static void observe(void *data, const struct open_record *record)
{
	case_runner_observe(&((struct worker *)data)->runner, record);
}

static void note_lost_sight(void *data)
{
	((struct worker *)data)->runner.observed->saw_host_files = true;
}

static void pass_notice(void *data, const char *text)
{
	const struct worker *worker = data;

	dprintf(worker->runner.settings->messages, "%s\n", text);
}

static _Noreturn void work(struct worker *worker)
{
	const struct verify_settings *settings = worker->runner.settings;
	const struct session_options options = { .body = run_cases,
						 .data = worker,
						 .opened = observe,
						 .lost_sight = note_lost_sight,
						 .notice = pass_notice,
						 .no_fuse = settings->no_fuse,
						 .no_namespaces = settings->no_namespaces,
						 .tree_only = settings->from_stdout };
	struct worker_message message = { 0 };

	message.result =
		session_run(worker->suite->machine, worker->suite->tree, &options, &message.err);
	if (message.result < 0)
		send_message(worker, &message);
	_exit(0);
}

/* Stores the next outcome that arrives, on the heap. */
static int receive(int socket, const struct suite *suite, struct outcome **outcomes,
		   struct error *err)
{
	struct worker_message message;

	if (TEMP_FAILURE_RETRY(recv(socket, &message, sizeof(message), 0)) != sizeof(message))
		return error_set(err, -EPIPE, "%s: a worker was killed before its cases were done",
				 suite->machine->name);
	if (message.result < 0) {
		*err = message.err;
		return message.result;
	}
	outcomes[message.index] = xcalloc(1, sizeof(**outcomes));
	*outcomes[message.index] = message.outcome;
	return 0;
}

struct pool {
	int sockets[2]; /* Ours, and the workers'. */
	struct pool_memory *shared;
	size_t shared_size;
	VEC(pid_t) workers;
	VEC(struct outcome *) outcomes; /* By case: those that wait for an earlier one. */
};

static void pool_stop(struct pool *pool)
{
	close_fd(&pool->sockets[0]);
	close_fd(&pool->sockets[1]);
	VEC_EACH(pid, &pool->workers)
		waitpid(*pid, NULL, 0);
	VEC_EACH(outcome, &pool->outcomes)
		free(*outcome);
	if (pool->shared != MAP_FAILED)
		munmap(pool->shared, pool->shared_size);
	free(pool->workers.at);
	free(pool->outcomes.at);
}

static int pool_start(struct pool *pool, const struct verify_settings *settings,
		      const struct suite *suite, const struct cases *cases, struct error *err)
{
	const size_t jobs = (size_t)MIN(settings->jobs, cases->n);

	pool->outcomes.at = xcalloc(cases->n, sizeof(*pool->outcomes.at));
	pool->outcomes.n = cases->n;
	pool->shared_size = sizeof(struct pool_memory) + jobs * sizeof(struct seen);
	pool->shared = mmap(NULL, pool->shared_size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (pool->shared == MAP_FAILED ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pool->sockets) < 0)
		return error_errno(err, "can't start a worker");
	signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	for (size_t i = 0; i < jobs; i++) {
		const pid_t pid = fork();

		if (pid < 0)
			return error_errno(err, "can't start a worker");
		if (pid == 0) {
			close(pool->sockets[0]);
			work(&(struct worker){ .suite = suite,
					       .cases = cases,
					       .shared = pool->shared,
					       .runner = { .settings = settings,
							   .machine = suite->machine,
							   .observed = &pool->shared->observed[i],
							   .lifeline = pool->sockets[1] } });
		}
		VEC_PUSH(&pool->workers, pid);
	}
	close_fd(&pool->sockets[1]);
	return 0;
}

int pool_run(const struct verify_settings *settings, const struct suite *suite,
	     const struct cases *cases, outcome_fn done, void *data, struct error *err)
{
	AUTO(pool_stop) struct pool pool = { .sockets = { -1, -1 }, .shared = MAP_FAILED };
	int r = pool_start(&pool, settings, suite, cases, err);

	if (r < 0)
		return r;
	for (size_t i = 0; i < cases->n; i++) {
		while (!pool.outcomes.at[i]) {
			r = receive(pool.sockets[0], suite, pool.outcomes.at, err);
			if (r < 0)
				return r;
		}

		AUTO_FREE struct outcome *outcome = TAKE(pool.outcomes.at[i]);

		r = done(data, outcome, err);
		if (r < 0)
			return r;
	}
	return 0;
}
