/* libpmufs through its public header, linked as a user links it. */
#include <errno.h>
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"
#include "lib/pmufs.h"

/* It needs the headers above. */
#include <cmocka.h>

static const char profile[] = "[pmu box]\n"
			      "instances = 2\n"
			      "type = 20\n"
			      "format/event = config:0-7,32-35\n"
			      "format/filter = config3:4-11\n"
			      "events/reads = event=0x1c0,filter=3\n";

static char directory[] = "/tmp/pmufs-library-XXXXXX";
static struct pmufs *machine;
static struct pmufs_error error;

static void assert_file(const char *path, const char *wanted)
{
	char text[64] = "";
	FILE *file = fopen(path, "r");

	assert_non_null(file);
	assert_non_null(fgets(text, sizeof(text), file));
	fclose(file);
	assert_string_equal(text, wanted);
}

static void encodes_for_each_instance(void **state)
{
	struct pmufs_encoding found[2];

	(void)state;
	assert_int_equal(pmufs_encode(machine, "box/reads/u", found, 2, &error), 2);
	assert_string_equal(found[1].pmu, "box_1");
	assert_int_equal(found[1].attr.type, 21);
	assert_int_equal(found[1].attr.config, 0x1000000c0);
	assert_int_equal(found[1].config[0], 0x1000000c0);
	assert_int_equal(found[1].config[3], 0x30);
	assert_true(found[1].attr.exclude_kernel);
	assert_true(found[1].attr.size >= 136);
}

static void stores_no_more_than_there_is_room_for(void **state)
{
	struct pmufs_encoding found[2] = { [1].pmu = "untouched" };

	(void)state;
	assert_int_equal(pmufs_encode(machine, "box/reads/", NULL, 0, NULL), 2);
	assert_int_equal(pmufs_encode(machine, "box/reads/", found, 1, NULL), 2);
	assert_string_equal(found[0].pmu, "box_0");
	assert_string_equal(found[1].pmu, "untouched");
}

static void refuses_a_value_that_does_not_fit(void **state)
{
	(void)state;
	assert_true(pmufs_encode(machine, "box/event=0x1000/", NULL, 0, NULL) < 0);
	assert_true(pmufs_encode(machine, "box/event=0x1000/", NULL, 0, &error) < 0);
	assert_non_null(strstr(error.text, "0x1000"));
}

static void decodes_and_names(void **state)
{
	const uint64_t config[4] = { 0x1000000c0, 0, 0, 0x30 };
	AUTO_FREE char *event = NULL;
	AUTO_FREE char *name = NULL;

	(void)state;
	assert_int_equal(pmufs_decode(machine, 21, config, &event, &name, &error), 0);
	assert_string_equal(event, "box_1/event=0x1c0,filter=0x3/");
	assert_string_equal(name, "reads");
}

static void reaches_config4(void **state)
{
	const uint64_t words[6] = { [4] = 7, [5] = 1 };
	struct pmufs_encoding found;
	AUTO_FREE char *event = NULL;

	(void)state;
	assert_int_equal(pmufs_encode(machine, "box_0/config4=7/", &found, 1, &error), 1);
	assert_int_equal(pmufs_encoding_config(&found, 4), 7);
	assert_int_equal(found.reserved[136 / 8], 7);
	assert_true(found.attr.size >= 144);
	assert_int_equal(pmufs_decode_words(machine, 20, words, 5, &event, NULL, &error), 0);
	assert_string_equal(event, "box_0/config4=0x7/");
	assert_true(pmufs_decode_words(machine, 20, words, 6, NULL, NULL, &error) < 0);
}

static void decodes_no_name_and_no_unknown_type(void **state)
{
	const uint64_t config[4] = { 1 };
	char *text = error.text;

	(void)state;
	assert_int_equal(pmufs_decode(machine, 20, config, NULL, &text, &error), 0);
	assert_null(text);
	text = error.text;
	assert_true(pmufs_decode(machine, 99, config, &text, NULL, &error) < 0);
	assert_null(text);
}

