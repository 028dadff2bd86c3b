#include "emu/trap/status_files.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/missing.h"
#include "emu/trap/helper.h"

enum {
	USER_NAMESPACE,
	MOUNT_NAMESPACE,
	NAMESPACES
};

struct status_files {
	pthread_mutex_t lock;
	struct message_fds namespaces;
	struct helper server;
};

struct status_order {
	pid_t task;
	pid_t process; /* 0 for an update, which gets no reply. */
	bool is_read_at_once;
	struct allowed_sets allowed;
};

/* The helper. */

struct status_server {
	int socket;
	int proc;  /* The host's /proc, which has none of our mounts. */
	int error; /* Why it can't mount anything, or 0. */
	VEC(struct status_fs) mounts;
};

static int enter_namespaces(const struct message_fds *namespaces)
{
	/* This fails where the program has no user namespace of its own, and then none is needed.
	 */
	setns(namespaces->at[USER_NAMESPACE], CLONE_NEWUSER);
	return setns(namespaces->at[MOUNT_NAMESPACE], CLONE_NEWNS) < 0 ? -errno : 0;
}

static void close_mount(struct status_fs *fs)
{
	close_fd(&fs->device);
	close_fd(&fs->host_file);
}

static int cover(struct status_server *server, const struct status_order *order)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/status", order->task);
	AUTO_FREE char *twin = xasprintf("/proc/%d/task/%d/status", order->process, order->task);
	struct status_fs fs = { .task = order->task, .device = -1, .allowed = order->allowed };

	if (server->error)
		return server->error;
	fs.host_file = openat(server->proc, path + sizeof("/proc"), O_RDONLY | O_CLOEXEC);

	int r = fs.host_file < 0 ? -errno : status_fs_mount(&fs, path);

	if (r < 0 && fs.host_file >= 0 && order->is_read_at_once)
		r = status_fs_mount_copy(&fs, path);
	if (r < 0) {
		close_mount(&fs);
		return r;
	}
	VEC_PUSH(&server->mounts, fs);
	if (fs.is_copy)
		return 0;
	return mount(path, twin, NULL, MS_BIND, NULL) < 0 ? -errno : 0;
}

/* The task may ask again before we have heard that it read its copy, which is then in the way. */
static void remove_copies(struct status_server *server, pid_t task)
{
	VEC_EACH(fs, &server->mounts) {
		if (fs->task == task && fs->is_copy && fs->device >= 0) {
			status_fs_remove_copy(fs);
			close_mount(fs);
		}
	}
}

/* Takes all that have come. False once pmufs has closed the socket. */
static bool take_orders(struct status_server *server)
{
	struct status_order order;
	ssize_t size;

	while ((size = recv(server->socket, &order, sizeof(order), MSG_DONTWAIT)) > 0) {
		bool is_covered = false;

		VEC_EACH(fs, &server->mounts) {
			if (fs->task == order.task && !fs->is_copy) {
				fs->allowed = order.allowed;
				is_covered = true;
			}
		}
		if (order.is_read_at_once)
			remove_copies(server, order.task);
		if (order.process) {
			const int r =
				is_covered && order.is_read_at_once ? 0 : cover(server, &order);

			send(server->socket, &r, sizeof(r), MSG_NOSIGNAL);
		}
	}
	return size < 0 && errno == EAGAIN;
}

static bool serve_once(struct status_server *server)
{
	const size_t count = server->mounts.n;
	AUTO_FREE struct pollfd *waits = xcalloc(count + 1, sizeof(*waits));

	for (size_t i = 0; i < count; i++)
		waits[i] = (struct pollfd){ .fd = server->mounts.at[i].device, .events = POLLIN };
	waits[count] = (struct pollfd){ .fd = server->socket, .events = POLLIN };
	poll(waits, count + 1, -1);

	/* A task may read its file right after the call that changed it, so orders come first. */
	if (!take_orders(server))
		return false;
	for (size_t i = count; i--;) {
		struct status_fs *fs = &server->mounts.at[i];

		if (fs->device >= 0 && waits[i].revents && !status_fs_serve(fs))
			close_mount(fs);
		if (fs->device < 0)
			*fs = server->mounts.at[--server->mounts.n];
	}
	return true;
}

static void serve_files(int socket, int unused)
{
	struct status_server server = { .socket = socket,
					.proc = open("/proc", O_PATH | O_CLOEXEC) };
	struct message_fds namespaces;
	char greeting;

	(void)unused;
	if (fd_message_receive(socket, &greeting, sizeof(greeting), &namespaces) < 0)
		return;
	server.error = enter_namespaces(&namespaces);
	while (serve_once(&server))
		continue;
	free(server.mounts.at);
}

/* pmufs's side. */

void status_files_open_namespaces(struct message_fds *fds)
{
	AUTO_FD int user = open("/proc/self/ns/user", O_RDONLY | O_CLOEXEC);
	AUTO_FD int mounts = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);

	if (user < 0 || mounts < 0)
		return;
	fds->at[fds->n++] = TAKE_FD(user);
	fds->at[fds->n++] = TAKE_FD(mounts);
}

struct status_files *status_files_new(const struct message_fds *namespaces)
{
	struct status_files *files = xcalloc(1, sizeof(*files));

	pthread_mutex_init(&files->lock, NULL);
	files->namespaces = *namespaces;
	return files;
}

void status_files_free(struct status_files *files)
{
	helper_stop(&files->server);
	for (size_t i = 0; i < files->namespaces.n; i++)
		close(files->namespaces.at[i]);
	free(files);
}

static int start_server(struct status_files *files)
{
	const char greeting = 0;

	if (files->server.pid)
		return 0;
	if (files->namespaces.n != NAMESPACES)
		return -EOPNOTSUPP;

	const int r = helper_start(&files->server, "pmufs-status", SOCK_SEQPACKET, -1, serve_files);

	if (r < 0)
		return r;
	return fd_message_send(files->server.socket, &greeting, sizeof(greeting),
			       &files->namespaces);
}

static int send_order(const struct status_files *files, const struct status_order *order)
{
	return fd_message_send(files->server.socket, order, sizeof(*order),
			       &(struct message_fds){ 0 });
}

static int ask_server(struct status_files *files, const struct status_order *order)
{
	struct message_fds none;
	int result;
	int r = start_server(files);

	if (r < 0)
		return r;
	r = send_order(files, order);
	if (r < 0)
		return r;
	r = fd_message_receive(files->server.socket, &result, sizeof(result), &none);
	return r < 0 ? r : result;
}

int status_files_cover(struct status_files *files, pid_t task, pid_t process,
		       const struct allowed_sets *allowed, bool is_read_at_once)
{
	const struct status_order order = { .task = task,
					    .process = process,
					    .is_read_at_once = is_read_at_once,
					    .allowed = *allowed };

	pthread_mutex_lock(&files->lock);

	const int r = ask_server(files, &order);

	pthread_mutex_unlock(&files->lock);
	return r;
}

void status_files_update(struct status_files *files, pid_t task, const struct allowed_sets *allowed)
{
	const struct status_order order = { .task = task, .allowed = *allowed };

	pthread_mutex_lock(&files->lock);
	if (files->server.pid)
		send_order(files, &order);
	pthread_mutex_unlock(&files->lock);
}
