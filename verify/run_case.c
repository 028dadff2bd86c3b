#include "verify/run_case.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/arguments.h"
#include "verify/child.h"

void trials_observe(struct trials *trials, const struct open_record *record)
{
	static const union attr unread;

	if (memcmp(record->attr->bytes, unread.bytes, sizeof(unread.bytes)) != 0)
		openings_add(trials->observed, &(struct opening){ record->attr->perf.type,
								  attr_config(record->attr) });
}

/* The supervisor answers a call only after it has told of all earlier ones. */
static void await_observer(void)
{
	syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0);
}

/* "[PMU] type=4 config=0x3c [config1=...]". Any other line is the program's own business. */
static void read_printed_line(char *line, struct openings *openings)
{
	struct opening opening = { 0 };
	bool has_type = false;
	bool has_config = false;

	for (char *value; (value = text_next(&line, SPACES));) {
		const char *key = strsep(&value, "=");
		const int word = config_word(key);

		if (value && streq(key, "type"))
			has_type = parse_u64(value, &opening.type);
		else if (value && word >= 0)
			has_config |= parse_u64(value, &opening.config.words[word]);
	}
	if (has_type && has_config)
		openings_add(openings, &opening);
}

static int observe_run(struct trials *trials, const struct test_case *test,
		       struct child_result *result, struct openings *openings, struct error *err)
{
	const struct settings *settings = trials->settings;

	trials->observed->n = 0;

	const int r = child_run(settings->arguments->program, test, settings->timeout,
				trials->lifeline, result, err);

	if (settings->from_stdout) {
		AUTO_FREE char *printed = xstrdup(buf_text(&result->streams[0]));

		for (char *rest = printed, *line; (line = text_next(&rest, "\n"));)
			read_printed_line(line, trials->observed);
	} else {
		await_observer();
	}
	openings->n = trials->observed->n;
	memcpy(openings->at, trials->observed->at, openings->n * sizeof(*openings->at));
	return r;
}

/*
 * Runs a second case on the same PMU. It shows which opens are probes, and whether a refusal
 * means anything: a program that opens nothing refuses every value.
 */
static int check_with_control(struct trials *trials, const struct test_case *test,
			      struct openings *openings, struct finding *finding, struct error *err)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_CHILD_RESULT struct child_result result = { 0 };
	struct test_case control;
	struct openings others;

	if (!case_control(trials->machine, test, &arena, &control))
		return 0;

	const int r = observe_run(trials, &control, &result, &others, err);

	if (r < 0)
		return r;
	openings_drop_probes(openings, &control, &others);
	*finding = judge_case(trials->machine, test, openings);
	if (test->kind == CASE_TOO_LARGE && !finding->fault &&
	    judge_case(trials->machine, &control, &others).fault == FAULT_NOTHING_OPENED)
		finding->fault = FAULT_NOTHING_OPENED;
	return 0;
}

/* Whether this worker has just run what would be the control of a value that is too large. */
static bool field_was_opened(const struct trials *trials, const struct test_case *test)
{
	const struct test_case *last = trials->last_opened;

	return last && last->pmu->def == test->pmu->def &&
	       strncmp(last->terms, test->terms, strcspn(test->terms, "=") + 1) == 0;
}

int trials_run(struct trials *trials, const struct test_case *test, struct outcome *ret,
	       struct error *err)
{
	AUTO_CHILD_RESULT struct child_result result = { 0 };
	struct finding *finding = &ret->finding;
	struct openings openings;
	int r = observe_run(trials, test, &result, &openings, err);

	if (r < 0)
		return r;
	ret->status = result.status;
	ret->seconds = result.seconds;
	snprintf(ret->output, sizeof(ret->output), "%s%s", buf_text(&result.streams[1]),
		 buf_text(&result.streams[0]));
	if (result.timed_out || WIFSIGNALED(result.status)) {
		finding->fault = result.timed_out ? FAULT_TIMEOUT : FAULT_CRASH;
		return 0;
	}
	*finding = judge_case(trials->machine, test, &openings);
	if (finding->has_opening ||
	    (test->kind == CASE_TOO_LARGE && !field_was_opened(trials, test)))
		r = check_with_control(trials, test, &openings, finding, err);
	if (test->kind == CASE_ONE && finding->fault != FAULT_NOTHING_OPENED)
		trials->last_opened = test;
	return r;
}
