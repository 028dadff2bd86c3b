/* The state of the emulated kernel, and what its parts offer each other. One lock guards it. */
#pragma once

#include <linux/seccomp.h>

#include "emu/kernel/affinity.h"
#include "emu/kernel/observer.h"
#include "emu/backing/fd_watch.h"
#include "emu/trap/tracee.h"

struct held;

struct helds {
	struct held **at;
	size_t n;
	size_t room;
};

/* A number that grows on the host, less what grew while the event was off its counter. */
struct tally {
	uint64_t raw;
	long double missed;
};

/* An event that a program has open. */
struct held {
	struct event_spec event;
	struct source source;
	struct watch watch;
	size_t index;        /* In kernel->events. */
	VEC(int) numbers;    /* Descriptors at which it was seen. */
	pid_t owner;         /* The process where it was last seen... */
	int number;          /* ...and its descriptor there. */
	struct held *leader; /* Itself, if it is one. */
	bool is_muted;       /* Its count stays zero. */
	bool is_silent;      /* It never samples. */
	bool is_hardware;    /* The host's event may offer RDPMC. */
	bool was_denied;     /* The host refused its event. */
	bool in_error;

	uint64_t id;
	uint64_t lost;
	struct tally time_enabled; /* It stands still in the error state. */
	struct tally value;
	struct tally time_running;
	uint64_t clock_mark; /* In a clocked group: when it was last brought up to date. */

	/* Only a leader's: */
	struct helds members; /* Itself, then its siblings. */
	struct domain *domain;
	double share;    /* Of the time since it was last settled. */
	bool has_share;  /* It has been through the schedule since it was enabled. */
	bool streams;    /* Its group writes records, and so is on one CPU of the host. */
	bool is_parked;  /* Another CPU's twin is writing those records; the host's event is off. */
	bool is_clocked; /* We keep its time, and the host counts nothing. */
};

/* The groups that compete for one PMU, on one CPU or for one task. */
struct domain {
	struct domain_key {
		const struct pmu *pmu;
		pid_t task;
		int cpu; /* ANY_CPU for a task's. */
	} key;
	int cpu; /* Where it is now. A task may be gone by the time that it is read. */
	struct helds leaders;
	uint64_t changed_at; /* 0 while its shares are up to date. */
	uint64_t rotating_since;
	size_t next_check;
	bool is_contended;
	bool is_busy; /* It is in kernel->busy. */
};

struct domains {
	struct domain **at;
	size_t n;
	size_t room;
};

struct kernel {
	const struct machine *machine;
	struct machine_state state;
	struct observer observer;
	bool unprivileged;
	int listener;
	int floor; /* Events get descriptors from here up. */
	int namespaces;

	struct host host;
	struct targets targets;
	struct watcher watcher;
	struct affinities affinities;
	struct arena arena;

	/* Our copy of the event that was read last. It keeps that open, so it goes at the next
	 * tick. */
	struct {
		struct held *held;
		int copy;
	} last_read;

	struct helds events;
	size_t next_sweep;
	size_t host_clocks; /* CPU-wide events that the host is counting. */
	uint64_t last_id;
	VEC(struct helds) by_number;

	struct map domains;
	struct domains cpu_domains;
	struct domains task_domains;
	struct domains busy; /* Changed or contended: these need the tick. */
	size_t next_busy;
	struct map claims;  /* Which of the machine's CPUs a process sees a host's CPU as. */
	struct map faults;  /* By rule: how many opens it has matched. */
	struct map notices; /* Each is given once. */
};

/* A trapped system call. */
struct call {
	uint64_t id;
	pid_t thread;
	int number;
	uint64_t args[6];
};

/* A handler's result is a value, a negative errno, or one of these. */
enum {
	REPLY_CONTINUE = INT32_MIN, /* The host's kernel takes the call as it is. */
	REPLY_SENT,
};

/* call.c */
PRINTF_LIKE(2, 3) void kernel_notice(struct kernel *kernel, const char *format, ...);
/* Answers the call with a new descriptor, from @lowest up, for our @fd. Gives its number. */
int call_return_fd(struct kernel *kernel, const struct call *call, int fd, int lowest,
		   bool cloexec);
/* target_read() and target_write() for the caller, with a notice where we are barred. */
int call_read_memory(struct kernel *kernel, const struct call *call, uint64_t address, void *data,
		     size_t size);
