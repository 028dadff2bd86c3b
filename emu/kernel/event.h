/* An event that a program has open: Linux's struct perf_event. */
#pragma once

#include "emu/backing/backing.h"
#include "emu/backing/count_source.h"
#include "emu/kernel/open_check.h"
#include "emu/kernel/payload_plan.h"
#include "emu/kernel/task.h"

enum event_switch {
	EVENT_OFF,
	EVENT_ON,
	EVENT_FAILED, /* Linux's error state: it is pinned and lost its counter. */
};

/* What enable_on_exec has done so far. */
enum exec_state {
	EXEC_IGNORED,
	EXEC_AWAITED,
	EXEC_IN_CHILD, /* A child's exec has enabled the copy that it inherited, but not this one.
			*/
};

enum count_mode {
	COUNT_FROM_SOURCE,
	COUNT_ZERO,    /* A fault is staged. */
	COUNT_UNKNOWN, /* The host refuses its event, and no clock can tell its count. */
};

/* Who writes its samples and other records. */
enum record_path {
	RECORDS_NONE,
	RECORDS_BY_PMUFS, /* A sampler takes the host's, and puts them in the machine's terms. */
	RECORDS_BY_HOST,  /* The host's kernel, straight into a ring that the program maps. */
};

DEFINE_VEC(event_list, struct open_event *);
DEFINE_VEC(event_ids, uint64_t);

/* The last answer of context_share_on(), and what it depends on. */
struct known_share {
	uint64_t version;
	int64_t rotations;
	int cpu;
	double share;
};

struct open_event {
	uint64_t id; /* The key by which the kernel finds it. */
	uint64_t
		shown_id; /* What the program is told: the host's, if the host's records show it. */
	struct event_spec spec;
	struct task *task;  /* NULL if it counts a CPU. */
	struct task *owner; /* The thread that opened it. */
	enum event_switch state;
	enum exec_state exec;

	struct open_event *leader; /* Itself, if it is one. */
	struct event_list members; /* Only a leader's: itself, then its siblings. */
	size_t position; /* How many had joined the group before it, closed ones included. */
	size_t joined;   /* Only a leader's: how many siblings have ever joined. */
	struct pmu_context *context;
	struct known_share known_share;

	/* How the host backs it. */
	struct count_source source;
	enum count_mode count_mode;
	enum record_path records;
	struct payload_plan payload;
	bool never_samples; /* A fault is staged. */
	bool shows_load;    /* It counts a CPU, but only while tasks run there. See cpu_load.h. */
	bool was_denied;    /* The host refused its event, so it follows the wall clock. */
	bool in_host_group; /* Its leader's records are the host's, and it joined that group there.
			     */
	bool is_alias;      /* Another event stands for its host CPU. See cpu_claim.h. */
	int cgroup_fd;      /* Or -1. */
	char *probe_name;
	char *filter;

	/* Its ring. */
	bool has_ring;             /* The program has mapped its stand-in. */
	uint64_t output_id;        /* The event whose ring it writes to instead, or 0. */
	long double sampled_count; /* What its samples have shown under PERF_SAMPLE_READ. */
	double sample_credit; /* Each of the host's samples adds its share, and 1 buys a sample. */
	int overflows_left;   /* Before it disables itself. 0 sets no limit. */

	/* Each of these belongs to the module of its name. */
	struct count *count;
	struct cpu_claim *cpu_claim;
	struct sampler *sampler;
};

/* Whether its count is made from another event's. */
bool event_is_emulated(const struct open_event *event);
/* Whether it, or a copy that a child inherited, is enabled. */
bool event_is_on(const struct open_event *event);
/* Whether it counts now or from the next exec, as far as it and its leader are switched. */
enum backing_start event_start(const struct open_event *event);
/* Whether the host's event watches one CPU of the host, and not a task wherever that runs. */
bool event_is_on_one_host_cpu(const struct open_event *event);

/* The PMU whose counters the group of @event needs: that of its hardware members, if any. */
const struct pmu *group_pmu(const struct open_event *event);
/* Whether the group of @event can run on the machine's @cpu. */
bool group_runs_on(const struct open_event *event, const struct cpuset *online, int cpu);

void event_set_state(struct open_event *event, enum event_switch state);
