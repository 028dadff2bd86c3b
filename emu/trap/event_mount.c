#include "emu/trap/event_mount.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd_message.h"
#include "base/missing.h"
#include "base/text.h"
#include "base/user_namespace.h"

#define NAME_START "anon_inode:[perf_event]:"

struct file_request {
	uint32_t number;
	int open_flags;
};

void event_file_name(pid_t server, uint32_t number, char name[EVENT_FILE_NAME_SIZE])
{
	snprintf(name, EVENT_FILE_NAME_SIZE, NAME_START "%d:%u", server, number);
}

uint32_t event_file_number(const char *name)
{
	const char *ids = startswith(name, NAME_START);
	char *end;

	if (!ids || strtol(ids, &end, 10) != getpid() || *end != ':')
		return 0;
	return (uint32_t)strtoul(end + 1, NULL, 10);
}

static bool set_option(int context, const char *key, unsigned int value)
{
	AUTO_FREE char *text = xasprintf("%u", value);

	return syscall(SYS_fsconfig, context, FSCONFIG_SET_STRING, key, text, 0) == 0;
}

/* Gives /dev/fuse and the mount's root. Both must come from the same user namespace. */
static bool make_mount(bool for_all_users, struct message_fds *ret)
{
	/* S_IFDIR, whose digits FUSE reads as octal. */
	const unsigned int root_mode = 40000;
	AUTO_FD int device = open("/dev/fuse", O_RDWR | O_CLOEXEC);
	AUTO_FD int context = (int)syscall(SYS_fsopen, "fuse", FSOPEN_CLOEXEC);

	if (device < 0 || context < 0)
		return false;
	if (!set_option(context, "fd", (unsigned int)device) ||
	    !set_option(context, "rootmode", root_mode) ||
	    !set_option(context, "user_id", geteuid()) ||
	    !set_option(context, "group_id", getegid()))
		return false;
	if (for_all_users &&
	    syscall(SYS_fsconfig, context, FSCONFIG_SET_FLAG, "allow_other", NULL, 0) < 0)
		return false;
	if (syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return false;

	const int root = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);

	if (root < 0)
		return false;
	*ret = (struct message_fds){ .at = { TAKE_FD(device), root }, .n = 2 };
	return true;
}

/*
 * In a user namespace, "allow_other" would admit only the tasks inside it. Without that option
 * the mount admits our own user, and a program can't change its user if we have no privilege.
 */
static bool mount_somehow(struct message_fds *ret)
{
	struct error ignored;

	if (make_mount(true, ret))
		return true;
	if (access("/dev/fuse", R_OK | W_OK) < 0 || enter_user_namespace(&ignored) < 0)
		return false;
	return make_mount(false, ret);
}

static void open_files(int socket, int unused)
{
	const pid_t server = getppid();
	struct file_request request = { 0 };
	struct message_fds mount;
	struct message_fds none;

	(void)unused;
	if (!mount_somehow(&mount) ||
	    fd_message_send(socket, &request, sizeof(request), &mount) < 0)
		return;
	close(mount.at[0]);
	while (fd_message_receive(socket, &request, sizeof(request), &none) == 0) {
		char name[EVENT_FILE_NAME_SIZE];

		event_file_name(server, request.number, name);

		AUTO_FD int fd = openat(mount.at[1], name, request.open_flags);
		const struct message_fds file = { .at = { fd }, .n = fd < 0 ? 0 : 1 };

		/* Too many descriptors may be on their way for this user, and pmufs must hear of
		 * it. */
		if (fd_message_send(socket, &request, sizeof(request), &file) < 0)
			fd_message_send(socket, &request, sizeof(request), &none);
	}
}

int event_mount_start(struct event_mount *mount)
{
	struct file_request greeting;
	struct message_fds fds;
	int r = helper_start(&mount->opener, "pmufs-files", SOCK_SEQPACKET, -1, open_files);

	if (r < 0)
		return r;
	r = fd_message_receive(mount->opener.socket, &greeting, sizeof(greeting), &fds);
	if (r < 0) {
		helper_stop(&mount->opener);
		return r;
	}
	mount->device = fds.at[0];
	mount->root = fds.at[1];
	return 0;
}

void event_mount_stop(struct event_mount *mount)
{
	/* This comes first, since it fails every request that somebody still waits for. */
	close_fd(&mount->device);
	close_fd(&mount->root);
	helper_stop(&mount->opener);
}

int event_mount_ask(const struct event_mount *mount, uint32_t number, int open_flags)
{
	const struct file_request request = { .number = number, .open_flags = open_flags };

	return fd_message_send(mount->opener.socket, &request, sizeof(request),
			       &(struct message_fds){ 0 });
}

int event_mount_receive(const struct event_mount *mount, uint32_t *number)
{
	struct file_request request;
	struct message_fds fds;
	const int r = fd_message_receive(mount->opener.socket, &request, sizeof(request), &fds);

	if (r < 0)
		return r;
	*number = request.number;
	return fds.n > 0 ? fds.at[0] : -ENFILE;
}
