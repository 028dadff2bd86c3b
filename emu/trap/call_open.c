#include "emu/trap/call_open.h"

#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "emu/kernel/catch_up.h"
#include "emu/kernel/open.h"
#include "emu/trap/descriptors.h"
#include "emu/trap/foreign_tools.h"
#include "emu/trap/rings.h"

/* One call, on its way through the steps below. */
struct open_attempt {
	const struct call *call;
	int pid;
	int group_fd;
	struct open_call fetched;
	struct buf probe_name;
	struct verdict verdict;
};

static void attempt_free(struct open_attempt *attempt)
{
	close_fd(&attempt->fetched.cgroup_fd);
	buf_free(&attempt->probe_name);
}

static bool refuse_unreadable(struct verdict *verdict, int result)
{
	if (result == -EFAULT)
		return refuse(verdict, EFAULT, "the attr can't be read");
	return refuse(verdict, -result, "pmufs may not read this process's memory");
}

static bool fetch_attr(struct open_attempt *attempt)
{
	const struct call *call = attempt->call;
	const struct machine *machine = call->emulator->kernel->state.machine;
	const uint64_t size_address = call->args[0] + offsetof(struct perf_event_attr, size);
	AUTO_FREE uint8_t *bytes = xcalloc(attr_size_limit(), 1);
	uint32_t size = 0;
	int r = call_read_memory(call, size_address, &size, sizeof(size));

	if (size == 0)
		size = ATTR_SIZE_MIN;
	if (r == 0 && size >= ATTR_SIZE_MIN && size <= attr_size_limit())
		r = call_read_memory(call, call->args[0], bytes, size);
	if (r < 0)
		return refuse_unreadable(&attempt->verdict, r);
	memcpy(&attempt->fetched.attr, bytes, sizeof(attempt->fetched.attr));
	if (check_attr_size(machine, bytes, size, &attempt->verdict))
		return true;
	/* Linux tells the caller which size it knows. */
	size = (uint32_t)machine->attr_size;
	call_write_memory(call, size_address, &size, sizeof(size));
	return false;
}

static void fetch_target(struct open_attempt *attempt)
{
	struct open_call *fetched = &attempt->fetched;

	fetched->task = NO_TASK;
	fetched->lacks_cgroup = attempt->pid == -1;
	if (attempt->pid == -1)
		return;
	if (fetched->flags & PERF_FLAG_PID_CGROUP) {
		fetched->cgroup_fd = MAX(task_copy_fd(fetched->caller, attempt->pid), -1);
		return;
	}
	fetched->task = call_task(attempt->call, attempt->pid);
	if (fetched->task < 0) {
		fetched->task_is_missing = true;
		fetched->task = attempt->pid;
	}
}

/* A path is rewritten so that it means to us what it means to the program. */
static void fetch_probe_name(struct open_attempt *attempt)
{
	struct emulator *emulator = attempt->call->emulator;
	struct open_call *fetched = &attempt->fetched;
	AUTO_BUF struct buf text = { 0 };

	emulator_lock(emulator);

	const enum probe_target target = open_probe_target(emulator->kernel, &fetched->attr);

	emulator_unlock(emulator);
	if (target == PROBE_NOTHING)
		return;
	fetched->probe_error =
		-call_read_string(attempt->call, fetched->attr.perf.config1, PATH_MAX, &text);

	const char *name = buf_text(&text);
	const char *in_own_directory = startswith(name, "/proc/self/");

	if (target == PROBE_FUNCTION || !*name)
		buf_puts(&attempt->probe_name, name);
	else if (in_own_directory)
		buf_printf(&attempt->probe_name, "/proc/%d/%s", fetched->caller, in_own_directory);
	else if (*name == '/')
		buf_printf(&attempt->probe_name, "/proc/%d/root%s", fetched->caller, name);
	else
		buf_printf(&attempt->probe_name, "/proc/%d/cwd/%s", fetched->caller, name);
	fetched->probe_name = buf_text(&attempt->probe_name);
}

static struct open_event *try_open(struct open_attempt *attempt)
{
	struct emulator *emulator = attempt->call->emulator;
	struct open_call *fetched = &attempt->fetched;
	const struct open_event *group = NULL;

