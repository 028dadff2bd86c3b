#include "fs/serve/mount.h"

#include <fcntl.h>
#include <libgen.h>
#include <malloc.h>
#include <mntent.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "fs/serve/fuse.h"

#define OWN_DIRECTORY ".pmufs"

enum {
	REPORT_FD = 3,
	EXIT_WAIT_MS = 2000
};

struct daemon {
	const struct machine *machine;
	struct tree *tree;
	const char *directory;
	const struct mount_options *options;
};

static int generate_count(void *data, const struct tree_node *file, struct buf *out)
{
	const struct daemon *daemon = data;
	const struct pmu *pmu = &daemon->machine->pmus.at[file->knob.index];

	return daemon->options->read_count(daemon->options->data, pmu,
					   catalog_find_event(&pmu->def->catalog, file->name), out);
}

static void add_own_directory(const struct daemon *daemon, struct tree_node *sys)
{
	struct tree *tree = daemon->tree;
	struct tree_node *own = tree_make(tree, sys, OWN_DIRECTORY, TREE_DIRECTORY);
	struct tree_node *pid = tree_make(tree, own, "pid", TREE_FILE);
	AUTO_FREE char *line = xasprintf("%d\n", getpid());

	if (!pid)
		return;
	own->is_unlisted = true;
	tree_set_data(tree, pid, line, strlen(line));
	for (size_t i = 0; daemon->options->read_count && i < daemon->machine->pmus.n; i++) {
		const struct pmu *pmu = &daemon->machine->pmus.at[i];
		struct tree_node *directory =
			tree_make(tree, tree_make(tree, own, "counts", TREE_DIRECTORY), pmu->name,
				  TREE_DIRECTORY);

		VEC_EACH(event, &pmu->def->catalog.events) {
			struct error ignored;
			struct tree_node *file =
				event->state == EVENT_COMPLETE &&
						path_check(event->name, &ignored) == 0
					? tree_make(tree, directory, event->name, TREE_FILE)
					: NULL;

			if (file) {
				file->generator = 1;
				file->knob.index = (int)i;
			}
		}
	}
}

/*
 * Forks a guard, which clears the mount away if we die before writing to the pipe's end *@alive.
 * libfuse's auto_unmount misses a death during the mount, and one that aborts its own probe.
 */
static pid_t start_guard(const char *directory, int *alive)
{
	int ends[2];

	/* fusermount3 inherits it, so the pipe does not end while that may still be mounting. */
	if (pipe(ends) < 0)
		return -errno;

	const pid_t guard = fork();
	char byte;

	if (guard != 0) {
		*alive = ends[1];
		close_fd(&ends[0]);
		return guard < 0 ? -errno : guard;
	}
	setsid();
	dup2(ends[0], STDIN_FILENO);
	syscall(SYS_close_range, STDOUT_FILENO, ~0U, 0);
	if (read(STDIN_FILENO, &byte, 1) == 0 && statfs(directory, &(struct statfs){ 0 }) < 0 &&
	    (errno == ENOTCONN || errno == ECONNABORTED) &&
	    umount2(directory, UMOUNT_NOFOLLOW | MNT_DETACH) < 0)
		execlp("fusermount3", "fusermount3", "-uzq", "--", directory, NULL);
	_exit(0);
}

/* Writes a byte to @ready_fd, unless it is -1, once the mount exists. */
static int serve_directory(struct daemon *daemon, int ready_fd)
{
	const struct serve_options options = { tree_child(daemon->tree->root, "sys"),
					       daemon->options->cache,
					       { .generate = generate_count, .data = daemon } };
	struct server *server = server_new(daemon->machine, daemon->tree, &options);
	AUTO_FD int alive = -1;
	const pid_t guard = start_guard(daemon->directory, &alive);
	const int r = guard < 0 ? guard : server_mount(server, daemon->directory);

	if (r == 0) {
		add_own_directory(daemon, options.top);
		malloc_trim(0);
		if (ready_fd >= 0)
			io_write_all(ready_fd, "", 1);
		close_fd(&ready_fd);
		server_run(server);
	}
	server_free(server);
	if (guard > 0 && io_write_all(alive, "", 1) == 0)
		waitpid(guard, NULL, 0);
	return r;
}

/* It keeps none of the caller's files: a pipe that stayed open would hold up the caller's reader.
 */
static void become_daemon(struct daemon *daemon, int ready_fd, int messages)
{
	const int ready = fcntl(ready_fd, F_DUPFD, REPORT_FD + 1);
	sigset_t none;

	dup2(messages, STDERR_FILENO);
	dup2(open("/dev/null", O_RDWR), STDIN_FILENO);
	dup2(STDIN_FILENO, STDOUT_FILENO);
	dup3(ready, REPORT_FD, O_CLOEXEC);
	syscall(SYS_close_range, REPORT_FD + 1, ~0U, 0);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	if (setsid() < 0 || chdir("/") < 0 || fork() != 0)
		_exit(0);
	_exit(serve_directory(daemon, REPORT_FD) < 0);
}

static int fail_with_messages(int messages, const char *what, const char *dir, struct error *err)
{
	char text[256] = { 0 };

	if (pread(messages, text, sizeof(text) - 1, 0) <= 0)
		return error_set(err, -EIO, "%s: can't %s", dir, what);
	return error_set(err, -EIO, "%s: can't %s: %s", dir, what, text_trim(text));
}

