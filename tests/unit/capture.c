#include "capture/emit/cpu_groups.h"
#include "capture/emit/ini.h"
#include "tests/unit/loading.h"

static struct dump *pasted(const char *text)
{
	struct dump *dump = dump_new();
	struct error err;

	assert_int_equal(capture_read_text(dump, "paste", text, strlen(text), &err), 0);
	return dump;
}

static const char *file_of(struct dump *dump, const char *path)
{
	return text_or_empty(dump_line(dump, tree_child(dump->tree->root, "pmus"), path));
}

TEST(a_colon_may_be_in_the_path_and_in_the_value)
{
	AUTO_DUMP struct dump *dump =
		pasted("/sys/devices/pci0000:00/0000:00:02.0/gpu/format/id:config:0-20\n"
		       "/sys/devices/pci0000:00/0000:00:02.0/gpu/events/bw.unit:MiB/s\n"
		       "gpu/type: 12\n");

	assert_string_equal(file_of(dump, "gpu/format/id"), "config:0-20");
	assert_string_equal(file_of(dump, "gpu/events/bw.unit"), "MiB/s");
	assert_string_equal(file_of(dump, "gpu/type"), "12");
	assert_string_equal(dump->pmus.at[0]->path, "pci0000:00/0000:00:02.0/gpu");
}

TEST(a_prompt_tells_the_directory)
{
	AUTO_DUMP struct dump *dump = pasted("root@box:/sys/devices/cpu/format# grep . *\n"
					     "edge:config:18\n"
					     "root@box:/sys/devices/cpu/format# cat inv\n"
					     "config:23\n"
					     "That is all.\n");

	assert_string_equal(file_of(dump, "cpu/format/edge"), "config:18");
	assert_string_equal(file_of(dump, "cpu/format/inv"), "config:23");
}

TEST(a_link_may_end_in_a_slash)
{
	AUTO_DUMP struct dump *dump =
		pasted("arm_spe_0 -> ../../../devices/platform/arm,spe-v1/arm_spe_0/\n");

	assert_string_equal(dump->pmus.at[0]->path, "platform/arm,spe-v1/arm_spe_0");
}

TEST(paths_of_other_things_are_not_taken)
{
	static const char text[] = "/sys/devices/../../etc/box/type:1\n"
				   "/home/me/box/type:2\n"
				   "/sys/devices/virtual/net/lo/type:772\n"
				   "kernel/events/core.c:1234\n";
	AUTO_DUMP struct dump *dump = dump_new();
	struct error err;

	assert_int_equal(capture_read_text(dump, "paste", text, strlen(text), &err), -ENOENT);
}

TEST(a_header_spells_the_cpuid_in_decimal)
{
	static const char *const cases[][2] = {
		{ "AuthenticAMD,25,17,1", "AuthenticAMD-25-11-1" },
		{ "78,4611", "004e1203" },
		{ "IBM,8561,703,T01,3.6,002f", "IBM,8561,703,T01,3.6,002f" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FREE char *text = xasprintf("# nrcpus avail : 1\n# cpuid : %s\n", cases[i][0]);
		AUTO_DUMP struct dump *dump = dump_new();
		struct error err;

		assert_int_equal(capture_read_text(dump, "paste", text, strlen(text), &err), 0);
		assert_string_equal(dump->cpuid, cases[i][1]);
	}
}

TEST(groups_are_written_as_a_person_would)
{
	static const char *const terms[] = { "0-7",         "0-7/2",          "0-7%4",
					     "0-7/2%2",     "0-15/2 16-23/1", "0,2,4,6/2 8-9,11",
					     "0-7%4 8-11/1" };

	for (size_t i = 0; i < ARRAY_SIZE(terms); i++) {
		AUTO_FREE char *text = xasprintf("[topology]\ncore = %s\n", terms[i]);
		AUTO_BUF struct buf out = { 0 };

		cpu_groups_put(&out, &load(text)->topology.levels[LEVEL_CORE]);
		assert_string_equal(out.data, terms[i]);
	}
}

TEST(any_two_bytes_read_back)
{
	static const char bytes[] = " \t\n\r\"#;!\\=a\xff";

	for (size_t i = 0; i < sizeof(bytes) * sizeof(bytes); i++) {
		const char data[] = { bytes[i % sizeof(bytes)], bytes[i / sizeof(bytes)], '\n' };
		AUTO_BUF struct buf text = { 0 };

		buf_puts(&text, "[sys]\nsome/file =");
		ini_put_bytes(&text, data, sizeof(data));
		load(text.data);
		assert_int_equal(node_at("some/file")->size, sizeof(data));
		assert_memory_equal(node_at("some/file")->data, data, sizeof(data));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_colon_may_be_in_the_path_and_in_the_value),
		cmocka_unit_test(a_prompt_tells_the_directory),
		cmocka_unit_test(a_link_may_end_in_a_slash),
		cmocka_unit_test(paths_of_other_things_are_not_taken),
		cmocka_unit_test(a_header_spells_the_cpuid_in_decimal),
		cmocka_unit_test(groups_are_written_as_a_person_would),
		cmocka_unit_test(any_two_bytes_read_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
