#include "emu/machine/load.h"
#include "fs/render/render.h"
#include "tests/unit/loading.h"

TEST(children_stay_sorted_through_additions_and_removals)
{
	AUTO_TREE struct tree *tree = tree_new();
	const char *previous = "";

	for (int i = 0; i < 300; i++) {
		AUTO_FREE char *path = xasprintf("%d/file", i * 7 % 300);
		struct tree_node *file = tree_make(tree, tree->root, path, TREE_FILE);

		assert_ptr_equal(tree_find(tree->root, path), file);
		if (i % 3 == 0)
			tree_remove(file->parent);
	}
	assert_int_equal(tree->root->child_count, 200);
	TREE_EACH(child, tree->root) {
		assert_true(strcmp(previous, child->name) < 0);
		previous = child->name;
	}
	assert_null(tree_make(tree, tree->root, "7/file/below", TREE_FILE));
}

TEST(links_are_relative_wherever_the_pmu_lives)
{
	load("[pmu a]\n[pmu b]\npath = platform/soc/b");
	assert_string_equal(content_of("bus/event_source/devices/a"), "../../../devices/a");
	assert_string_equal(content_of("bus/event_source/devices/b"),
			    "../../../devices/platform/soc/b");
	assert_string_equal(content_of("devices/a/subsystem"), "../../bus/event_source");
	assert_string_equal(content_of("devices/platform/soc/b/subsystem"),
			    "../../../../bus/event_source");
	assert_string_equal(content_of("devices/system/cpu/cpu0/node0"), "../../node/node0");
	assert_null(node_at("devices/b"));
}

TEST(modes_and_errnos_are_those_of_sysfs)
{
	load("[pmu cpu]\ncontext = core\n./rdpmc = 1");
	assert_int_equal(node_at("devices/cpu")->mode, 0755);
	assert_int_equal(node_at("devices/cpu/type")->mode, 0444);
	assert_int_equal(node_at("devices/cpu/rdpmc")->mode, 0600);
	assert_int_equal(node_at("devices/cpu/perf_event_mux_interval_ms")->mode, 0644);
	assert_int_equal(node_at("bus/event_source/drivers_probe")->mode, 0200);
	assert_int_equal(node_at("devices/cpu/power/autosuspend_delay_ms")->error, EIO);
	assert_null(node_at("devices/cpu/cpumask"));
}

TEST(directives_give_exact_bytes_and_values_by_instance)
{
	load("[pmu a]\ninstances = 3\n./x = !exact \"a\\0b\"\n./y = !list p q\n./z = !each {{{n}}\n./type = junk\npower/ = !remove");
	assert_int_equal(node_at("devices/a_0/x")->size, 3);
	assert_memory_equal(content_of("devices/a_0/x"), "a\0b", 3);
	assert_string_equal(content_of("devices/a_1/y"), "q\n");
	assert_string_equal(content_of("devices/a_2/y"), "p\n");
	assert_string_equal(content_of("devices/a_2/z"), "{2}\n");
	assert_string_equal(content_of("devices/a_2/type"), "junk\n");
	assert_null(node_at("devices/a_2/power"));
}

TEST(event_directories_hold_configs_and_are_shared)
{
	load("[machine]\nlayout = event-folders\n[pmu a]\ninstances = 2\nformat/f = config:4-7\nevents/e = f=3\nevents/e.unit = J");
	assert_int_equal(node_at("devices/a_0/events/e")->kind, TREE_DIRECTORY);
	assert_string_equal(content_of("devices/a_0/events/e/config"), "0x30\n");
	assert_string_equal(content_of("devices/a_0/events/e/unit"), "J\n");
	assert_string_equal(content_of("devices/a_1/events"), "../a_0/events");
	assert_string_equal(content_of("devices/a_1/event_source_id"), "7\n");
}

TEST(the_directories_that_hide_the_host_stay)
{
	assert_has(refusal("[sys]\ndevices/system = !remove"),
		   "p:2: devices/system: every machine");
	assert_has(refusal("[sys]\ndevices/system/cpu = 1"), "every machine has this directory");
	assert_has(refusal("[sys]\n./bus = !link devices"), "every machine has this directory");
}

TEST(no_path_or_link_leaves_the_tree)
{
	static const char *const profiles[] = {
		"[pmu a]\npath = ../a",
		"[pmu a]\npath = /etc",
		"[pmu ..]",
		"[pmu a]\nevents/../../x = 1",
		"[pmu a]\n\"./\\x2e\\x2e/x\" = 1",
		"[sys]\n/etc/x = 1",
		"[sys]\n./a = !link ..",
		"[sys]\na/b = !link ../..",
		"[sys]\na/b = !link /etc",
		"[sys]\na/up = !link ..\na/b = !link up/..",
	};

	for (size_t i = 0; i < ARRAY_SIZE(profiles); i++)
		assert_has(refusal(profiles[i]), "leaves the tree");
	assert_has(refusal("[sys]\na/up = !link ..\na/up/x = 1"), "a directory and a file or link");
	assert_has(refusal("[sys]\n./.pmufs-export = 1"), "p:2: ");
}

