#include "emu/event/format.h"

#include "tests/unit/loading.h"

static struct config deposit(const char *format, uint64_t value)
{
	struct config config = { 0 };
	struct field field;
	struct error err;

	assert_int_equal(field_parse(format, &field, &err), 0);
	field_deposit(&field, value, &config);
	assert_int_equal(field_extract(&field, &config), value);
	return config;
}

/* The first two are the event fields of AMD's cores and of Sandy Bridge's QPI boxes. */
TEST(a_value_is_dealt_out_from_its_lowest_bit)
{
	assert_int_equal(deposit("config:0-7,32-35\n", 0x1c2).words[0], 0x1000000c2);
	assert_int_equal(deposit("config:0-7,21", 0x102).words[0], 0x200002);
	assert_int_equal(deposit("config1:0-63", UINT64_MAX).words[1], UINT64_MAX);
	assert_int_equal(deposit("config2:18-18", 1).words[2], 0x40000);
	assert_int_equal(deposit("config3:63", 1).words[3], 0x8000000000000000);
}

TEST(ranges_are_a_set)
{
	AUTO_BUF struct buf text = { 0 };
	struct field field;
	struct error err;

	assert_int_equal(field_parse("config1:63,4-9,0-5,10", &field, &err), 0);
	field_print(&field, &text);
	assert_string_equal(text.data, "config1:0-10,63");
	assert_int_equal(field_width(&field), 12);
	assert_int_equal(field_max(&field), 4095);
}

TEST(a_malformed_format_has_no_bits)
{
	static const char *const bad[] = { "",
					   "config",
					   "config:",
					   "config5:0",
					   "config:64",
					   "config:7-0",
					   "config:1,",
					   "config:0x1",
					   "config:1-2-3",
					   "config:-1",
					   "config:0 config1:1" };
	struct field field;
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		assert_true(field_parse(bad[i], &field, &err) < 0);
		assert_int_equal(field.bits, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_value_is_dealt_out_from_its_lowest_bit),
		cmocka_unit_test(ranges_are_a_set),
		cmocka_unit_test(a_malformed_format_has_no_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
