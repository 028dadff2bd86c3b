#include "emu/kernel/cpu_load.h"

#include <unistd.h>

#include "base/time.h"
#include "emu/backing/backing_open.h"
#include "emu/backing/clock.h"

/* A tool reads thousands of events in a row, and one look at the host's clocks serves many. */
#define FRESH_NS (100 * NS_PER_US)

struct team {
	struct team *parent; /* Whose clock counts these tasks too, or NULL. */
	struct backing *clock;
	uint64_t last_reading;
	int64_t unplaced; /* Its own time that is on no CPU yet. Unequal readings can make it < 0.
			   */
	struct cpuset cpus;
	bool is_pinned; /* It has one CPU. */
	size_t members;
};

struct cpu_time {
	uint64_t busy;
	uint64_t busy_lately; /* The part of @busy that was added at @added_at. */
	uint64_t added_at;
};

struct cpu_load {
	struct host *host;
	struct tasks *tasks;
	struct cpu_time *cpus;
	VEC(struct team *) teams;
	struct map by_task; /* From a task's serial to its team. */
	struct task_list members;
	size_t backings;
	uint64_t settled_at;
};

struct cpu_load *cpu_load_new(struct host *host, struct tasks *tasks, int cpu_limit)
{
	struct cpu_load *load = xcalloc(1, sizeof(*load));

	load->host = host;
	load->tasks = tasks;
	load->cpus = xcalloc((size_t)cpu_limit, sizeof(*load->cpus));
	return load;
}

void cpu_load_free(struct cpu_load *load)
{
	free(load->cpus);
	free(load->teams.at);
	free(load->members.at);
	map_free(&load->by_task);
	free(load);
}

static void add_time(struct cpu_time *cpu, uint64_t time, uint64_t now)
{
	if (cpu->added_at != now)
		cpu->busy_lately = 0;
	cpu->added_at = now;
	cpu->busy_lately += time;
	cpu->busy += time;
}

/* A team runs on its first CPU. Where that is full, it goes on to the next ones. */
static void place_time(struct cpu_load *load, struct team *team, uint64_t now)
{
	const uint64_t elapsed = now - load->settled_at;

	if (team->unplaced <= 0)
		return;

	uint64_t left = (uint64_t)team->unplaced;

	team->unplaced = 0;
	CPUSET_EACH(number, &team->cpus) {
		struct cpu_time *cpu = &load->cpus[number];
		const uint64_t taken = cpu->added_at == now ? cpu->busy_lately : 0;
		const uint64_t time = MIN(left, elapsed - MIN(taken, elapsed));

		add_time(cpu, time, now);
		left -= time;
		if (left == 0)
			return;
	}

	/* The clocks were read a moment after @now, so this much belongs to the next turn. */
	team->unplaced = (int64_t)MIN(left, MAX(elapsed, FRESH_NS));
}

static void read_team(struct team *team, uint64_t now)
{
	struct reading reading;

	if (backing_read(team->clock, now, &reading) < 0 || reading.value < team->last_reading)
		return;

	const int64_t growth = (int64_t)(reading.value - team->last_reading);

	team->last_reading = reading.value;
	team->unplaced += growth;
	if (team->parent)
		team->parent->unplaced -= growth;
}

static void settle(struct cpu_load *load, uint64_t now)
{
	if (now <= load->settled_at)
		return;
	VEC_EACH(team, &load->teams)
		read_team(*team, now);

	/* Those that have no choice come first. */
	VEC_EACH(team, &load->teams)
		if ((*team)->is_pinned)
			place_time(load, *team, now);
	VEC_EACH(team, &load->teams)
		if (!(*team)->is_pinned)
			place_time(load, *team, now);
	load->settled_at = now;
}

static struct team *team_of(const struct cpu_load *load, const struct task *task)
{
	return map_get_bytes(&load->by_task, &task->serial, sizeof(task->serial));
}

static void join(struct cpu_load *load, struct team *team, struct task *task)
{
	team->members++;
	map_put_bytes(&load->by_task, &task->serial, sizeof(task->serial), team);
	VEC_PUSH(&load->members, task_hold(task));
}

/* The clock of an empty team counts only what those below it do, so they move up. */
static void leave(struct cpu_load *load, struct task *task)
{
	struct team *team = team_of(load, task);

	map_remove_bytes(&load->by_task, &task->serial, sizeof(task->serial));
	VEC_REMOVE(&load->members, task);
	task_release(task);
	if (--team->members > 0)
		return;
	VEC_EACH(other, &load->teams)
		if ((*other)->parent == team)
			(*other)->parent = team->parent;
	VEC_REMOVE(&load->teams, team);
	backing_free(team->clock);
	free(team);
}

static void set_cpus(const struct cpu_load *load, struct team *team, const struct task *task)
{
	tasks_usable_cpus(load->tasks, task, &team->cpus);
	team->is_pinned = cpuset_count(&team->cpus) == 1;
}

/* A team for @task, which has yet to join it. NULL if the host refuses its clock. */
static struct team *add_team(struct cpu_load *load, const struct task *task, struct team *parent)
{
	const struct backing_request request = {
		.attr.perf = { .type = PERF_TYPE_SOFTWARE,
			       .config = PERF_COUNT_SW_TASK_CLOCK,
			       .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
					      PERF_FORMAT_TOTAL_TIME_RUNNING,
			       .inherit = 1,
			       /* It counts the kernel's time all the same, and any user may open
				  it. */
			       .exclude_kernel = 1,
			       .exclude_hv = 1 },
		.start = BACKING_RUNNING,
		.task = task->id,
		.task_serial = task->serial,
		.cpu = ANY_CPU,
	};
	struct backing *clock;

