#include "verify/result_json.h"

#include "emu/event/attr_json.h"
#include "inspect/event_json.h"
#include "verify/repeat_command.h"

static struct json_object *instances_json(const struct test_case *test)
{
	struct json_object *array = json_object_new_array();

	VEC_EACH(answer, &test->instances) {
		struct json_object *object = json_object_new_object();

		json_set_text(object, "pmu", answer->pmu->name);
		attr_words_to_json(answer->type, &answer->config, object);
		json_object_array_add(array, object);
	}
	return array;
}

struct json_object *case_json(const struct suite *suite, const struct test_case *test)
{
	struct json_object *object = json_object_new_object();
	/* Programs rely on every named event being of the kind "event". */
	const enum case_kind kind = test->kind == CASE_PARAMETER ? CASE_EVENT : test->kind;

	json_set_text(object, "machine", suite->machine->name);
	json_set_text(object, "event", test->event);
	json_set_text(object, "pmu", test->pmu_name);
	json_set_text(object, "terms", test->terms);
	json_set_text(object, "kind", case_kind_names[kind]);
	json_set_bool(object, "valid", test->kind != CASE_TOO_LARGE);
	if (test->kind == CASE_TOO_LARGE)
		return object;
	attr_words_to_json(test->answer.type, &test->answer.config, object);
	event_counting_to_json(suite->machine, test->pmu, test->named, object);
	if (test->kind == CASE_PARAMETER)
		json_set_bool(object, "has_parameters", true);
	if (test->kind == CASE_INSTANCES)
		json_object_object_add(object, "instances", instances_json(test));
	if (test->kind == CASE_MODIFIER) {
		json_set_text(object, "modifiers", test->modifiers);
		json_set_int(object, "exclude_user", test->modifier_bits.exclude_user);
		json_set_int(object, "exclude_kernel", test->modifier_bits.exclude_kernel);
		json_set_int(object, "precise_ip", test->modifier_bits.precise_ip);
	}
	return object;
}

static void add_outcome(struct json_object *object, const struct outcome *outcome)
{
	const struct diagnosis *diagnosis = &outcome->diagnosis;
	struct json_object *actual = NULL;

	if (diagnosis->has_attr) {
		actual = json_object_new_object();
		attr_words_to_json((uint32_t)diagnosis->attr.type, &diagnosis->attr.config, actual);
	}
	json_set_text(object, "fault", mistake_texts[diagnosis->mistake].name);
	json_object_object_add(object, "actual", actual);
	if (*diagnosis->detail)
		json_set_text(object, "detail", diagnosis->detail);
	json_set_text(object, "output", outcome->output);
}

struct json_object *failure_json(const struct verify_settings *settings,
				 const struct case_result *result)
{
	struct json_object *object = case_json(result->suite, result->test);
	AUTO_BUF struct buf repeat = { 0 };

	repeat_command(settings, result->suite, result->test, &repeat);
	add_outcome(object, result->outcome);
	json_set_bool(object, "expected", result->status == CASE_EXPECTED);
	json_set_text(object, "repeat", repeat.data);
	json_set_text(object, "smallest_profile",
		      result->began_finding ? result->finding->example.profile.data : NULL);
	json_set_text(object, "same_as", result->same_as);
	return object;
}

struct json_object *finding_json(const struct verify_finding *finding)
{
	const struct example *example = &finding->example;
	struct json_object *object = json_object_new_object();
	struct json_object *kinds = json_object_new_array();
	struct json_object *shrunk = NULL;
	AUTO_BUF struct buf cause = { 0 };

	for (enum case_kind kind = 0; kind < CASE_KINDS; kind++)
		if (finding->kinds & BIT(kind))
			json_object_array_add(kinds, json_text(case_kind_names[kind]));
	if (!finding->has_no_example) {
		cause_describe(&finding->cause, &cause);
		shrunk = case_json(&example->suite, example->suite.cases.at);
		json_object_object_del(shrunk, "machine");
		json_set_text(shrunk, "profile", example->profile.data);
		add_outcome(shrunk, &example->outcome);
	}
	json_set_text(object, "fault", mistake_texts[finding_mistake(finding)].name);
	json_set_text(object, "cause", cause.data);
	json_set_int(object, "count", (int64_t)(finding->failed + finding->expected));
	json_set_int(object, "failed", (int64_t)finding->failed);
	json_set_int(object, "expected", (int64_t)finding->expected);
	json_object_object_add(object, "kinds", kinds);
	json_set_text(object, "first", finding->first_name);
	json_set_text(object, "repeat", finding->repeat);
	json_object_object_add(object, "example", shrunk);
	return object;
}

struct json_object *case_counts_json(const struct case_counts *counts)
{
	struct json_object *object = json_object_new_object();
	struct json_object *faults = json_object_new_object();

	json_set_int(object, "cases", (int64_t)counts->cases);
	json_set_int(object, "failed", (int64_t)counts->failed);
	json_set_int(object, "expected", (int64_t)counts->expected);
	json_set_int(object, "skipped", (int64_t)counts->skipped);
	json_set_int(object, "repeated", (int64_t)counts->repeated);
	for (enum mistake mistake = 0; mistake < MISTAKES; mistake++)
		if (counts->by_mistake[mistake])
			json_set_int(faults, mistake_texts[mistake].name,
				     (int64_t)counts->by_mistake[mistake]);
	json_object_object_add(object, "faults", faults);
	return object;
}