static void exports_sys_or_the_root(void **state)
{
	(void)state;
	assert_int_equal(pmufs_export(machine, "tree", 0, &error), 0);
	assert_file("tree/bus/event_source/devices/box_1/type", "21\n");
	assert_int_equal(pmufs_export(machine, "root", PMUFS_EXPORT_ROOT, &error), 0);
	assert_file("root/sys/devices/box_0/format/filter", "config3:4-11\n");
	assert_int_equal(pmufs_export(machine, "other", 2, &error), -EINVAL);
	assert_int_equal(access("other", F_OK), -1);
}

static void refuses_a_bad_mount_point(void **state)
{
	(void)state;
	assert_int_equal(pmufs_mount(machine, "absent", &error), -ENOENT);
	assert_non_null(strstr(error.text, "absent"));
	assert_int_equal(pmufs_unmount(".", &error), -EINVAL);
}

static void mounts_beyond_the_machines_life(void **state)
{
	struct pmufs *brief;

	(void)state;
	if (access("/dev/fuse", R_OK | W_OK) < 0) {
		print_message("[ no FUSE ]\n");
		skip();
	}
	assert_int_equal(mkdir("sys", 0700), 0);
	assert_int_equal(pmufs_load_text(profile, NULL, &brief, &error), 0);
	assert_int_equal(pmufs_mount(brief, "sys", &error), 0);
	pmufs_free(brief);
	assert_file("sys/bus/event_source/devices/box_1/type", "21\n");
	assert_int_equal(access("sys/.pmufs/counts/box_0/reads", R_OK), 0);
	assert_int_equal(pmufs_unmount("sys", &error), 0);
	assert_int_equal(rmdir("sys"), 0);
}

static void loads_a_file_with_layers(void **state)
{
	const struct pmufs_layers layers = { .set = (const char *[]){ "box:type=40", NULL } };
	FILE *file = fopen("mine.ini", "w");
	struct pmufs_encoding found;
	struct pmufs *mine;

	(void)state;
	assert_non_null(file);
	fputs(profile, file);
	fclose(file);
	assert_int_equal(pmufs_load("mine.ini", &layers, &mine, &error), 0);
	assert_int_equal(pmufs_encode(mine, "box_0/reads/", &found, 1, &error), 1);
	assert_int_equal(found.attr.type, 40);
	assert_null(pmufs_warning(mine, 0));
	pmufs_free(mine);
}

static void follows_the_kernel_that_a_layer_names(void **state)
{
	const struct pmufs_layers layers = { .set = (const char *[]){ "machine:kernel=6.14",
								      NULL } };
	struct pmufs *newer;

	(void)state;
	assert_string_equal(pmufs_kernel(machine), "6.1");
	assert_int_equal(pmufs_load_text(profile, &layers, &newer, &error), 0);
	assert_string_equal(pmufs_kernel(newer), "6.12");
	assert_non_null(pmufs_warning(newer, 0));
	pmufs_free(newer);
}