	if (backing_open(load->host, &request, &clock) < 0)
		return NULL;

	struct team *team = xcalloc(1, sizeof(*team));

	team->parent = parent;
	team->clock = clock;
	set_cpus(load, team, task);
	VEC_PUSH(&load->teams, team);
	return team;
}

/* Appends every thread of every process below our own, on the heap. */
static void list_program_tasks(struct task_ids *threads)
{
	AUTO_VEC struct task_ids own_threads = { 0 };
	AUTO_VEC struct task_ids processes = { 0 };

	task_list_threads(getpid(), &own_threads);
	VEC_EACH(thread, &own_threads)
		task_list_children(*thread, &processes);
	for (size_t i = 0; i < processes.n; i++) {
		const size_t first = threads->n;

		task_list_threads(processes.at[i], threads);
		for (size_t j = first; j < threads->n; j++)
			task_list_children(threads->at[j], &processes);
	}
}

/* The list is whole before the first clock opens, or a new child could be counted twice. */
static void start_counting(struct cpu_load *load)
{
	AUTO_VEC struct task_ids ids = { 0 };

	list_program_tasks(&ids);
	load->settled_at = load->host->ops->now();
	VEC_EACH(id, &ids) {
		struct task *task = tasks_get(load->tasks, *id);

		if (!task || team_of(load, task))
			continue;
		tasks_follow(load->tasks, task);

		struct team *team = add_team(load, task, NULL);

		if (team)
			join(load, team, task);
	}
}

static void stop_counting(struct cpu_load *load)
{
	while (load->members.n > 0)
		leave(load, load->members.at[load->members.n - 1]);
}

void cpu_load_enter_fork(struct cpu_load *load, const struct task *creator, struct task *child)
{
	struct team *team = creator ? team_of(load, creator) : NULL;

	if (team)
		join(load, team, child);
}

void cpu_load_enter_exit(struct cpu_load *load, struct task *task, uint64_t now)
{
	const struct team *team = team_of(load, task);

	if (!team)
		return;
	if (team->members == 1)
		settle(load, now);
	leave(load, task);
}

void cpu_load_follow_task(struct cpu_load *load, struct task *task, uint64_t now)
{
	struct team *team = team_of(load, task);
	struct cpuset cpus;

	if (!team)
		return;
	tasks_usable_cpus(load->tasks, task, &cpus);
	if (cpuset_equal(&cpus, &team->cpus))
		return;
	settle(load, now);
	if (team->members == 1) {
		set_cpus(load, team, task);
		return;
	}

	/* Without a clock of its own, its time stays with the others'. */
	struct team *own = add_team(load, task, team);

	if (!own)
		return;
	team->members--;
	own->members++;
	map_put_bytes(&load->by_task, &task->serial, sizeof(task->serial), own);
}

struct load_backing {
	struct backing backing;
	struct cpu_load *load;
	int cpu;
	struct backing *wall;
	bool is_running;
	uint64_t busy_at_start;
	uint64_t total; /* Of the earlier runs. */
};

static uint64_t busy_time(const struct load_backing *backing, uint64_t now)
{
	if (now >= backing->load->settled_at + FRESH_NS)
		settle(backing->load, now);
	return backing->load->cpus[backing->cpu].busy;
}

static int read_load(struct backing *base, uint64_t now, struct reading *ret)
{
	const struct load_backing *backing = (struct load_backing *)base;
	const int r = backing_read(backing->wall, now, ret);

	ret->value = backing->total;
	if (backing->is_running)
		ret->value += busy_time(backing, now) - backing->busy_at_start;
	return r;
}

static int set_load_running(struct backing *base, bool running, uint64_t now)
{
	struct load_backing *backing = (struct load_backing *)base;

	if (running && !backing->is_running)
		backing->busy_at_start = busy_time(backing, now);
	if (!running && backing->is_running)
		backing->total += busy_time(backing, now) - backing->busy_at_start;
	backing->is_running = running;
	return backing_set_running(backing->wall, running, now);
}

static int ioctl_load(struct backing *base, unsigned int command, uint64_t argument)
{
	return backing_ioctl(((struct load_backing *)base)->wall, command, argument);
}

static void free_load_backing(struct backing *base)
{
	struct load_backing *backing = (struct load_backing *)base;

	if (--backing->load->backings == 0)
		stop_counting(backing->load);
	backing_free(backing->wall);
	free(backing);
}

static const struct backing_ops load_ops = {
	.kind = BACKING_CLOCK,
	.read = read_load,
	.set_running = set_load_running,
	.ioctl = ioctl_load,
	.free = free_load_backing,
};

struct backing *cpu_load_open(struct cpu_load *load, int cpu, enum backing_start start)
{
	if (load->backings == 0)
		start_counting(load);
	if (load->backings == 0 && load->teams.n == 0)
		return NULL;

	struct load_backing *backing = xcalloc(1, sizeof(*backing));

	*backing = (struct load_backing){ .backing = { .ops = &load_ops, .host = load->host },
					  .load = load,
					  .cpu = cpu,
					  .wall = clock_open_wall(load->host, BACKING_STOPPED) };
	load->backings++;
	set_load_running(&backing->backing, start == BACKING_RUNNING, load->host->ops->now());
	return &backing->backing;
}
