/* The backings, and the emulated kernel on top of them, against a fake host. */
#include <sys/ioctl.h>

#include "base/time.h"
#include "emu/kernel/affinity.h"
#include "emu/kernel/catch_up.h"
#include "emu/kernel/control.h"
#include "emu/kernel/open.h"
#include "tests/unit/fake_host.h"
#include "tests/unit/loading.h"

enum {
	TOOL = 1,
	PARENT = 2,
	CHILD = 3,
	GRANDCHILD = 4,

	CORE_TYPE = 4,
	FROM_CLOCK = 1,
	FROM_FAULTS = 2,
};

#define MS NS_PER_MS
#define ATTR(event, ...) \
	((union attr){ .perf = { .type = CORE_TYPE, .config = (event), __VA_ARGS__ } })

static struct host *host;
static struct kernel *kernel;

static int set_up(void **state)
{
	static const struct record_sink no_sink;

	(void)state;
	host = fake_host_new();
	kernel = kernel_new(load("[machine]\ncores = 4\n"
				 "[pmu cpu]\ncontext = core\ntype = 4\ncounters = 2\n"
				 "format/event = config:0-7\n"
				 "events/ticks = event=1\ncount.ticks = 2 * task-clock\n"
				 "events/misses = event=2\ncount.misses = 3 * page-faults\n"),
			    host, &no_sink);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	kernel_free(kernel);
	host_free(host);
	assert_int_equal(fake_open_counters(), 0);
	return 0;
}

static struct open_event *open_on(pid_t task, int cpu, union attr attr,
				  const struct open_event *leader)
{
	struct open_call call = {
		.attr = attr, .caller = TOOL, .task = task, .cpu = cpu, .cgroup_fd = -1
	};
	struct verdict verdict = { 0 };

	call.attr.perf.read_format =
		PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	call.has_group_fd = leader != NULL;
	call.group_id = leader ? leader->id : 0;
	catch_up_on_tasks(kernel);

	struct open_event *event = open_event(kernel, &call, &verdict);

	assert_string_equal(verdict.why, "");
	return event;
}

static struct read_values values_of(struct open_event *event)
{
	uint64_t words[3];

	catch_up_on_tasks(kernel);
	assert_int_equal(kernel_read(kernel, event, words, sizeof(words)), sizeof(words));
	return read_format_get(event->spec.attr.perf.read_format, words, 0);
}

static void command(struct open_event *event, unsigned int request)
{
	assert_int_equal(control_command(kernel, event, request, 0), 0);
}

static void move(pid_t task, int cpu)
{
	struct cpuset mask = { 0 };

	cpuset_add(&mask, cpu);
	catch_up_on_tasks(kernel);
	assert_int_equal(affinity_set(kernel, task, &mask), 0);
}

static int first_cpu_of(pid_t task)
{
	struct cpuset mask;

	catch_up_on_tasks(kernel);
	tasks_usable_cpus_of(kernel->tasks, task, &mask);
	return cpuset_next(&mask, 0);
}

TEST(the_clocks_of_one_task_share_one_event_of_the_host)
{
	struct open_event *first = open_on(PARENT, ANY_CPU, ATTR(FROM_CLOCK), NULL);

	fake_run(PARENT, 5 * MS);

	struct open_event *second = open_on(PARENT, ANY_CPU, ATTR(FROM_CLOCK), NULL);

	fake_run(PARENT, 2 * MS);
	command(first, PERF_EVENT_IOC_DISABLE);
	fake_run(PARENT, 1 * MS);
	assert_int_equal(fake_open_counters(), 1);
	assert_int_equal(values_of(first).value, 14 * MS);
	assert_int_equal(values_of(second).value, 6 * MS);
}

TEST(a_sibling_counts_only_while_its_leader_is_enabled)
{
	struct open_event *leader = open_on(PARENT, ANY_CPU, ATTR(FROM_CLOCK, .disabled = 1), NULL);
	struct open_event *sibling = open_on(PARENT, ANY_CPU, ATTR(FROM_FAULTS), leader);

	fake_run(PARENT, 5 * MS);
	command(leader, PERF_EVENT_IOC_ENABLE);
	fake_run(PARENT, 1 * MS);
	assert_int_equal(values_of(sibling).value, 3000);
	command(sibling, PERF_EVENT_IOC_RESET);
	assert_int_equal(values_of(sibling).value, 0);
	assert_int_equal(values_of(sibling).enabled, 1 * MS);
}

