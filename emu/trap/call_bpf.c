#include "emu/trap/call_bpf.h"

#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/backing/host_event.h"
#include "emu/kernel/bpf_event.h"
#include "emu/trap/descriptors.h"
#include "emu/trap/stand_in.h"

static int host_bpf(int command, union bpf_attr *attr)
{
	const long result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	return result < 0 ? -errno : (int)result;
}

/* Our own descriptor of a host's event for the caller's stand-in @fd. REPLY_CONTINUE if it is none.
 */
static int host_fd_for(const struct call *call, int fd, int command)
{
	struct emulator *emulator = call->emulator;
	HOLD_LOCK(emulator);
	struct open_event *event = descriptors_identify(emulator, call->thread, fd);
	struct backing *backing;
	int r;

	if (!event || !stand_ins_of_event(emulator->stand_ins, event->id))
		return REPLY_CONTINUE;
	if (command == BPF_LINK_CREATE)
		r = bpf_event_for_program(emulator->kernel, event, &backing);
	else
		r = bpf_event_for_map(emulator->kernel, event, &backing);
	if (r < 0)
		return r;

	const int copy = dup(host_event_fd(backing));

	return copy < 0 ? -errno : copy;
}

static int64_t create_link(const struct call *call, union bpf_attr *attr)
{
	if (attr->link_create.attach_type != BPF_PERF_EVENT)
		return REPLY_CONTINUE;

	AUTO_FD int event = host_fd_for(call, (int)attr->link_create.target_fd, BPF_LINK_CREATE);

	if (event < 0)
		return event;

	AUTO_FD int program = task_copy_fd(call->thread, (int)attr->link_create.prog_fd);

	if (program < 0)
		return program;
	attr->link_create.target_fd = (uint32_t)event;
	attr->link_create.prog_fd = (uint32_t)program;

	AUTO_FD int link = host_bpf(BPF_LINK_CREATE, attr);

	if (link < 0)
		return link;

	const int number = call_return_fd(call, link, true);

	return number < 0 ? number : REPLY_SENT;
}

static bool is_map_of_events(int map)
{
	struct bpf_map_info info = { 0 };
	union bpf_attr attr = { 0 };

	attr.info.bpf_fd = (uint32_t)map;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	return host_bpf(BPF_OBJ_GET_INFO_BY_FD, &attr) == 0 &&
	       info.type == BPF_MAP_TYPE_PERF_EVENT_ARRAY;
}

static int64_t update_map(const struct call *call, union bpf_attr *attr)
{
	AUTO_FD int map = task_copy_fd(call->thread, (int)attr->map_fd);
	uint32_t key;
	int fd;

	if (map < 0 || !is_map_of_events(map) ||
	    call_read_memory(call, attr->key, &key, sizeof(key)) < 0 ||
	    call_read_memory(call, attr->value, &fd, sizeof(fd)) < 0)
		return REPLY_CONTINUE;

	AUTO_FD int event = host_fd_for(call, fd, BPF_MAP_UPDATE_ELEM);

	if (event < 0)
		return event;
	attr->map_fd = (uint32_t)map;
	attr->key = (uintptr_t)&key;
	attr->value = (uintptr_t)&event;
	return host_bpf(BPF_MAP_UPDATE_ELEM, attr);
}

int64_t call_bpf(const struct call *call)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	if (call_read_memory(call, call->args[1], &attr, MIN(call->args[2], sizeof(attr))) < 0)
		return REPLY_CONTINUE;
	if ((int)call->args[0] == BPF_LINK_CREATE)
		return create_link(call, &attr);
	return update_map(call, &attr);
}
