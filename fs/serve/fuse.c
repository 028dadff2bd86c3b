/* The FUSE session: mounting it, and its loop. */
#include "fs/serve/fuse.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "base/linger.h"
#include "fs/serve/fuse_internal.h"

/* Breaks the thread out of its read. */
#define WAKE_SIGNAL (SIGRTMAX - 1)

struct server *server_new(const struct machine *machine, struct tree *tree,
			  const struct serve_options *options)
{
	struct server *server = xcalloc(1, sizeof(*server));

	server->tree = tree;
	server->writable = writable_tree_new(machine, tree, options->listener);
	server->shuffle = machine->shuffle;
	server->top = options->top;
	server->cache = options->cache;
	server->common.st_uid = geteuid();
	server->common.st_gid = getegid();
	server->common.st_atime = server->common.st_mtime = server->common.st_ctime = time(NULL);
	return server;
}

static int open_session(struct server *server, const char *options, const char *directory)
{
	struct fuse_args args = FUSE_ARGS_INIT(0, NULL);

	fuse_opt_add_arg(&args, "pmufs");
	if (options) {
		fuse_opt_add_arg(&args, "-o");
		fuse_opt_add_arg(&args, options);
	}
	server->session =
		fuse_session_new(&args, &serve_operations, sizeof(serve_operations), server);
	fuse_opt_free_args(&args);
	if (!server->session || fuse_session_mount(server->session, directory) != 0)
		return -EIO;
	return 0;
}

#define MOUNT_OPTIONS "fsname=pmufs,subtype=pmufs,default_permissions,noatime"

int server_mount(struct server *server, const char *directory)
{
	/* Only root may let other users in, unless /etc/fuse.conf says otherwise. */
	const char *options = geteuid() == 0 ? MOUNT_OPTIONS ",allow_other" : MOUNT_OPTIONS;
	const int r = open_session(server, options, directory);

	server->is_mounted = r == 0;
	return r;
}

static void *serve(void *data)
{
	struct server *server = data;
	struct fuse_buf request = { 0 };
	struct linger lingering = { 0 };

	while (!fuse_session_exited(server->session)) {
		const int size = fuse_session_receive_buf(server->session, &request);

		if (size == -EINTR)
			continue;
		if (size <= 0)
			break;
		writable_tree_lock(server->writable);
		fuse_session_process_buf(server->session, &request);
		writable_tree_unlock(server->writable);
		linger(&lingering, fuse_session_fd(server->session));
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

static void on_wake_signal(int signal)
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
	sigaction(WAKE_SIGNAL, &(struct sigaction){ .sa_handler = on_wake_signal }, NULL);
	sigfillset(&blocked);
	sigdelset(&blocked, WAKE_SIGNAL);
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
		/* The signal is lost if it comes just before the read, so it is repeated. */
		while (pthread_tryjoin_np(server->thread, NULL) == EBUSY) {
			pthread_kill(server->thread, WAKE_SIGNAL);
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
	VEC_EACH(content, &server->open_contents) {
		buf_free(*content);
		free(*content);
	}
	free(server->open_contents.at);
	map_free(&server->snapshots);
	writable_tree_free(server->writable);
	free(server);
}