TEST(a_count_follows_its_share_of_the_counters)
{
	struct open_event *events[4];

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = open_on(PARENT, ANY_CPU, ATTR(FROM_CLOCK), NULL);
	fake_run(PARENT, 8 * MS);
	assert_int_equal(values_of(events[0]).running, 4 * MS);
	kernel_close_event(kernel, events[2]);
	kernel_close_event(kernel, events[3]);
	values_of(events[0]);
	fake_run(PARENT, 2 * MS);
	assert_int_equal(values_of(events[0]).running, 6 * MS);
	assert_int_equal(values_of(events[0]).value, 12 * MS);
}

TEST(a_host_that_hides_its_kernel_gives_the_rest_with_a_notice)
{
	fake_refuse_kernel();

	struct open_event *event = open_on(PARENT, ANY_CPU, ATTR(FROM_FAULTS), NULL);

	fake_run(PARENT, 1 * MS);
	assert_int_equal(values_of(event).value, 3000);
	assert_has(notices_take(&host->notices), "bars watching its kernel");
}

TEST(a_host_that_refuses_events_leaves_the_wall_clock)
{
	fake_refuse_all();

	struct open_event *event = open_on(PARENT, ANY_CPU, ATTR(FROM_CLOCK), NULL);

	fake_run(CHILD, 5 * MS);
	assert_in_range(values_of(event).value, 10 * MS, 11 * MS);
	assert_has(notices_take(&host->notices), "counts follow the wall clock");
	values_of(event);
	assert_null(notices_take(&host->notices));
}

TEST(an_event_waits_for_the_exec)
{
	struct open_event *event = open_on(
		PARENT, ANY_CPU, ATTR(FROM_CLOCK, .disabled = 1, .enable_on_exec = 1), NULL);

	move(PARENT, 2);
	fake_run(PARENT, 5 * MS);
	assert_int_equal(values_of(event).value, 0);
	fake_exec(PARENT);
	fake_run(PARENT, 1 * MS);
	assert_int_equal(values_of(event).value, 2 * MS);
}

TEST(an_inherited_event_counts_each_task_only_on_its_cpu)
{
	struct open_event *on_first = open_on(PARENT, 0, ATTR(FROM_FAULTS, .inherit = 1), NULL);
	struct open_event *on_last = open_on(PARENT, 3, ATTR(FROM_FAULTS, .inherit = 1), NULL);

	fake_fork(PARENT, CHILD);
	fake_run(CHILD, 1 * MS);
	move(CHILD, 3);
	fake_fork(CHILD, GRANDCHILD);
	fake_run(CHILD, 2 * MS);
	move(CHILD, 0);
	fake_run(CHILD, 4 * MS);
	fake_run(GRANDCHILD, 8 * MS);
	fake_exit(GRANDCHILD);
	fake_run(PARENT, 16 * MS);
	assert_int_equal(values_of(on_first).value, 3 * 21000);
	assert_int_equal(values_of(on_last).value, 3 * 10000);
	fake_exit(CHILD);
	catch_up_on_tasks(kernel);
	assert_int_equal(fake_open_counters(), 2);
}

TEST(a_mask_passes_to_later_children_and_not_to_a_reused_id)
{
	move(PARENT, 2);
	fake_fork(PARENT, CHILD);
	move(PARENT, 3);
	fake_exit(PARENT);
	fake_fork(CHILD, GRANDCHILD);
	assert_int_equal(first_cpu_of(GRANDCHILD), 2);
	fake_fork(TOOL, PARENT);
	assert_int_equal(first_cpu_of(PARENT), 0);
}

int main(void)
{
#define ON_FAKE_HOST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		ON_FAKE_HOST(the_clocks_of_one_task_share_one_event_of_the_host),
		ON_FAKE_HOST(a_sibling_counts_only_while_its_leader_is_enabled),
		ON_FAKE_HOST(a_count_follows_its_share_of_the_counters),
		ON_FAKE_HOST(a_host_that_hides_its_kernel_gives_the_rest_with_a_notice),
		ON_FAKE_HOST(a_host_that_refuses_events_leaves_the_wall_clock),
		ON_FAKE_HOST(an_event_waits_for_the_exec),
		ON_FAKE_HOST(an_inherited_event_counts_each_task_only_on_its_cpu),
		ON_FAKE_HOST(a_mask_passes_to_later_children_and_not_to_a_reused_id),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
