/*
 * The FUSE server of the event mount. It speaks the protocol itself, because libfuse before 3.16
 * can't ask for a file that is both read directly and mapped.
 */
#pragma once

#include "emu/trap/event_mount.h"

/* The inode number of the first file. */
enum {
	FIRST_EVENT_FILE = 2
};

/* What the files do. These run in the server's threads, and fail with a negative errno. */
struct event_file_ops {
	void (*begin_request)(void *data);
	/* A read() by the program. */
	ssize_t (*read)(void *data, uint32_t number, void *buffer, size_t size);
	/* The pages of a mapping, as @task faults them in and as the kernel writes them back. */
	ssize_t (*read_pages)(void *data, uint32_t number, pid_t task, uint64_t offset,
			      void *buffer, size_t size);
	void (*write_pages)(void *data, uint32_t number, uint64_t offset, const void *buffer,
			    size_t size);
	/* Gives poll()'s bits. event_fs_wake() takes @handle. */
	uint32_t (*poll)(void *data, uint32_t number, pid_t task, uint64_t handle);
	/* Only for a caller whose ioctls are not trapped. */
	int (*ioctl)(void *data, uint32_t number, unsigned int command, uint64_t argument,
		     uint64_t *result);
	/* Its last descriptor and mapping are gone. */
	void (*release)(void *data, uint32_t number);
};

/* NULL if this host has no FUSE for us. */
struct event_fs *event_fs_start(const struct event_file_ops *ops, void *data);
/* No operation runs after this. @fs may be NULL. */
void event_fs_stop(struct event_fs *fs);
void event_fs_free(struct event_fs *fs);

/* Whether a file can be mapped at any length, which needs Linux 6.6. Else only its first page. */
bool event_fs_has_rings(const struct event_fs *fs);
/* A close returns before it is served, so some may still be waiting. */
bool event_fs_may_hold_closes(const struct event_fs *fs);
const struct event_mount *event_fs_mount(const struct event_fs *fs);
struct workers *event_fs_workers(const struct event_fs *fs);

/* event_mount_ask(), with the flags that this kernel needs. */
int event_fs_ask(const struct event_fs *fs, uint32_t number);
/* Lets that process open the files too, to map them. */
void event_fs_admit(struct event_fs *fs, pid_t process);
/* Has a waiting poll() ask again. */
void event_fs_wake(const struct event_fs *fs, uint64_t handle);
/* A file that has given end-of-file can be read again. */
void event_fs_revive(const struct event_fs *fs, uint32_t number);