static void assert_same_nodes(const struct tree_node *eager, const struct tree_node *lazy)
{
	assert_string_equal(eager->name, lazy->name);
	assert_int_equal(eager->kind, lazy->kind);
	assert_int_equal(eager->mode, lazy->mode);
	assert_int_equal(eager->write_tag, lazy->write_tag);
	assert_string_equal(eager->data, lazy->data);
	assert_int_equal(eager->child_count, lazy->child_count);
	for (uint32_t i = 0; i < eager->child_count; i++)
		assert_same_nodes(eager->children[i], lazy->children[i]);
}

/* Gives the percentage of the nodes that the lazy tree starts with. */
static size_t assert_fills_up(const char *text)
{
	const struct machine *machine = load(text);
	AUTO_TREE struct tree *eager = NULL;
	AUTO_TREE struct tree *lazy = NULL;
	struct error err;

	assert_int_equal(tree_render(machine, &eager, &err), 0);
	assert_int_equal(tree_render_lazily(machine, &lazy, &err), 0);

	const size_t percent = 100 * lazy->nodes / eager->nodes;

	tree_fill_all(lazy, lazy->root);
	assert_same_nodes(eager->root, lazy->root);
	return percent;
}

TEST(a_lazy_tree_fills_up_to_the_whole_one)
{
	const size_t percent =
		assert_fills_up("[machine]\nsockets = 2\ncores = 32\noffline = 3-4\n"
				"[node 0-1]\nmemory = 64G\n"
				"[cpus 0-39]\ncpufreq/scaling_max_freq = !list 1 2 3\n"
				"[pmu box]\ninstances = 4\nevents/a = config=1\n");

	assert_in_range(percent, 1, 10);
}

TEST(a_lazy_tree_has_what_a_profile_gives_and_removes)
{
	assert_fills_up("[machine]\nsockets = 2\ncores = 4\noffline = 3\n"
			"[cpus 1]\ntopology/core_id = 77\ncache/index0 = !remove\n"
			"[pmu box]\ninstances = 4\n./alias = !each b{n}\n"
			"[pmu inner]\npath = box_1/inner\n"
			"[sys]\ndevices/box_2/power = !remove\n"
			"devices/system/cpu/cpu2/cache/x = 1\n");
	assert_fills_up("[node 0]\nmemory = 8G\nmemory1/ = !remove\n"
			"[cpus all]\ncpufreq/x = 1\ncpufreq/scaling_driver = !remove\n");
	assert_fills_up("[cpus all]\ncpufreq/x = 1\n"
			"[sys]\ndevices/system/cpu/cpufreq/policy2 = !remove\n"
			"devices/system/cpu/cpu3/cpufreq/related_cpus = 9\n");
}

static void assert_refused_lazily_too(const char *text)
{
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_TREE struct tree *tree = NULL;
	struct error err;

	assert_int_equal(machine_load(&(struct profile_request){ .name = "p", .text = text },
				      &machine, &err),
			 0);
	assert_true(tree_render_lazily(machine, &tree, &err) < 0);
	assert_string_equal(err.text, refusal(text));
}

TEST(a_lazy_tree_hides_no_mistake)
{
	assert_refused_lazily_too("[cpuinfo]\neach = {x}\n[cpus 0-2]\ninfo.x = 1\n");
	assert_refused_lazily_too("[cpus 2-3]\nonline/x = 1\n");
	assert_refused_lazily_too("[pmu a]\nevents/x = config=1\nevents/x/y = 1\n");
	assert_refused_lazily_too("[pmu a]\n./events = 1\nevents/x = config=1\n");
	assert_refused_lazily_too("[pmu a]\n./type/x = 1\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(children_stay_sorted_through_additions_and_removals),
		cmocka_unit_test(links_are_relative_wherever_the_pmu_lives),
		cmocka_unit_test(modes_and_errnos_are_those_of_sysfs),
		cmocka_unit_test(directives_give_exact_bytes_and_values_by_instance),
		cmocka_unit_test(event_directories_hold_configs_and_are_shared),
		cmocka_unit_test(the_directories_that_hide_the_host_stay),
		cmocka_unit_test(a_lazy_tree_fills_up_to_the_whole_one),
		cmocka_unit_test(a_lazy_tree_has_what_a_profile_gives_and_removes),
		cmocka_unit_test(a_lazy_tree_hides_no_mistake),
		cmocka_unit_test(no_path_or_link_leaves_the_tree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
