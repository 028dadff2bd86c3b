#include "emu/machine/knob.h"
#include "tests/unit/loading.h"

#define CPU "devices/system/cpu/"
#define NODE "devices/system/node/"

TEST(lists_and_masks_are_written_as_the_kernel_does)
{
	AUTO_BUF struct buf text = { 0 };
	struct cpuset set;
	struct error err;

	assert_int_equal(cpuset_parse("8, 0-2,3,32-33", &set, &err), 0);
	cpuset_print_list(&set, &text);
	buf_putc(&text, ' ');
	cpuset_print_mask(&set, 40, &text);
	assert_string_equal(text.data, "0-3,8,32-33 03,0000010f");
	assert_int_equal(cpuset_parse("63-16383", &set, &err), 0);
	assert_int_equal(cpuset_count(&set), 16321);
	assert_int_equal(cpuset_parse("16384", &set, &err), -ERANGE);
	assert_int_equal(cpuset_parse("3-1", &set, &err), -EINVAL);
}

TEST(threads_are_numbered_spread_or_adjacent)
{
	load("[machine]\nsockets = 2\ncores = 2\nthreads = 2");
	assert_string_equal(content_of(CPU "cpu1/topology/thread_siblings_list"), "1,5\n");
	assert_string_equal(content_of(NODE "node1/cpulist"), "2-3,6-7\n");
	assert_string_equal(content_of(CPU "cpu7/topology/core_id"), "1\n");
	load("[machine]\nsockets = 2\ncores = 2\nthreads = 2\nnumbering = adjacent");
	assert_string_equal(content_of(CPU "cpu1/topology/thread_siblings_list"), "0-1\n");
	assert_string_equal(content_of(NODE "node1/cpulist"), "4-7\n");
}

TEST(groups_are_runs_or_are_dealt_out)
{
	load("[topology]\ncore = 0-7/2 8-11/1\nsocket = 0-7/2%2 8-11%2\nsocket_id = 3,1,4,0");
	assert_string_equal(content_of(CPU "cpu2/topology/core_cpus_list"), "2-3\n");
	assert_string_equal(content_of(CPU "cpu2/topology/package_cpus_list"), "2-3,6-7\n");
	assert_string_equal(content_of(CPU "cpu8/topology/package_cpus_list"), "8,10\n");
	assert_string_equal(content_of(CPU "cpu8/topology/physical_package_id"), "4\n");
}

TEST(an_offline_cpu_leaves_the_lists_and_loses_its_topology)
{
	load("[machine]\noffline = 0\npossible = 0-7");
	assert_string_equal(content_of(CPU "offline"), "0,4-7\n");
	assert_string_equal(content_of(CPU "cpu0/online"), "0\n");
	assert_string_equal(content_of(CPU "cpu1/topology/package_cpus"), "0e\n");
	assert_null(node_at(CPU "cpu0/topology"));
	assert_null(node_at(CPU "cpu4"));
}

TEST(nodes_may_lack_cpus_and_have_distances)
{
	load("[machine]\nsockets = 2\nnodes = 4\n[node 8]\nmemory = 1G\n[node 3]\nmemory = 0");
	assert_string_equal(content_of(NODE "node1/distance"), "12 10 21 21 21\n");
	assert_string_equal(content_of(NODE "has_cpu"), "0-3\n");
	assert_string_equal(content_of(NODE "has_memory"), "0-2,8\n");
	assert_has(content_of(NODE "node8/meminfo"), "Node 8 MemTotal:        1048576 kB\n");
}

TEST(a_cpumask_has_one_cpu_of_each_unit_and_follows_hotplug)
{
	struct machine *machine = load(
		"[machine]\nsockets = 2\nnodes = 4\n[pmu a]\n[pmu b]\nper = socket\nscope = node");
	AUTO_MACHINE_STATE struct machine_state after = machine_state_at_boot(machine);
	struct cpuset mask;

	assert_string_equal(content_of("devices/a/cpumask"), "0,4\n");
	assert_string_equal(content_of("devices/b_1/cpumask"), "4,6\n");
	assert_int_equal(knob_turn(&after, (struct knob){ KNOB_CPU_ONLINE, 4 }, 0), 0);
	assert_true(pmu_cpumask(&machine->topology, machine_find_pmu(machine, "a"), &after.online,
				&mask));
	assert_int_equal(mask.words[0], 0x21);
}

TEST(an_impossible_shape_is_refused)
{
	assert_has(refusal("[topology]\ncore = 0-3 3-4"), "p:2: core: CPU 3 is in two groups");
	assert_has(refusal("[topology]\nsocket = 0-2"), "p:2: socket: CPU 3 is in no group");
	assert_has(refusal("[topology]\ncore = 0, 1"), "a space starts a new group");
	assert_has(refusal("[machine]\ncores = 2\n[topology]\ncore = 0 1"), "keep one form");
	assert_has(refusal("[machine]\noffline = all"), "one CPU must stay online");
	assert_has(refusal("[machine]\noffline = 4"), "no CPU 4");
	assert_has(refusal("[machine]\npossible = 0-1"), "also has CPU 2");
	assert_has(refusal("[machine]\nsockets = 2\nnodes = 3"), "p:3: nodes: ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_and_masks_are_written_as_the_kernel_does),
		cmocka_unit_test(threads_are_numbered_spread_or_adjacent),
		cmocka_unit_test(groups_are_runs_or_are_dealt_out),
		cmocka_unit_test(an_offline_cpu_leaves_the_lists_and_loses_its_topology),
		cmocka_unit_test(nodes_may_lack_cpus_and_have_distances),
		cmocka_unit_test(a_cpumask_has_one_cpu_of_each_unit_and_follows_hotplug),
		cmocka_unit_test(an_impossible_shape_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
