/* The rules that perf 6.1 has are also held against it, in tests/system/encode.bats. */
#include "emu/event/encode.h"

#include "emu/event/decode.h"
#include "tests/unit/loading.h"

static const char profile[] = "[pmu cpu]\ncontext = core\ntype = 4\n"
			      "format/event = config:0-7\n"
			      "format/umask = config:8-15\n"
			      "format/edge = config:18\n"
			      "format/ldlat = config1:0-15\n"
			      "format/filter = config3:4-7\n"
			      "events/mem-loads = event=0xcd,umask=0x1,ldlat=3\n"
			      "events/instructions = 0xc0\n"
			      "[pmu hv]\ntype = 30\n"
			      "format/domain = config:0-3\n"
			      "format/core = config:16-31\n"
			      "events/cycles_of = domain=0x2,core=?\n"
			      "[pmu uncore_imc]\ntype = 10\ninstances = 2\n"
			      "format/event = config:0-7\n"
			      "events/cas = event=4\n"
			      "[pmu uncore_imc_free_running_0]\n"
			      "format/event = config:0-7\n";

static struct error err;

static union attr attr_of(const char *event)
{
	AUTO_VEC struct encodings all = { 0 };

	if (encode(&load(profile)->sources, event, &all, &err) < 0)
		fail_msg("%s", err.text);
	assert_int_equal(all.n, 1);
	return all.at[0].attr;
}

/* -1 if it is refused. */
static int count_of(const char *event)
{
	AUTO_VEC struct encodings all = { 0 };

	return encode(&load(profile)->sources, event, &all, &err) < 0 ? -1 : (int)all.n;
}

TEST(terms_fill_their_fields)
{
	assert_int_equal(attr_of("cpu/event=0x3c,umask=010,edge/").perf.config, 0x40a3c);
	assert_int_equal(attr_of("cpu/filter=5/").config3, 0x50);
	assert_int_equal(attr_of("cpu//").perf.type, 4);
}

TEST(repeats_are_ored_and_whole_words_come_first)
{
	assert_int_equal(attr_of("cpu/event=1,event=2/").perf.config, 3);
	assert_int_equal(attr_of("cpu/mem-loads,ldlat=30/").perf.config1, 31);
	assert_int_equal(attr_of("cpu/event=1,config=0x300,config=0x200/").perf.config, 0x201);
}

TEST(events_are_found_in_any_case_and_may_be_bare_numbers)
{
	assert_int_equal(attr_of("cpu/MEM-LOADS/").perf.config, 0x1cd);
	assert_int_equal(attr_of("cpu/event=mem-loads/").perf.config, 0x1cd);
	assert_int_equal(attr_of("cpu/instructions,edge/").perf.config, 0x400c0);
}

TEST(raw_codes_are_config)
{
	assert_int_equal(attr_of("r1c0").perf.config, 0x1c0);
	assert_int_equal(attr_of("r1c0").perf.type, PERF_TYPE_RAW);
	assert_int_equal(attr_of("hv/r0x12/").perf.config, 0x12);
}

TEST(a_parameter_must_be_given_and_no_term_need_be_called_event)
{
	assert_int_equal(attr_of("hv/cycles_of,core=3/").perf.config, 0x30002);
	assert_int_equal(count_of("hv/cycles_of/"), -1);
	assert_has(err.text, "core");
	assert_int_equal(count_of("hv/event=1/"), -1);
}

TEST(modifiers_exclude_the_levels_that_they_leave_out)
{
	const union attr attr = attr_of("cpu/event=1/uppD");

	assert_true(!attr.perf.exclude_user && attr.perf.exclude_kernel && attr.perf.exclude_hv);
	assert_true(attr.perf.precise_ip == 2 && attr.perf.pinned);
	assert_int_equal(count_of("cpu/event=1/uu"), -1);
	assert_int_equal(count_of("cpu/event=1/pppp"), -1);
}

TEST(a_value_must_fit_and_a_wide_field_needs_one)
{
	assert_int_equal(count_of("cpu/event=256/"), -1);
	assert_has(err.text, "255");
	assert_int_equal(count_of("cpu/umask/"), -1);
	assert_int_equal(count_of("cpu/Event=1/"), -1);
}

TEST(a_name_selects_its_numbered_instances)
{
	assert_int_equal(count_of("imc/event=1/"), 2);
	assert_int_equal(count_of("uncore_imc_1/event=1/"), 1);
	assert_int_equal(count_of("imc*/event=1/"), 3);
	assert_int_equal(count_of("cas"), 2);
	assert_int_equal(count_of("im/event=1/"), -1);
	assert_true(pmu_name_matches("arm_dsu_1a2b", "arm_dsu"));
	assert_false(pmu_name_matches("cpum_cf", "cpum"));
}

TEST(decoding_names_the_event_and_keeps_stray_bits)
{
	AUTO_DECODED struct decoded known = { 0 };
	AUTO_DECODED struct decoded stray = { 0 };

	assert_int_equal(
		decode(&load(profile)->sources, 4, &(struct config){ { 0x1cd, 3 } }, &known, &err),
		0);
	assert_string_equal(known.text.data, "cpu/event=0xcd,umask=0x1,ldlat=0x3/");
	assert_string_equal(known.name.data, "mem-loads");
	assert_int_equal(
		decode(&load(profile)->sources, 30, &(struct config){ { 0x101 } }, &stray, &err),
		0);
	assert_string_equal(stray.text.data, "hv/config=0x100,domain=0x1/");
	assert_int_equal(decode(&load(profile)->sources, 99, &(struct config){ 0 }, &stray, &err),
			 -ENOENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(terms_fill_their_fields),
		cmocka_unit_test(repeats_are_ored_and_whole_words_come_first),
		cmocka_unit_test(events_are_found_in_any_case_and_may_be_bare_numbers),
		cmocka_unit_test(raw_codes_are_config),
		cmocka_unit_test(a_parameter_must_be_given_and_no_term_need_be_called_event),
		cmocka_unit_test(modifiers_exclude_the_levels_that_they_leave_out),
		cmocka_unit_test(a_value_must_fit_and_a_wide_field_needs_one),
		cmocka_unit_test(a_name_selects_its_numbered_instances),
		cmocka_unit_test(decoding_names_the_event_and_keeps_stray_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
