#include "fs/serve/mount_point.h"

#include <libgen.h>
#include <limits.h>
#include <mntent.h>

#include "base/io.h"
#include "base/text.h"

char *mount_point_resolve(const char *dir)
{
	char *path = realpath(dir, NULL);

	if (path || errno != ENOTCONN)
		return path;

	/* A mount whose server has died can't be looked into, so only its parent is resolved. */
	AUTO_FREE char *head = xstrdup(dir);
	AUTO_FREE char *tail = xstrdup(dir);
	AUTO_FREE char *parent = realpath(dirname(head), NULL);

	if (!parent)
		return NULL;
	if (streq(parent, "/"))
		return xasprintf("/%s", basename(tail));
	return xasprintf("%s/%s", parent, basename(tail));
}

enum mount_point_use mount_point_use(const char *directory)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	enum mount_point_use use = MOUNT_POINT_FREE;
	char line[3 * PATH_MAX];
	struct mntent entry;

	if (!table)
		return use;
	while (getmntent_r(table, &entry, line, sizeof(line))) {
		if (!streq(entry.mnt_dir, directory))
			continue;
		use = streq(entry.mnt_type, "fuse.pmufs") ? MOUNT_POINT_MACHINE : MOUNT_POINT_OTHER;
	}
	endmntent(table);
	return use;
}

int mount_point_check_free(const char *directory, const char *dir, struct error *err)
{
	const enum mount_point_use use = mount_point_use(directory);
	const struct where where = { .file = dir };
	AUTO_ARENA struct arena arena = { 0 };
	struct strings names = { 0 };

	if (use == MOUNT_POINT_MACHINE)
		return error_at(
			err, where, -EBUSY,
			"the mount point is busy: a machine is mounted there; 'pmufs unmount' it first");
	if (use == MOUNT_POINT_OTHER)
		return error_at(
			err, where, -EBUSY,
			"the mount point is busy: something else is mounted there; name an empty directory");

	const int r = io_list_directory(directory, &arena, &names);

	if (r < 0)
		return error_at(err, where, r, "%s; name an empty directory", strerror(-r));
	if (names.n)
		return error_at(
			err, where, -EBUSY,
			"the mount point is busy: it is not empty, and a mount would hide its files");
	return 0;
}