static void names_the_line_of_a_fault_in_safe_text(void **state)
{
	struct pmufs *bad = machine;

	(void)state;
	assert_true(pmufs_load_text("[pmu a]\ntype = \xc2\x9b\n", NULL, &bad, &error) < 0);
	assert_null(bad);
	assert_non_null(strstr(error.text, "<text>:2: "));
	assert_null(strchr(error.text, '\x9b'));
	assert_int_equal(pmufs_load_text(NULL, NULL, &bad, &error), -EINVAL);
	pmufs_free(bad);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

static int set_up(void **state)
{
	(void)state;
	if (!mkdtemp(directory) || chdir(directory) < 0)
		return -1;
	return pmufs_load_text(profile, NULL, &machine, NULL);
}

static int tear_down(void **state)
{
	(void)state;
	pmufs_free(machine);
	pmufs_unmount("sys", NULL);
	return nftw(directory, remove_one, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void exports_a_fixture(void **state)
{
	const unsigned int flags = PMUFS_EXPORT_PMUS_ONLY | PMUFS_EXPORT_NO_LINKS;
	struct stat status;

	(void)state;
	assert_int_equal(pmufs_export(machine, "fixture", flags, &error), 0);
	assert_int_equal(lstat("fixture/bus/event_source/devices/box_1", &status), 0);
	assert_true(S_ISDIR(status.st_mode));
	assert_int_equal(access("fixture/devices/system", F_OK), -1);
}

static void runs_a_program_beside_the_callers_own_child(void **state)
{
	const char *const argv[] = { "sh", "-c", "cat /sys/devices/box_1/type >type; exit 3",
				     NULL };
	const pid_t own = fork();
	int status;

	(void)state;
	if (own == 0)
		_exit(7);
	status = pmufs_run(machine, argv, NULL, 0, &error);
	assert_true(status >= 0 && WIFEXITED(status));
	assert_int_equal(WEXITSTATUS(status), 3);
	assert_file("type", "21\n");
	assert_int_equal(access("/sys/devices/box_1", F_OK), -1);
	assert_int_equal(waitpid(own, &status, 0), own);
	assert_int_equal(WEXITSTATUS(status), 7);
}

static int open_on_first_cpu(void *attr)
{
	return syscall(SYS_perf_event_open, attr, -1, 0, -1, 0) < 0 ? errno : 0;
}

static void runs_a_function_and_traces_its_open(void **state)
{
	struct perf_event_attr attr = { .type = 21, .size = sizeof(attr), .config = 0x12 };
	char line[2048];

	(void)state;
	assert_int_equal(pmufs_run_function(machine, open_on_first_cpu, &attr, "trace", 0, &error),
			 0);

	FILE *trace = fopen("trace", "r");

	assert_non_null(trace);
	assert_non_null(fgets(line, sizeof(line), trace));
	fclose(trace);
	assert_non_null(strstr(line, "box_1/event=0x12/"));
}

static void says_why_it_can_not_run(void **state)
{
	const char *const argv[] = { "./absent", NULL };

	(void)state;
	assert_int_equal(pmufs_run(machine, argv, NULL, 0, &error), -ENOENT);
	assert_string_equal(error.text, "can't run './absent': No such file or directory");
	assert_int_equal(pmufs_run(machine, argv + 1, NULL, 0, &error), -EINVAL);
	assert_int_equal(pmufs_run(machine, argv, "trace", PMUFS_RUN_TREE_ONLY, &error), -EINVAL);
}

static void keeps_the_warnings_of_a_run(void **state)
{
	const char *const argv[] = { "true", NULL };
	struct pmufs *shuffled;

	(void)state;
	assert_int_equal(pmufs_load_text("[machine]\nshuffle = 1\n", NULL, &shuffled, &error), 0);
	assert_int_equal(pmufs_run(shuffled, argv, NULL, PMUFS_RUN_NO_FUSE, &error), 0);
	assert_string_equal(pmufs_warning(shuffled, 0), "without FUSE, listings are not shuffled");
	pmufs_free(shuffled);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(encodes_for_each_instance),
		cmocka_unit_test(stores_no_more_than_there_is_room_for),
		cmocka_unit_test(refuses_a_value_that_does_not_fit),
		cmocka_unit_test(decodes_and_names),
		cmocka_unit_test(follows_the_kernel_that_a_layer_names),
		cmocka_unit_test(reaches_config4),
		cmocka_unit_test(decodes_no_name_and_no_unknown_type),
		cmocka_unit_test(exports_sys_or_the_root),
		cmocka_unit_test(refuses_a_bad_mount_point),
		cmocka_unit_test(mounts_beyond_the_machines_life),
		cmocka_unit_test(loads_a_file_with_layers),
		cmocka_unit_test(names_the_line_of_a_fault_in_safe_text),
		cmocka_unit_test(exports_a_fixture),
		cmocka_unit_test(runs_a_program_beside_the_callers_own_child),
		cmocka_unit_test(runs_a_function_and_traces_its_open),
		cmocka_unit_test(says_why_it_can_not_run),
		cmocka_unit_test(keeps_the_warnings_of_a_run),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
