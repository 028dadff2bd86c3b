#include "verify/run_case.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "verify/child.h"

void case_runner_observe(struct case_runner *runner, const struct open_record *record)
{
	static const union attr unread;

	if (memcmp(record->attr->bytes, unread.bytes, sizeof(unread.bytes)) != 0)
		seen_attrs_add(runner->observed, &(struct seen_attr){ record->attr->perf.type,
								      attr_config(record->attr) });
}

/* The supervisor answers a call only after it has told of all earlier ones. */
static void await_observer(void)
{
	syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0);
}

/* "[PMU] type=4 config=0x3c [config1=...]". Any other line is the program's own business. */
static void read_printed_line(char *line, struct seen_attrs *seen)
{
	struct seen_attr attr = { 0 };
	bool has_type = false;
	bool has_config = false;

	for (char *value; (value = text_next(&line, SPACES));) {
		const char *key = strsep(&value, "=");
		const int word = config_word(key);

		if (value && streq(key, "type"))
			has_type = parse_u64(value, &attr.type);
		else if (value && word >= 0)
			has_config |= parse_u64(value, &attr.config.words[word]);
	}
	if (has_type && has_config)
		seen_attrs_add(seen, &attr);
}

static int observe_run(struct case_runner *runner, const struct test_case *test,
		       struct child_result *result, struct seen_attrs *seen, struct error *err)
{
	const struct verify_settings *settings = runner->settings;

	runner->observed->n = 0;

	const int r = child_run(settings->program, test, settings->timeout, runner->lifeline,
				result, err);

	if (settings->from_stdout) {
		AUTO_FREE char *printed = xstrdup(buf_text(&result->streams[0]));

		for (char *rest = printed, *line; (line = text_next(&rest, "\n"));)
			read_printed_line(line, runner->observed);
	} else {
		await_observer();
	}
	seen->n = runner->observed->n;
	memcpy(seen->at, runner->observed->at, seen->n * sizeof(*seen->at));
	return r;
}

/*
 * Runs a second case on the same PMU. It shows which opens are probes, and whether a refusal
 * means anything: a program that opens nothing refuses every value.
 */
static int check_with_control(struct case_runner *runner, const struct test_case *test,
			      struct seen_attrs *seen, struct diagnosis *diagnosis,
			      struct error *err)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_CHILD_RESULT struct child_result result = { 0 };
	struct test_case control;
	struct seen_attrs others;

	if (!case_control(runner->machine, test, &arena, &control))
		return 0;

	const int r = observe_run(runner, &control, &result, &others, err);

	if (r < 0)
		return r;
	seen_attrs_drop_probes(seen, &control, &others);
	*diagnosis = diagnose(runner->machine, test, seen);
	if (test->kind == CASE_TOO_LARGE && !diagnosis->mistake &&
	    diagnose(runner->machine, &control, &others).mistake == MISTAKE_NOTHING_OPENED)
		diagnosis->mistake = MISTAKE_NOTHING_OPENED;
	return 0;
}

/* Whether this worker has just run what would be the control of a value that is too large. */
static bool field_was_opened(const struct case_runner *runner, const struct test_case *test)
{
	const struct test_case *last = runner->last_opened;

	return last && last->pmu->def == test->pmu->def &&
	       strncmp(last->terms, test->terms, strcspn(test->terms, "=") + 1) == 0;
}

int case_runner_run(struct case_runner *runner, const struct test_case *test, struct outcome *ret,
		    struct error *err)
{
	AUTO_CHILD_RESULT struct child_result result = { 0 };
	struct diagnosis *diagnosis = &ret->diagnosis;
	struct seen_attrs seen;
	int r = observe_run(runner, test, &result, &seen, err);

	if (r < 0)
		return r;
	ret->status = result.status;
	ret->seconds = result.seconds;
	snprintf(ret->output, sizeof(ret->output), "%s%s", buf_text(&result.streams[1]),
		 buf_text(&result.streams[0]));
	if (result.timed_out || WIFSIGNALED(result.status)) {
		diagnosis->mistake = result.timed_out ? MISTAKE_TIMEOUT : MISTAKE_CRASH;
		return 0;
	}
	*diagnosis = diagnose(runner->machine, test, &seen);
	if (diagnosis->has_attr ||
	    (test->kind == CASE_TOO_LARGE && !field_was_opened(runner, test)))
		r = check_with_control(runner, test, &seen, diagnosis, err);
	if (test->kind == CASE_ONE && diagnosis->mistake != MISTAKE_NOTHING_OPENED)
		runner->last_opened = test;
	return r;
}