static int start_daemon(struct daemon *daemon, const char *dir, struct error *err)
{
	AUTO_FD int messages = memfd_create("messages", MFD_CLOEXEC);
	AUTO_BUF struct buf report = { 0 };
	int ends[2];

	if (messages < 0 || pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "can't start the mount's process");

	AUTO_FD int ready = ends[0];
	const pid_t child = fork();

	if (child == 0)
		become_daemon(daemon, ends[1], messages);
	close(ends[1]);
	if (child > 0)
		waitpid(child, NULL, 0);
	if (io_read_fd(ready, 1, &report) < 0 || !report.size ||
	    access(daemon->directory, R_OK) < 0)
		return fail_with_messages(messages, "mount", dir, err);
	return 0;
}

/* Whether something is mounted on @directory, and whether the topmost mount there is ours. */
static bool find_mount(const char *directory, bool *is_ours)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	char line[3 * 4096];
	bool found = false;

	*is_ours = false;
	for (struct mntent entry; table && getmntent_r(table, &entry, line, sizeof(line));)
		if (streq(entry.mnt_dir, directory)) {
			found = true;
			*is_ours = streq(entry.mnt_type, "fuse.pmufs");
		}
	if (table)
		endmntent(table);
	return found;
}

/* A mount whose process has died can't be looked into, so only its parent is resolved then. */
static char *resolve(const char *dir)
{
	char *path = realpath(dir, NULL);

	if (path || errno != ENOTCONN)
		return path;

	AUTO_FREE char *head = xstrdup(dir);
	AUTO_FREE char *tail = xstrdup(dir);
	AUTO_FREE char *parent = realpath(dirname(head), NULL);

	return parent ? xasprintf("%s/%s", parent[1] ? parent : "", basename(tail)) : NULL;
}

static int check_mount_point(const char *directory, const char *dir, struct error *err)
{
	const struct where where = { dir, 0 };
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };
	bool is_ours;

	if (!directory)
		return error_at(err, where, -ENOENT, "no such mount point (%s); make it with mkdir",
				strerror(errno));
	if (find_mount(directory, &is_ours))
		return error_at(err, where, -EBUSY, "the mount point is busy: %s",
				is_ours ? "a machine is mounted there; 'pmufs unmount' it first"
					: "something else is mounted there; name an empty folder");

	const int r = io_list_directory(directory, &arena, &names);

	if (r < 0)
		return error_at(err, where, r, "%s; name an empty folder", strerror(-r));
	if (names.n)
		return error_at(
			err, where, -EBUSY,
			"the mount point is busy: it is not empty, and a mount would hide its files");
	return 0;
}

int mount_start(const struct machine *machine, struct tree *tree, const char *dir,
		const struct mount_options *options, struct error *err)
{
	AUTO_FREE char *directory = resolve(dir);
	struct daemon daemon = { machine, tree, directory, options };
	const int r = check_mount_point(directory, dir, err);

	if (r < 0)
		return r;
	if (!options->foreground)
		return start_daemon(&daemon, dir, err);
	return serve_directory(&daemon, -1) < 0 ? error_set(err, -EIO, "%s: can't mount", dir) : 0;
}

static int open_daemon(const char *directory)
{
	AUTO_FREE char *path = xasprintf("%s/" OWN_DIRECTORY "/pid", directory);
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;
	uint64_t pid;

	if (io_read_file(path, MAX_FILE_SIZE, &text, &ignored) < 0 ||
	    !parse_u64(text_trim(text.data), &pid))
		return -1;
	return (int)syscall(SYS_pidfd_open, (pid_t)pid, 0);
}

static int unmount_as_user(char *directory, const char *dir, struct error *err)
{
	char *const words[] = { (char *)"fusermount3", (char *)"-u", (char *)"--", directory,
				NULL };
	AUTO_FD int messages = memfd_create("messages", MFD_CLOEXEC);
	posix_spawn_file_actions_t actions;
	int status = 1;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
	errno = posix_spawnp(&child, words[0], &actions, NULL, words, environ);

	const int r = errno ? error_errno(err, "%s: can't run fusermount3", dir) : 0;

	posix_spawn_file_actions_destroy(&actions);
	if (r < 0)
		return r;
	waitpid(child, &status, 0);
	if (!status)
		return 0;
	fail_with_messages(messages, "unmount", dir, err);
	if (access("/etc/mtab", F_OK) < 0)
		error_append(err, "; as root, ln -s /proc/self/mounts /etc/mtab");
	return -EIO;
}

int mount_stop(const char *dir, struct error *err)
{
	const struct where where = { dir, 0 };
	AUTO_FREE char *directory = resolve(dir);
	bool is_ours = false;

	if (!directory)
		return error_at(err, where, -ENOENT, "%s", strerror(errno));
	if (!find_mount(directory, &is_ours) || !is_ours)
		return error_at(err, where, -EINVAL, "no machine is mounted there");

	AUTO_FD int daemon = open_daemon(directory);
	int r = umount2(directory, UMOUNT_NOFOLLOW) < 0 ? -errno : 0;

	if (r == -EPERM)
		r = unmount_as_user(directory, dir, err);
	else if (r < 0)
		return error_at(err, where, r, "can't unmount: %s%s", strerror(-r),
				r == -EBUSY ? "; leave the folder and close its files" : "");
	if (r == 0 && daemon >= 0)
		poll(&(struct pollfd){ daemon, POLLIN, 0 }, 1, EXIT_WAIT_MS);
	return r;
}