int call_write_memory(struct kernel *kernel, const struct call *call, uint64_t address,
		      const void *data, size_t size);
bool call_is_pending(const struct kernel *kernel, const struct call *call);
/* The task that the caller means by @pid, or a negative errno. */
pid_t call_task(struct kernel *kernel, const struct call *call, pid_t pid);

/* call_*.c */
int64_t call_open(struct kernel *kernel, const struct call *call);
int64_t call_read(struct kernel *kernel, const struct call *call);
void forget_last_read(struct kernel *kernel);
int64_t call_readv(struct kernel *kernel, const struct call *call);
int64_t call_ioctl(struct kernel *kernel, const struct call *call);
int64_t call_dup(struct kernel *kernel, const struct call *call);
int64_t call_dup_onto(struct kernel *kernel, const struct call *call);
int64_t call_fcntl(struct kernel *kernel, const struct call *call);
int64_t call_mmap(struct kernel *kernel, const struct call *call);
int64_t call_get_affinity(struct kernel *kernel, const struct call *call);
int64_t call_set_affinity(struct kernel *kernel, const struct call *call);

/* held.c */
void helds_remove(struct helds *list, const struct held *held);
/* Takes over the new @held, whose watch has started, as a member of @leader's group or its own. */
void held_add(struct kernel *kernel, struct held *held, struct held *leader, int cpu);
void held_seen_at(struct kernel *kernel, struct held *held, pid_t thread, int number);
/* The event behind a descriptor of @thread, and our own copy of that in *@copy; or NULL. */
struct held *held_identify(struct kernel *kernel, pid_t thread, int number, int *copy);
/* Our own descriptor for the event, or -1 if it is no longer where it was last seen. */
int held_reach(struct kernel *kernel, const struct held *held);
/* Frees the event if its last descriptor was closed, and says whether it did. */
bool held_reap(struct kernel *kernel, struct held *held);
/* The same for the other members of the group that the open @held is in. */
void group_reap(struct kernel *kernel, const struct held *held);
/* The same for a few events, in rotation. */
void held_sweep(struct kernel *kernel);
void helds_free(struct kernel *kernel);

static inline bool held_is_on(const struct held *held)
{
	return (held->event.enabled || held->event.awaits_exec) && !held->in_error;
}

/* backing.c */
/* Gives the descriptor for @held, or -1 after a refusal. @pid and @flags are as for the host's
 * call. */
int backing_open(struct kernel *kernel, struct held *held, const struct held *leader, int group_fd,
		 pid_t process, int pid, uint64_t flags, struct verdict *verdict);
/* Notes that @process sees a host's CPU through the accepted @held. */
void backing_claim(struct kernel *kernel, const struct held *held, pid_t process);
/* The period at which the host samples for @period of the machine's event. */
uint64_t backing_period(const struct held *held, uint64_t period);
/* Parks or wakes a task's streaming group, now that the task may run on @mask. */
void backing_follow(struct kernel *kernel, struct held *leader, const struct cpuset *mask);

/* count.c */
/* Brings the tallies that a read of @fd shows up to date, at the group's share. */
int count_settle(struct held *held, int fd);
void count_settle_group(struct kernel *kernel, const struct held *leader);
/* Writes the record that a read gives: read_size() bytes. */
void count_record(const struct held *held, uint64_t *words);

/* domain.c */
void domain_join(struct kernel *kernel, struct held *leader, int cpu);
void domain_leave(struct kernel *kernel, struct held *leader);
/* Its groups have changed. The shares follow at the next read, or once it is quiet. */
void domain_touch(struct kernel *kernel, struct domain *domain);
/* Makes the share of the open @held's group right, for a read. */
void domain_refresh(struct kernel *kernel, const struct held *held);
/* Schedules anew, for one task or, with NO_TASK, for everybody. */
void domains_update(struct kernel *kernel, pid_t task);
/* Warns if events that @task has inherited would count differently on @cpu. */
void domains_warn_of_heir(struct kernel *kernel, pid_t task, int cpu);
void domains_tick(struct kernel *kernel);
/* Whether @event overlaps an open one of its PMU. */
bool domain_has_overlap(struct kernel *kernel, const struct event_spec *event);
void domains_free(struct kernel *kernel);

enum {
	TICK_MS = 5
};
