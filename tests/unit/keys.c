#include "emu/machine/keys.h"

#include "tests/unit/loading.h"

static const char files[] = "format/event = config:0-7\nevents/instructions = event=0xc0\n"
			    "events/cpu-cycles = event=0x3c\n";

/* Each has a value that is not the default. */
static const char odd_keys[] =
	"context = core\nhost = cpu\nother_cpu = EXDEV\nsampling = required\n"
	"exclude = EPERM:hv,idle\nunlisted = ENOENT\nmax_precise = 1\ncounters = 5\nfixed = 2\n"
	"taken = 1\ngroup_check = none\nexclusive = yes\ngeneric = cycles=0x11/0x2, *=EINVAL\n"
	"extended_type = no\nplace = event=1: 0-1\nreject = event=2: EBUSY why\n"
	"needs = event=3: leader 0x4 EINVAL\nforward = event=5: other 0x6\n"
	"fault.open = any: EIO nth=2\nfault.zero = event=7\nfault.no_samples = event=8\n";

static const struct pmu_def *def_of(const struct machine *machine, const char *name)
{
	return machine_find_pmu(machine, name)->def;
}

static char *lines_that_turn(const struct pmu_def *given, const struct pmu_def *wanted)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct key_values values = { .arena = &arena };
	AUTO_BUF struct buf text = { 0 };

	keys_override(driver_keys, wanted, given, &values);
	VEC_EACH(value, &values)
		buf_printf(&text, "%s = %s\n", value->key, value->text);
	return xstrdup(buf_text(&text));
}

TEST(what_is_written_reads_back_the_same)
{
	AUTO_FREE char *first = xasprintf("[pmu odd]\n%s%s[pmu copy]\n%sreject = any: EIO\n", files,
					  odd_keys, files);
	const struct machine *machine = load(first);
	AUTO_FREE char *lines = lines_that_turn(def_of(machine, "copy"), def_of(machine, "odd"));
	AUTO_FREE char *second = xasprintf("%s%s", first, lines);

	machine = load(second);

	const struct driver *copy = &def_of(machine, "copy")->driver;
	AUTO_FREE char *left = lines_that_turn(def_of(machine, "copy"), def_of(machine, "odd"));

	assert_string_equal(left, "");
	assert_int_equal(copy->sampling, SAMPLING_REQUIRED);
	assert_int_equal(copy->exclude, EPERM);
	assert_int_equal(copy->taken, 1);
	assert_false(copy->extended_type);
	assert_int_equal(copy->rules[RULE_REJECT].n, 1);
	assert_int_equal(copy->rules[RULE_REJECT].at[0].error, EBUSY);
	assert_int_equal(copy->rules[RULE_FAULT_OPEN].at[0].nth, 2);
}

TEST(every_row_is_found_by_its_name_and_suggested_for_a_slip)
{
	const struct section_schema *pmu = &profile_schema.sections[SECTION_PMU];

	for (size_t i = 0; i < MAX_KEY_GROUPS && pmu->groups[i]; i++) {
		for (const struct key *key = pmu->groups[i]; key->name; key++) {
			const char *tail = endswith(key->name, ".") ? "x" : "";
			AUTO_FREE char *name = xasprintf("%s%s", key->name, tail);
			AUTO_FREE char *slip = xasprintf("[pmu a]\nq%s = 1", key->name);
			AUTO_FREE char *advice = xasprintf("did you mean '%s'", key->name);

			assert_ptr_equal(schema_find_key(&profile_schema, SECTION_PMU, name), key);
			if (!*tail)
				assert_has(refusal(slip), advice);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_written_reads_back_the_same),
		cmocka_unit_test(every_row_is_found_by_its_name_and_suggested_for_a_slip),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
