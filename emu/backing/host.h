/* The host's kernel, whose own events back the machine's. */
#pragma once

#include "base/host_cpus.h"
#include "emu/backing/fd_watch.h"
#include "emu/backing/notices.h"
#include "emu/backing/process.h"
#include "emu/event/attr.h"

enum {
	/* The size of each ring that tells of forks, execs and exits, without its first page. */
	TASK_RING_PAGES = 8,
};

/* All that is asked of the host's events and tasks. Tests put a fake host here. */
struct host_ops {
	/* Each of these four gives a negative errno if it fails. */
	int (*open)(const union attr *attr, pid_t task, int cpu, int group_fd, uint64_t flags);
	ssize_t (*read)(int fd, void *data, size_t size);
	int (*ioctl)(int fd, unsigned int command, uint64_t argument);
	int (*set_affinity)(pid_t task, const struct cpuset *cpus);
	void (*close)(int fd);
	/* NULL if it fails. */
	void *(*map)(int fd, size_t size);
	void (*unmap)(void *address, size_t size);
	/* Whether the tasks of an event that has a ring have all ended. */
	bool (*has_hung_up)(int fd);
	uint64_t (*now)(void);

	/* As in process.h. */
	int (*read_status)(pid_t task, struct task_status *ret);
	bool (*runs_own_program)(pid_t task);
	uint64_t (*program_stamp)(pid_t task);
	int (*open_handle)(pid_t task);
	bool (*handle_is_alive)(int handle);
};

struct host {
	const struct host_ops *ops;
	struct host_cpus cpus;
	struct notices notices;
	uint64_t started_at;
	/* If set, the host opens no events for us, and this stands in for them. See usage.h. */
	struct usage *usage;
	int epoll; /* Hears of records in our rings. Negative if nobody waits for those. */

	/* These belong to the other modules of this directory. */
	struct map pmus;
	struct map task_clocks;
	struct watcher watcher;
	enum {
		CPU_EVENTS_UNTRIED,
		CPU_EVENTS_ALLOWED,
		CPU_EVENTS_DENIED
	} cpu_events;
	struct arena arena;
};

/* The real host. */
struct host *host_new(void);
/* From now on every open fails with EPERM, as in a container. */
void host_stop_opening(struct host *host);
/* @host may be NULL. */
void host_free(struct host *host);

/* perf_event_open() itself. Gives the descriptor, or a negative errno. */
int host_open(const union attr *attr, pid_t task, int cpu, int group_fd, uint64_t flags);
/* How long after the start of the run @time is. The workload's phases go by this. */
static inline uint64_t host_run_time(const struct host *host, uint64_t time)
{
	return MAX(time, host->started_at) - host->started_at;
}

/* Whether a seccomp filter answers perf_event_open in place of the kernel. */
bool host_sandbox_refuses_events(void);
/* Whether that result of an open means that this user may have no such event at all. */
bool host_denies(int result);
/* Has host->epoll report @token when @fd has news, until @fd is closed. */
void host_listen(const struct host *host, int fd, uint64_t token);

/* Keeps @task to the host's CPUs that stand in for the machine's @mask. */
int host_pin(const struct host *host, pid_t task, const struct cpuset *mask);

uint64_t host_max_sample_rate(void);
/*
 * What perf_event_mlock_kb must say if a ring for each of @cpus is to fit the host's allowance
 * for this user; 0 if the host's own value will do.
 */
uint64_t host_buffer_allowance_kb(int cpus);
