#include "base/json.h"
#include "tests/unit/loading.h"

TEST(numbers_are_decimal_or_hex_and_never_octal)
{
	static const char *const bad[] = { "",    "0x",    "-1",
					   "+1",  " 1",    "1 ",
					   "1e3", "0x0x1", "18446744073709551616" };
	uint64_t value;
	int64_t negative;

	assert_true(parse_u64("010", &value) && value == 10);
	assert_true(parse_u64("0xFf", &value) && value == 255);
	assert_true(parse_u64("18446744073709551615", &value) && value == UINT64_MAX);
	assert_true(parse_i64("-0x10", &negative) && negative == -16);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_u64(bad[i], &value));
}

TEST(every_byte_survives_quoting)
{
	AUTO_BUF struct buf quoted = { 0 };
	AUTO_BUF struct buf back = { 0 };
	char bytes[256];
	struct error err;

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (char)i;
	text_quote(&quoted, bytes, sizeof(bytes));
	assert_ptr_equal(text_closing_quote(quoted.data), quoted.data + quoted.size - 1);
	assert_int_equal(text_unescape(&back, quoted.data + 1, quoted.size - 2, &err), 0);
	assert_int_equal(back.size, sizeof(bytes));
	assert_memory_equal(back.data, bytes, sizeof(bytes));
	assert_int_equal(text_unescape(&back, "\\x4", 3, &err), -EINVAL);
}

TEST(safe_text_keeps_letters_and_defuses_controls)
{
	AUTO_BUF struct buf safe = { 0 };

	/* ESC, CR, CSI in UTF-8 and bare, an overlong ESC, and a surrogate. */
	text_make_safe(&safe, "é\t€\n \033[2J \r \xc2\x9b \x9b \xc0\x9b \xed\xa0\x80");
	assert_string_equal(safe.data,
			    "é\t€\n \\x1b[2J \\x0d \\xc2\\x9b \\x9b \\xc0\\x9b \\xed\\xa0\\x80");
}

TEST(json_has_hex_strings_and_valid_text)
{
	AUTO_JSON struct json_object *object = json_object_new_object();

	json_set_hex(object, "a", UINT64_MAX);
	json_set_text(object, "b", "\"/\xff");
	json_set_text(object, "c", NULL);
	assert_string_equal(json_line(object),
			    "{\"a\":\"0xffffffffffffffff\",\"b\":\"\\\"/\\\\xff\",\"c\":null}");
}

TEST(a_map_finds_what_is_left_after_removals)
{
	AUTO_MAP struct map map = { 0 };
	int keys[3000];

	for (int i = 0; i < (int)ARRAY_SIZE(keys); i++) {
		keys[i] = i;
		map_put_bytes(&map, &keys[i], sizeof(int), &keys[i]);
	}
	for (int i = 0; i < (int)ARRAY_SIZE(keys); i += 3)
		map_remove_bytes(&map, &i, sizeof(i));
	assert_int_equal(map.count, 2000);
	for (int i = 0; i < (int)ARRAY_SIZE(keys); i++)
		assert_ptr_equal(map_get_bytes(&map, &i, sizeof(i)), i % 3 ? &keys[i] : NULL);
}

TEST(a_buffer_and_an_arena_hold_what_outgrows_them)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_BUF struct buf text = { 0 };
	struct strings words = { 0 };

	buf_printf(&text, "%0100000d", 7);
	for (int i = 0; i < 50000; i++)
		ARENA_PUSH(&arena, &words, arena_printf(&arena, "%d", i));
	assert_string_equal(arena_strdup(&arena, text.data) + 99998, "07");
	assert_string_equal(words.at[0], "0");
	assert_string_equal(words.at[49999], "49999");
}

TEST(only_a_near_word_is_suggested)
{
	struct suggestion near = { .word = "countres" };
	struct suggestion far = { .word = "banana" };
	struct error err;

	suggestion_offer(&near, "context");
	suggestion_offer(&near, "counters");
	suggestion_offer(&far, "counters");
	error_write(&err, (struct where){ "f", 9 }, "unknown");
	assert_false(error_suggest(&err, &far));
	assert_true(error_suggest(&err, &near));
	assert_string_equal(err.text, "f:9: unknown; did you mean 'counters'?");
}

TEST(errnos_have_names)
{
	assert_int_equal(errno_by_name("einval"), EINVAL);
	assert_int_equal(errno_by_name("ENOTSUP"), EOPNOTSUPP);
	assert_int_equal(errno_by_name("EBANANA"), 0);
	assert_string_equal(errno_name(524), "ENOTSUPP");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_decimal_or_hex_and_never_octal),
		cmocka_unit_test(every_byte_survives_quoting),
		cmocka_unit_test(safe_text_keeps_letters_and_defuses_controls),
		cmocka_unit_test(json_has_hex_strings_and_valid_text),
		cmocka_unit_test(a_map_finds_what_is_left_after_removals),
		cmocka_unit_test(a_buffer_and_an_arena_hold_what_outgrows_them),
		cmocka_unit_test(only_a_near_word_is_suggested),
		cmocka_unit_test(errnos_have_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
