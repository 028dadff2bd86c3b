/* Constants of newer kernels, which the headers of an older system lack. */
#pragma once

#include <fcntl.h>
#include <sys/mount.h>

/* open_tree() and move_mount(), from Linux 5.2. glibc has these from 2.36. */
#ifndef OPEN_TREE_CLONE
#define OPEN_TREE_CLONE 1
#endif
#ifndef MOVE_MOUNT_F_EMPTY_PATH
#define MOVE_MOUNT_F_EMPTY_PATH 0x4
#endif
#ifndef AT_RECURSIVE
#define AT_RECURSIVE 0x8000
#endif

/* pidfd_open() of a thread, from Linux 6.9. */
#ifndef PIDFD_THREAD
#define PIDFD_THREAD O_EXCL
#endif

/*
 * The minor version of FUSE's protocol in Linux 6.15. An older kernel may cut a cached link to
 * the size that stat() gives it, which is 0 in sysfs.
 */
#define FUSE_MINOR_WITH_WHOLE_LINKS 43
