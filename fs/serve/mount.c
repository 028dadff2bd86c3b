#include "fs/serve/mount.h"

#include <malloc.h>
#include <unistd.h>

#include "base/musl.h"
#include "base/text.h"
#include "fs/serve/daemon.h"
#include "fs/serve/energy.h"
#include "fs/serve/fuse.h"
#include "fs/serve/mount_guard.h"
#include "fs/serve/mount_point.h"
#include "fs/serve/status_files.h"

struct mount_job {
	const struct machine *machine;
	struct tree *tree;
	const char *directory;
	const struct mount_options *options;
};

/* Serves until the mount goes. @ready_fd is -1 in the foreground. */
static int serve_mount(void *data, int ready_fd)
{
	const struct mount_job *job = data;
	const struct serve_options options = { .top = tree_child(job->tree->root, "sys"),
					       .cache = job->options->cache };
	const struct count_reader reader = { .read = job->options->read_count,
					     .data = job->options->data };
	struct mount_guard guard;
	int r = mount_guard_start(&guard, job->directory);

	if (r < 0)
		return r;

	struct server *server = server_new(job->machine, job->tree, &options);

	r = server_mount(server, job->directory);
	if (r == 0) {
		status_files_add(job->tree, options.top, job->machine, reader);
		if (reader.read && !options.cache)
			energy_make_live(job->tree, job->machine, reader);
		malloc_trim(0);
		if (ready_fd >= 0)
			daemon_report_ready(ready_fd);
		server_run(server);
	}
	server_free(server);
	mount_guard_stop(&guard);
	return r;
}

int mount_start(const struct machine *machine, struct tree *tree, const char *dir,
		const struct mount_options *options, struct error *err)
{
	AUTO_FREE char *directory = mount_point_resolve(dir);
	struct mount_job job = {
		.machine = machine, .tree = tree, .directory = directory, .options = options
	};
	AUTO_BUF struct buf messages = { 0 };
	int r;

	if (!directory)
		return error_at(err, (struct where){ .file = dir }, -ENOENT,
				"no such mount point (%s); make it with mkdir", strerror(errno));
	r = mount_point_check_free(directory, dir, err);
	if (r < 0)
		return r;

	if (options->foreground) {
		if (serve_mount(&job, -1) < 0)
			return error_set(err, -EIO, "%s: can't mount", dir);
		return 0;
	}

	r = daemon_start(serve_mount, &job, &messages);
	if (r < 0 && r != -ECHILD)
		return error_set(err, r, "can't start the mount's process: %s", strerror(-r));
	if (r == 0 && access(directory, R_OK) == 0)
		return 0;
	if (messages.size)
		return error_set(err, -EIO, "%s: can't mount: %s", dir, text_trim(messages.data));
	return error_set(err, -EIO, "%s: can't mount", dir);
}
