/* Constants of newer kernels, which the headers of an older system lack. */
#pragma once

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/mount.h>
#include <sys/syscall.h>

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

/* fsopen() and fsmount(), of the same age. */
#ifndef FSOPEN_CLOEXEC
#define FSOPEN_CLOEXEC 1
#define FSMOUNT_CLOEXEC 1
#define FSCONFIG_SET_FLAG 0
#define FSCONFIG_SET_STRING 1
#define FSCONFIG_CMD_CREATE 6
#endif

/* From Linux 5.19. */
#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#endif

/* From Linux 6.6. */
#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif

/* FUSE's FOPEN_NOFLUSH (Linux 5.16), FUSE_INIT_EXT (5.17) and FUSE_DIRECT_IO_ALLOW_MMAP (6.6). */
#define FUSE_OPEN_NO_FLUSH (1U << 5)
#define FUSE_FLAGS_EXTENDED (1U << 30)
#define FUSE_FLAGS2_ALLOW_MMAP (1U << 4)

/* pidfd_open() of a thread, from Linux 6.9. */
#ifndef PIDFD_THREAD
#define PIDFD_THREAD O_EXCL
#endif

/*
 * The minor version of FUSE's protocol in Linux 6.15. An older kernel may cut a cached link to
 * the size that stat() gives it, which is 0 in sysfs.
 */
#define FUSE_MINOR_WITH_WHOLE_LINKS 43
