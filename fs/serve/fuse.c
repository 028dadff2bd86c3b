/* The FUSE session: mounting it, and its loop. */
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "fs/serve/fuse_internal.h"

/* Breaks the thread out of its read. */
#define NUDGE (SIGRTMAX - 1)

struct server *server_new(const struct machine *machine, struct tree *tree,
			  const struct serve_options *options)
{
	struct server *server = xcalloc(1, sizeof(*server));

	server->live = (struct live){ machine_state_at_boot(machine), tree, options->hooks,
				      PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };
	server->top = options->top;
	server->cache = options->cache;
	server->common.st_uid = geteuid();
	server->common.st_gid = getegid();
	server->common.st_atime = server->common.st_mtime = server->common.st_ctime = time(NULL);
	return server;
}

static int open_session(struct server *server, const char *options, const char *directory)
{
	char *words[] = { (char *)"pmufs", (char *)"-o", (char *)options, NULL };
	struct fuse_args args = FUSE_ARGS_INIT(options ? 3 : 1, words);

	server->session =
		fuse_session_new(&args, &serve_operations, sizeof(serve_operations), server);
	fuse_opt_free_args(&args);
	return server->session && fuse_session_mount(server->session, directory) == 0 ? 0 : -EIO;
}

int server_mount(struct server *server, const char *directory)
{
	AUTO_FREE char *options =
		xasprintf("fsname=pmufs,subtype=pmufs,default_permissions,noatime%s",
			  geteuid() == 0 ? ",allow_other" : "");
	const int r = open_session(server, options, directory);

	server->is_mounted = r == 0;
	return r;
}

static void *serve(void *data)
{
	struct server *server = data;
	struct fuse_buf request = { 0 };

	while (!fuse_session_exited(server->session)) {
		const int size = fuse_session_receive_buf(server->session, &request);

		if (size == -EINTR)
			continue;
		if (size <= 0)
			break;
		pthread_mutex_lock(&server->live.tree_lock);
		fuse_session_process_buf(server->session, &request);
		pthread_mutex_unlock(&server->live.tree_lock);
	}
	free(request.mem);
	return NULL;
}

void server_run(struct server *server)
{
	fuse_set_signal_handlers(server->session);
	serve(server);
	fuse_remove_signal_handlers(server->session);
}

static void on_nudge(int signal)
{
	(void)signal;
}

int server_start(struct server *server, int fd)
{
	AUTO_FREE char *path = xasprintf("/dev/fd/%d", fd);
	const int r = open_session(server, NULL, path);
	sigset_t blocked;
	sigset_t before;

	if (r < 0) {
		close(fd);
		return r;
	}
	sigaction(NUDGE, &(struct sigaction){ .sa_handler = on_nudge }, NULL);
	sigfillset(&blocked);
	sigdelset(&blocked, NUDGE);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);
	server->has_thread = pthread_create(&server->thread, NULL, serve, server) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return server->has_thread ? 0 : -EAGAIN;
}

void server_free(struct server *server)
{
	static const struct timespec moment = { .tv_nsec = 100000 };

	if (!server)
		return;
	if (server->has_thread) {
		fuse_session_exit(server->session);
		/* A nudge is lost if it comes just before the read. */
		while (pthread_tryjoin_np(server->thread, NULL) == EBUSY) {
			pthread_kill(server->thread, NUDGE);
			nanosleep(&moment, NULL);
		}
	}
	if (server->is_mounted)
		fuse_session_unmount(server->session);
	while (server->writers)
		nanosleep(&moment, NULL);
	if (server->session)
		fuse_session_destroy(server->session);
	VEC_EACH(snapshot, &server->all_snapshots) {
		buf_free(&(*snapshot)->content);
		free(*snapshot);
	}
	free(server->all_snapshots.at);
	map_free(&server->snapshots);
	machine_state_free(&server->live.state);
	free(server);
}
