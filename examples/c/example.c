/* cc example.c $(pkg-config --cflags --libs libpmufs cmocka) && ./a.out */
#include <pmufs.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* It needs the headers above. */
#include <cmocka.h>

static char sysfs[] = "/tmp/sysfs-XXXXXX";
static struct pmufs *machine;

/* This stands for the code under test. */
static long read_pmu_type(const char *root, const char *pmu)
{
	char text[256];

	snprintf(text, sizeof(text), "%s/bus/event_source/devices/%s/type", root, pmu);

	FILE *file = fopen(text, "r");

	if (!file)
		return -1;

	const long type = fgets(text, sizeof(text), file) ? strtol(text, NULL, 10) : -1;

	fclose(file);
	return type;
}

static int mount_machine(void **state)
{
	struct pmufs_error error = { "can't make a directory in /tmp" };

	(void)state;
	if (mkdtemp(sysfs) && pmufs_load("skylake-sp", NULL, &machine, &error) == 0 &&
	    pmufs_mount(machine, sysfs, &error) == 0)
		return 0;
	print_error("%s\n", error.text);
	return -1;
}

static int unmount_machine(void **state)
{
	(void)state;
	pmufs_free(machine);
	pmufs_unmount(sysfs, NULL);
	return rmdir(sysfs);
}

static void finds_each_memory_controller(void **state)
{
	struct pmufs_encoding wanted[6];

	(void)state;
	assert_int_equal(pmufs_encode(machine, "uncore_imc/cas_count_read/", wanted, 6, NULL), 6);
	for (int i = 0; i < 6; i++)
		assert_int_equal(read_pmu_type(sysfs, wanted[i].pmu), wanted[i].attr.type);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(finds_each_memory_controller) };

	return cmocka_run_group_tests(tests, mount_machine, unmount_machine);
}