	catch_up_on_tasks(emulator->kernel);
	fetched->has_group_fd = attempt->group_fd != -1;
	if (fetched->has_group_fd)
		group = descriptors_identify(emulator, fetched->caller, attempt->group_fd);
	fetched->group_id = group ? group->id : 0;
	attempt->verdict = (struct verdict){ 0 };
	return open_event(emulator->kernel, fetched, &attempt->verdict);
}

/* Gives our descriptor for the new event, and its id; or a negative errno. */
static int open_descriptor(struct open_attempt *attempt, uint64_t *id)
{
	struct emulator *emulator = attempt->call->emulator;
	HOLD_LOCK(emulator);

	descriptors_prepare(emulator);
	if (attempt->fetched.flags & PERF_FLAG_FD_OUTPUT)
		rings_look_for(emulator, attempt->call->thread);

	struct open_event *event = try_open(attempt);

	/* We hear of a close a moment after it has returned. */
	if (!event && attempt->fetched.was_crowded_out) {
		descriptors_await_closes(emulator);
		event = try_open(attempt);
	}
	if (!event)
		return -attempt->verdict.error;

	int fd;

	if (open_passes_through(event))
		fd = kernel_pass_through(emulator->kernel, event);
	else
		fd = descriptors_make_stand_in(emulator, event);
	*id = event->id;
	if (fd < 0) {
		kernel_close_event(emulator->kernel, event);
		refuse(&attempt->verdict, -fd, "pmufs can't make a descriptor for it");
	}
	return fd;
}

/* If the caller never gets the descriptor, closing ours closes the event. */
static int open_and_deliver(struct open_attempt *attempt)
{
	const struct call *call = attempt->call;
	uint64_t id = 0;
	AUTO_FD int fd = open_descriptor(attempt, &id);

	if (fd < 0)
		return fd;

	/* The program can't use the event before we have noted where it is. */
	HOLD_LOCK(call->emulator);
	const int number = call_return_fd(call, fd, attempt->fetched.flags & PERF_FLAG_FD_CLOEXEC);

	if (number < 0)
		refuse(&attempt->verdict, -number, "the program has no free descriptor");
	else
		descriptors_note_place(call->emulator,
				       kernel_find_event(call->emulator->kernel, id), call->thread,
				       number);
	close_fd(&fd);
	return number;
}

static void report(const struct open_attempt *attempt, int result)
{
	const struct observer *observer = &attempt->call->emulator->observer;
	const struct open_call *fetched = &attempt->fetched;
	const struct pmu *pmu = attempt->verdict.event.pmu;
	const struct open_record record = {
		.attr = &fetched->attr,
		.pmu = pmu,
		.config = pmu ? attempt->verdict.event.config : attr_config(&fetched->attr),
		.caller = fetched->caller,
		.pid = attempt->pid,
		.cpu = fetched->cpu,
		.group_fd = attempt->group_fd,
		.flags = fetched->flags,
		.result = result,
		.why = result < 0 ? attempt->verdict.why : "",
		.synthetic_fields = result >= 0 ? payload_plan_of(&attempt->verdict).fields : 0,
		.is_synthetic = result >= 0 && pmu && !pmu->def->driver.host,
	};

	if (observer->opened)
		observer->opened(observer->data, &record);
}

int64_t call_open(const struct call *call)
{
	AUTO(attempt_free)
	struct open_attempt attempt = {
		.call = call,
		.pid = (int)call->args[1],
		.group_fd = (int)call->args[3],
		.fetched = { .caller = call->thread,
			     .cpu = (int)call->args[2],
			     .flags = call->args[4],
			     .cgroup_fd = -1 },
	};
	const bool has_attr =
		check_open_flags(attempt.fetched.flags, &attempt.verdict) && fetch_attr(&attempt);

	if (has_attr) {
		fetch_target(&attempt);
		fetch_probe_name(&attempt);
		if (attempt.fetched.attr.perf.type == PERF_TYPE_RAW)
			foreign_tools_check_program(call);
	}
	pthread_mutex_lock(&call->emulator->open_lock);

	const int result = has_attr ? open_and_deliver(&attempt) : -attempt.verdict.error;

	/* A caller that was interrupted or killed never learns of this attempt. */
	if (result >= 0 || call_is_pending(call))
		report(&attempt, result);
	pthread_mutex_unlock(&call->emulator->open_lock);
	return result < 0 ? result : REPLY_SENT;
}
